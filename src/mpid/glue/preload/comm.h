/* The application's communicators. The glue adopts one at its first collective or as it is made,
 * and keeps what it knows until the communicator is freed and its last call is gone. */
#ifndef MPIDO_PRELOAD_COMM_H
#define MPIDO_PRELOAD_COMM_H

#include "glue/preload/preload.h"
#include "util/sequence.h"

typedef enum {
    MPIDO_UNCONNECTED,
    MPIDO_CONNECTING,
    MPIDO_CONNECTED,
    MPIDO_BROKEN
} MPIDO_Connection;

struct MPIDO_Host_comm {
    MPIDO_Record record;
    MPIDO_Comm *layer; /* NULL: the library takes all calls */
    int64_t references;
    bool is_going;          /* the application is freeing it, or has */
    bool freed;             /* by the application, so the handle is no longer its own */
    MPI_Errhandler handler; /* its last, if requests have outlived it */

    MPIDO_Connection connection;             /* whether `contexts` is filled in (connect.c) */
    struct MPIDO_Host_message *first, *last; /* messages that could not be posted yet */
    int32_t context;                         /* this rank's, as message.h explains */
    MPIDO_Sequence contexts;                 /* by rank; a table until it is connected */
    MPIDO_Sequence world_ranks;
};

MPIDO_Status MPIDO_preload_comms_init(void);
void MPIDO_preload_comms_finalize(void);

/* Local, but it drops the lock. `*comm` is NULL if the handle is not a communicator. */
MPIDO_Status MPIDO_preload_adopt_comm(MPI_Comm handle, MPIDO_Host_comm **comm);

static inline MPIDO_Host_comm *MPIDO_preload_known_comm(MPI_Comm handle)
{
    return (MPIDO_Host_comm *)MPIDO_Record_find(MPIDO_COMM_RECORD, (MPIDO_Handle)handle);
}

void MPIDO_preload_release_comm(MPIDO_Host_comm *comm);

/* Calls its error handler, and returns the code. It drops the lock meanwhile. */
int MPIDO_preload_raise_on(MPIDO_Host_comm *comm, int code);

/* connect.c. The first is collective, for an unconnected communicator, and drops the lock. The
 * progress engine does what it leaves undone. `may_wait` is equal on all ranks. */
MPIDO_Status MPIDO_preload_connect(MPIDO_Host_comm *comm, bool may_wait);
void MPIDO_preload_await_connection(const MPIDO_Host_comm *comm);
/* How many communicators are connecting. */
extern int MPIDO_preload_connecting;

#endif
