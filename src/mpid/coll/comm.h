/* What the layer keeps for a communicator. It is made at the first collective, with no
 * communication, and freed with none. */
#ifndef MPIDO_COMM_H
#define MPIDO_COMM_H

#include "coll/scope.h"
#include "coll/selection/table.h"

typedef struct MPIDO_Comm {
    MPIDO_Scope scope;
    MPIDO_Tables *tables; /* shared by all communicators of this shape */
    const MPIDO_Protocol *last_protocol;
    int local_size; /* as in MPIDO_Call */
    int next_tag, next_persistent_tag;
    bool knows_neighbors;
    MPIDO_Neighbors neighbors;
    struct MPIDO_Check *newest_check; /* that has yet to end */
    double last_look;                 /* for a stuck call */
} MPIDO_Comm;

enum { MPIDO_RESERVED_TAGS = 2 }; /* the host's last, which are never drawn */

/* `remote_size` is 0 for an intracommunicator. NULL: no memory. */
MPIDO_Comm *MPIDO_Comm_create(MPIDO_Host_comm *host, int rank, int size, int remote_size);

/* No call is unfinished, since each holds the host's communicator. */
void MPIDO_Comm_destroy(MPIDO_Comm *comm);

/* What a host must give the layer, so that no two calls in flight share a tag. */
enum { MPIDO_FEWEST_TAGS = 8 * MPIDO_CALLS_IN_FLIGHT * MPIDO_TAGS_PER_CALL };

/* The first of MPIDO_TAGS_PER_CALL. All ranks draw alike. */
int MPIDO_Comm_draw_tags(MPIDO_Comm *comm, MPIDO_Form form);

MPIDO_Status MPIDO_Comm_learn_neighbors(MPIDO_Comm *comm);

#endif
