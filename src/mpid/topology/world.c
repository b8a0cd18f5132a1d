#include "topology/world.h"

#include <stdlib.h>

MPIDO_World MPIDO_world;

static bool is_on_my_node(int rank)
{
    return MPIDO_world.node_of[rank] == MPIDO_World_node();
}

void MPIDO_World_init(const MPIDO_Node_map *map)
{
    MPIDO_world = (MPIDO_World){
        .rank = map->rank, .size = map->size, .nodes = map->nodes, .node_of = map->node_of};
    for (int rank = 0; rank < map->size; rank++) {
        MPIDO_world.node_size += is_on_my_node(rank);
        MPIDO_world.node_rank += is_on_my_node(rank) && rank < map->rank;
    }
}

void MPIDO_World_finalize(void)
{
    free(MPIDO_world.placed);
    MPIDO_Sequence_clear(&MPIDO_world.traits);
    MPIDO_world = (MPIDO_World){0};
}

void MPIDO_World_adopt_places(MPIDO_Placed_rank *placed, int count)
{
    MPIDO_ASSERT(!MPIDO_world.placed);
    MPIDO_world.placed = placed;
    MPIDO_world.placed_count = count;
}

static int compare_ranks(const void *rank, const void *placed)
{
    return *(const int *)rank - ((const MPIDO_Placed_rank *)placed)->rank;
}

MPIDO_Place MPIDO_World_place_of(int rank)
{
    const MPIDO_Placed_rank *found =
        MPIDO_world.placed ? bsearch(&rank, MPIDO_world.placed, (size_t)MPIDO_world.placed_count,
                                     sizeof *found, compare_ranks)
                           : NULL;
    return found ? found->place : MPIDO_NO_PLACE;
}

MPIDO_Caches MPIDO_World_caches(void)
{
    return MPIDO_world.caches.last_bytes ? MPIDO_world.caches : MPIDO_ASSUMED_CACHES;
}
