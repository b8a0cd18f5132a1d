/* What the files of the glue for MPICH share. Only this folder sees MPICH's internals. */
#ifndef MPIDO_MPICH_H
#define MPIDO_MPICH_H

#include "mpido_callouts.h"

#include "glue/layer.h"
#include "runtime/submit.h"

/* MPIDO_mpich_init and MPIDO_mpich_finalize start and end it. MPICH's global lock guards it. */
typedef struct {
    bool running; /* the layer is enabled, and between init and finalize */
    /* A message is being posted. If the fabric is busy, MPICH runs its progress hooks meanwhile,
     * and host.h promises that the layer is not entered again there. */
    bool posting;
    bool polled;        /* MPICH's progress loop has run since the progress thread last asked */
    int callers_inside; /* threads in one of the services that drop the lock */
    int progress_hook;
    bool layer_moved;       /* since the last turn of a wait, */
    int finished_by_device; /* and MPICH's count of finished requests at that turn */
    MPIR_cc_t unfinished;   /* of the layer's requests; its address tells them from stock's */
    MPIDO_Text settings_error;
} MPIDO_Mpich;

extern MPIDO_Mpich MPIDO_mpich;

static inline MPIR_Comm *MPIDO_mpich_comm(MPIDO_Host_comm *comm)
{
    return (MPIR_Comm *)comm;
}

/* Where one of the layer's ranks is for MPICH. An intercommunicator reaches its own group through
 * `local_comm`, and the layer numbers the low group first. */
typedef struct {
    MPIR_Comm *comm;
    int rank;
} MPIDO_Mpich_peer;

static inline MPIDO_Mpich_peer MPIDO_mpich_peer(MPIDO_Host_comm *host_comm, int rank)
{
    MPIR_Comm *comm = MPIDO_mpich_comm(host_comm);
    if (comm->comm_kind == MPIR_COMM_KIND__INTRACOMM)
        return (MPIDO_Mpich_peer){comm, rank};
    const int low_size = comm->is_low_group ? comm->local_size : comm->remote_size;
    const bool is_low = rank < low_size;
    return (MPIDO_Mpich_peer){is_low == !!comm->is_low_group ? comm->local_comm : comm,
                              is_low ? rank : rank - low_size};
}

/* services.c: fills MPIDO_host. */
void MPIDO_mpich_services_init(void);

/* An error of the device belongs to no request, and leaves one unfinished. So it goes to the
 * world's error handler, and a fatal one ends the job as in MPICH's own waits. */
static inline void MPIDO_mpich_raise_if_failed(int result_of_poll)
{
    if (result_of_poll != MPI_SUCCESS)
        MPIR_Err_return_comm(NULL, "mpido's wait", result_of_poll);
}

/* callbacks.c. The function does the deletions that the progress thread has left undone. */
extern _Thread_local bool MPIDO_mpich_on_progress_thread;
void MPIDO_mpich_delete_deferred(void);

/* datatype.c */
const MPIDO_Type *MPIDO_mpich_type(MPIDO_Handle type);
void MPIDO_mpich_types_finalize(void);

/* dataloop.c. NULL: no memory. */
MPIDO_Layout *MPIDO_mpich_layout(const MPIR_Datatype *type);

/* diagnosis.c */
extern const struct MPIDO_Host_diagnosis MPIDO_mpich_diagnosis;

/* entry.c: gives a communicator its `mpido`, without communication. Returns MPI_SUCCESS,
 * MPI_ERR_NO_MEM or, if the layer does not serve it, a negative number. */
int MPIDO_mpich_adopt(MPIR_Comm *comm);

/* The same, but returns its `mpido`, or NULL. It accepts NULL. */
static inline MPIDO_Comm *MPIDO_mpich_layer_of(MPIR_Comm *comm)
{
    return comm && MPIDO_mpich_adopt(comm) == MPI_SUCCESS ? comm->mpido : NULL;
}

/* info.c: the communicator's info keys, with those of `info` added. That may be NULL. */
MPIDO_Hints MPIDO_mpich_hints(const MPIR_Comm *comm, const MPIR_Info *info);

/* parent.c. The second follows a constructor that is collective on `parent`, and has this result.
 * The first goes before and after every constructor, as a callback of one may call another. */
void MPIDO_mpich_forget_agreement(void);
void MPIDO_mpich_pass_on_channel(MPIR_Comm *parent, int result, MPIR_Comm *const *child);

/* section_copy.c: writes what a finished call has received into its array sections. */
void MPIDO_mpich_sections_done(const MPIR_Request *request);

/* stock_settings.c */
void MPIDO_mpich_read_stock_settings(void);
bool MPIDO_mpich_algorithm_is_set(MPIDO_Collective collective, MPIDO_Form form);

/* watched.c: for a collective's request. */
bool MPIDO_mpich_is_complete(MPIDO_Handle handle);

/* request.c. The first two return MPICH's request, which then owns the layer's. */
MPIR_Request *MPIDO_mpich_started_request(MPIDO_Request *request);
MPIR_Request *MPIDO_mpich_persistent_request(MPIDO_Request *request);
int MPIDO_mpich_error(MPIDO_Status status, const char *reason);

static inline int MPIDO_mpich_result(const MPIDO_Request *request)
{
    return request->status == MPIDO_OK ? MPI_SUCCESS
                                       : MPIDO_mpich_error(request->status, request->reason);
}

#endif
