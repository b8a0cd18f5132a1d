/* Where the processes of MPI_COMM_WORLD run. */
#ifndef MPIDO_WORLD_H
#define MPIDO_WORLD_H

#include "topology/node.h"
#include "util/sequence.h"

/* What the host knows of them. */
typedef struct {
    int rank, size, nodes;
    const int *node_of; /* by world rank; the host keeps it alive until finalize */
} MPIDO_Node_map;

typedef struct {
    int rank; /* in the world */
    MPIDO_Place place;
} MPIDO_Placed_rank;

typedef struct {
    int rank, size, nodes;
    const int *node_of;
    int node_rank, node_size;  /* this process among those of its node */
    MPIDO_Placed_rank *placed; /* those of this node, ascending; none if all have one place */
    int placed_count;
    MPIDO_Sequence traits; /* by node: how its ranks can share, as bits of MPIDO_Trait */
    MPIDO_Caches caches;   /* all zero until they are known */
} MPIDO_World;

extern MPIDO_World MPIDO_world;

void MPIDO_World_init(const MPIDO_Node_map *map);
void MPIDO_World_finalize(void);

/* The array comes from malloc, and is freed at finalize. */
void MPIDO_World_adopt_places(MPIDO_Placed_rank *placed, int count);

/* MPIDO_NO_PLACE for a rank that is not among `placed`. */
MPIDO_Place MPIDO_World_place_of(int rank);

/* This process's. */
static inline int MPIDO_World_node(void)
{
    return MPIDO_world.node_of[MPIDO_world.rank];
}

static inline uint32_t MPIDO_World_traits_of(int node)
{
    return (uint32_t)MPIDO_Sequence_at(&MPIDO_world.traits, node);
}

/* After start-up, `l2_bytes` is the same on all ranks of a node. */
MPIDO_Caches MPIDO_World_caches(void);

#endif
