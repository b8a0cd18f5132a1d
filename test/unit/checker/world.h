/* A fake host whose ranks all live in this process, on one communicator. They share the layer's
 * memory and one real arena; each has its own portion of that, and its own queue in the progress
 * engine. */
#ifndef CHECKER_WORLD_H
#define CHECKER_WORLD_H

#include "config/settings.h"
#include "random.h"
#include "runtime/comm.h"
#include "topology/place.h"
#include "transport/shm/channel.h"

typedef enum { IN_BLOCKS, ROUND_ROBIN, RAGGED, PLACEMENTS } Placement;
typedef enum { UNBOUND, COMPACT, CYCLIC, AT_RANDOM, BINDINGS } Binding;
typedef enum { RENDEZVOUS, EAGER, EITHER, SENDINGS } Sending;

typedef struct {
    int ranks, nodes;
    Placement placement;
    int first_group;         /* not 0: an intercommunicator between so many ranks and the rest */
    bool cartesian;          /* otherwise the neighbors are a random graph */
    int64_t shm_limit;       /* for each rank */
    uint32_t nodes_unshared; /* a bit for each node that has no shared memory, repeating */
    bool staging_held;       /* by other communicators, on some ranks */
    bool forbids_attach;     /* to payloads that found no staging */
    int tags;
    Sending sending;
    MPIDO_Fallback fallback;
    Binding binding;
    int parts[MPIDO_LEVEL_NODE]; /* how many objects of each level lie in one of the next */
    const MPIDO_Place *places;   /* by rank, in place of those two; their posts are then counted */
    int hierarchy;               /* the setting */
} Machine;

/* What a rank has done. */
typedef struct {
    int64_t tasks;          /* in the schedules that it started */
    int64_t messages;       /* sent */
    int64_t sent_bytes;     /* in messages */
    int64_t flags;          /* posts made and read, each a cache line that changes hands */
    int64_t staged_bytes;   /* in its posts */
    int64_t unstaged_posts; /* from private memory */
    int64_t copied_bytes;   /* to and from other ranks' memory */
    int64_t reduced_bytes;  /* folded into others by a user's op */
} Work;

/* The bytes of messages between a node and all others. */
typedef struct {
    int64_t in, out;
} Crossing;

/* A domain is a cache or a NUMA node, whichever is smaller. */
typedef enum { BETWEEN_DOMAINS, BETWEEN_PACKAGES, BOUNDARIES } Boundary;

/* What is read across a boundary. `reads` counts a cache line for each of its readers. `lines` and
 * `bytes` count it once for each domain, as if the readers there always shared one transfer. */
typedef struct {
    int64_t reads, lines, bytes;
} Traffic;

enum { MAX_NEIGHBORS = 8 };
enum { PROC_NULL = -1, ROOT = -3 };

typedef struct {
    int in, out;
    int sources[MAX_NEIGHBORS], destinations[MAX_NEIGHBORS];
    int blocks[MAX_NEIGHBORS]; /* which of a source's blocks comes here */
} Neighbors;

typedef struct MPIDO_Host_comm {
    int number;            /* in the world */
    int first_peer, peers; /* all ranks, or the remote group */
    Neighbors neighbors;
    MPIDO_Comm *comm;
    MPIDO_Progress progress;
    MPIDO_Portion portion;
    MPIDO_Staging staging;
    MPIDO_Shuttles shuttles;
    MPIDO_Channel *holder; /* of the staging that is held, or NULL */
    bool asleep;           /* nothing but a message can move it */
    Work work;
    struct Meter *meters;
} Rank;

typedef struct {
    Machine machine;
    Random random;
    Rank *ranks, *acting;
    int *node_of;
    Crossing *crossings; /* by node */
    Traffic traffic[BOUNDARIES];
} World;

extern World world;

void world_start(const Machine *machine, uint64_t seed);

/* Convicts whatever has been left behind. */
void world_stop(void);

/* The layer is entered only between these, as one rank. */
void act_as(Rank *rank);
void stop_acting(void);

#endif
