#include "coll/selection/rules.h"

#define K MPIDO_KIB
#define ONLY MPIDO_FOR
#define MOVERS                                                                             \
    (MPIDO_FOR_GATHERS | MPIDO_FOR_SCATTERS | MPIDO_FOR_ALLGATHERS | MPIDO_FOR_ALLTOALLS | \
     ONLY(BCAST))

const MPIDO_Rule MPIDO_built_in_rules[] = {
    /* On one node. */
    {ONLY(BARRIER) | ONLY(ALLREDUCE), "shm_tree", .min_ranks = 17},
    {ONLY(BARRIER), "shm_flat", .min_ranks = 2},
    {ONLY(ALLREDUCE) | ONLY(REDUCE), "shm_flat", .min_ranks = 2, .max_bytes = 2 * K},
    {ONLY(REDUCE), "shm_flat", .min_ranks = 2, .max_ranks = 3},
    {ONLY(ALLREDUCE) | ONLY(REDUCE) | MPIDO_FOR_REDUCE_SCATTERS, "shm_sliced", .min_ranks = 2},
    {MPIDO_FOR_SCANS, "shm_flat", .min_ranks = 2, .max_bytes = 2 * K},
    {MPIDO_FOR_SCANS, "shm_chain", .min_ranks = 2},
    {MOVERS & ~MPIDO_FOR_UNSIZED, "shm_staged", .min_ranks = 2, .max_bytes = 32 * K},
    {MOVERS, "shm_direct", .min_ranks = 2},
    {MOVERS, "shm_staged", .min_ranks = 2},

    /* Over messages. The last rule for each collective fits every call. */
    {ONLY(BARRIER), .protocol = "dissemination"},
    {ONLY(BCAST), "knomial", .max_bytes = 256 * K},
    {ONLY(BCAST), "scatter_allgather", .min_ranks = 3},
    {ONLY(BCAST), .protocol = "knomial"},
    {ONLY(REDUCE), "knomial", .max_bytes = 64 * K},
    {ONLY(REDUCE), .protocol = "reduce_scatter_gather"},
    {ONLY(REDUCE), .protocol = "inorder_tree"},
    {ONLY(ALLREDUCE), "recursive_exchange", .max_bytes = 16 * K},
    {ONLY(ALLREDUCE), .protocol = "rabenseifner"},
    {ONLY(ALLREDUCE), .protocol = "recursive_exchange"},
    {MPIDO_FOR_ALLGATHERS, "bruck", .min_ranks = 4, .max_bytes = 16 * K},
    {MPIDO_FOR_ALLGATHERS, .protocol = "ring"},
    {MPIDO_FOR_REDUCE_SCATTERS, "recursive_halving", .max_bytes = 16 * K},
    {MPIDO_FOR_REDUCE_SCATTERS, .protocol = "ring"},
    {MPIDO_FOR_REDUCE_SCATTERS, .protocol = "inorder"},
    {ONLY(GATHER) | ONLY(SCATTER), "knomial", .min_ranks = 9, .max_bytes = 4 * K},
    {MPIDO_FOR_GATHERS | MPIDO_FOR_SCATTERS | MPIDO_FOR_NEIGHBORS, .protocol = "linear"},
    {ONLY(ALLTOALL), "bruck", .min_ranks = 9, .max_bytes = 256},
    {MPIDO_FOR_ALLTOALLS, .protocol = "linear"},
    {MPIDO_FOR_ALLTOALLS, .protocol = "paired_exchange"},
    {MPIDO_FOR_SCANS, "recursive_doubling", .max_bytes = 64 * K},
    {MPIDO_FOR_SCANS, .protocol = "chain"},
};

const int MPIDO_built_in_rule_count = MPIDO_LENGTH(MPIDO_built_in_rules);
