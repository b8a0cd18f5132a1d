/* The MPI calls that are watched: the collectives, and the constructors of communicators. */
#ifndef MPIDO_OPERATION_H
#define MPIDO_OPERATION_H

#include "host/collective.h"
#include "util/text.h"

/* clang-format off */

/* X(CONSTANT, name). Each is collective over its first argument. */
#define MPIDO_EACH_CONSTRUCTOR(X) \
    X(COMM_DUP, comm_dup) X(COMM_DUP_WITH_INFO, comm_dup_with_info) X(COMM_SPLIT, comm_split) \
    X(COMM_SPLIT_TYPE, comm_split_type) X(COMM_CREATE, comm_create) \
    X(INTERCOMM_CREATE, intercomm_create) X(INTERCOMM_MERGE, intercomm_merge) \
    X(CART_CREATE, cart_create) X(CART_SUB, cart_sub) X(GRAPH_CREATE, graph_create) \
    X(DIST_GRAPH_CREATE, dist_graph_create) \
    X(DIST_GRAPH_CREATE_ADJACENT, dist_graph_create_adjacent)

/* An operation is an MPIDO_Collective, or one of these. */
enum {
    MPIDO_LAST_COLLECTIVE = MPIDO_COLLECTIVES - 1,
#define MPIDO_ENUMERATE(UPPER, lower) MPIDO_##UPPER,
    MPIDO_EACH_CONSTRUCTOR(MPIDO_ENUMERATE)
#undef MPIDO_ENUMERATE
    MPIDO_OPERATIONS
};

/* clang-format on */

/* Beside the three forms, where MPIDO_PERSISTENT stands for the init alone. */
enum { MPIDO_PERSISTENT_START = MPIDO_FORMS };

static inline bool MPIDO_Operation_in(int operation, uint32_t collectives)
{
    return operation < MPIDO_COLLECTIVES && MPIDO_Collective_in(operation, collectives);
}

/* On an intracommunicator, no rank can leave one of these before all have entered it. */
#define MPIDO_FOR_SYNCHRONIZING                                                               \
    (MPIDO_FOR(BARRIER) | MPIDO_FOR(ALLREDUCE) | MPIDO_FOR_ALLGATHERS | MPIDO_FOR(ALLTOALL) | \
     MPIDO_FOR_REDUCE_SCATTERS)

const char *MPIDO_Operation_name(int operation);

/* Adds the like of "iallreduce" or "bcast_init". */
void MPIDO_Name_operation(int operation, int form, MPIDO_Text *text);

/* Adds the like of "MPI_Iallreduce" or "MPI_Start". */
void MPIDO_Name_function(int operation, int form, MPIDO_Text *text);

/* The constructors that pass their parent's channel on (runtime/parent.h). They make a communicator
 * of some of an intracommunicator's ranks, and in MPICH most others call one of them. */
static inline bool MPIDO_Passes_on_channel(int operation)
{
    return operation == MPIDO_COMM_DUP || operation == MPIDO_COMM_DUP_WITH_INFO ||
           operation == MPIDO_COMM_SPLIT;
}

#endif
