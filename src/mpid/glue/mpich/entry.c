/* From MPICH's gate to the hooks, and from their outcome to what MPICH expects. */
#include "glue/mpich/mpich.h"

#include "mpido_entry.h"
#include "observe/record/comms.h"
#include "runtime/hooks.h"
#include "runtime/repeat.h"

_Static_assert(sizeof(MPI_Aint) == sizeof(int64_t), "arrays of counts are passed on as they are");
_Static_assert((int)MPIDO_GATE_NONBLOCKING == (int)MPIDO_NONBLOCKING &&
                   (int)MPIDO_GATE_PERSISTENT == (int)MPIDO_PERSISTENT,
               "the gate's forms are the layer's");

/* MPICH makes these for its own algorithms, and they stay with those. */
static bool is_internal(const MPIR_Comm *comm)
{
    return comm->hierarchy_kind == MPIR_COMM_HIERARCHY_KIND__NODE ||
           comm->hierarchy_kind == MPIR_COMM_HIERARCHY_KIND__NODE_ROOTS ||
           MPIR_CONTEXT_READ_FIELD(IS_LOCALCOMM, comm->context_id) ||
           comm == MPIR_Process.icomm_world;
}

/* NULL: no memory. Setting up `local_comm` does not communicate. */
static MPIDO_Comm *create_comm(MPIR_Comm *comm)
{
    MPIDO_Host_comm *host = (MPIDO_Host_comm *)comm;
    if (comm->comm_kind == MPIR_COMM_KIND__INTRACOMM)
        return MPIDO_Comm_create(host, comm->rank, comm->local_size, 0);
    if (!comm->local_comm && MPII_Setup_intercomm_localcomm(comm) != MPI_SUCCESS)
        return NULL;
    const int size = comm->local_size + comm->remote_size;
    return comm->is_low_group
               ? MPIDO_Comm_create(host, comm->rank, size, comm->local_size)
               : MPIDO_Comm_create(host, comm->remote_size + comm->rank, size, comm->remote_size);
}

int MPIDO_mpich_adopt(MPIR_Comm *comm)
{
    if (!MPIDO_mpich.running || (!comm->mpido && is_internal(comm)))
        return MPIDO_TO_DEVICE;
    if (comm->mpido)
        return MPI_SUCCESS;
    comm->mpido = create_comm(comm);
    if (MPIDO_watch.on)
        MPIDO_Watch_adopted(comm->handle, comm->mpido);
    return comm->mpido &&
                   MPIDO_Comm_set_hints(comm->mpido, MPIDO_mpich_hints(comm, NULL)) == MPIDO_OK
               ? MPI_SUCCESS
               : MPI_ERR_NO_MEM;
}

static void watch(MPIDO_Gate *gate, MPIDO_Request *request)
{
    const MPIDO_Call *call = &request->call;
    if (MPIDO_Collective_in(call->collective, MPIDO_FOR_NEIGHBORS))
        MPIDO_Comm_learn_neighbors(request->comm); /* for its label; the hook reports a failure */
    gate->watched = MPIDO_Watch_enter(request->comm, call->collective, call->form, gate->frame);
    MPIDO_Watch_submitting(gate->watched, request);
}

/* Returns MPI_SUCCESS with a request, or else what the entry is to return. */
static inline int create_request(MPIDO_Gate *gate, MPIDO_Collective collective,
                                 MPIDO_Request **request)
{
    MPIR_Comm *comm = gate->comm;
    /* The bindings let some of these through, and stock then fails an assertion. */
    const bool scans = MPIDO_Collective_in(collective, MPIDO_FOR_SCANS);
    if ((scans || MPIDO_Collective_in(collective, MPIDO_FOR_NEIGHBORS)) &&
        comm->comm_kind == MPIR_COMM_KIND__INTERCOMM)
        return MPIDO_mpich_error(scans ? MPIDO_NOT_INTRA : MPIDO_NO_TOPOLOGY, NULL);
    const int adopted = MPIDO_mpich.running && comm->mpido ? MPI_SUCCESS : MPIDO_mpich_adopt(comm);
    if (adopted != MPI_SUCCESS)
        return adopted == MPIDO_TO_DEVICE ? adopted : MPIDO_mpich_error(MPIDO_NO_MEMORY, NULL);
    *request = MPIDO_Request_create(comm->mpido, collective, (MPIDO_Form)gate->form);
    if (!*request)
        return MPIDO_mpich_error(MPIDO_NO_MEMORY, NULL);
    if (gate->info)
        MPIDO_Request_set_hints(*request, MPIDO_mpich_hints(comm, gate->info));
    if (MPIDO_watch.on)
        watch(gate, *request);
    return MPI_SUCCESS;
}

static int decline(const MPIDO_Request *request)
{
    const MPIDO_Call *call = &request->call;
    return request->candidate->origin == MPIDO_BY_STOCK_SETTING && !call->inter &&
                   MPIDO_mpich_algorithm_is_set(call->collective, call->form)
               ? MPIDO_TO_ALGORITHM
               : MPIDO_TO_DEVICE;
}

void MPIDO_mpich_leave(const MPIDO_Gate *gate, int result)
{
    const bool has_request = result == MPI_SUCCESS && gate->request && *gate->request;
    MPIDO_Watch_leave(gate->watched, has_request ? (*gate->request)->handle : 0);
}

static inline int conclude(MPIDO_Gate *gate, MPIDO_Request *request, MPIDO_Outcome outcome)
{
    if (gate->watched)
        MPIDO_Watch_submitted(gate->watched, outcome);
    if (outcome == MPIDO_IN_PROGRESS || outcome == MPIDO_INITIALIZED) {
        *gate->request = outcome == MPIDO_IN_PROGRESS ? MPIDO_mpich_started_request(request)
                                                      : MPIDO_mpich_persistent_request(request);
        return MPI_SUCCESS;
    }
    const int result = outcome == MPIDO_DONE ? MPIDO_mpich_result(request) : decline(request);
    MPIDO_Request_destroy(request);
    return result;
}

static inline int repeat(MPIDO_Gate *gate, MPIDO_Request *request)
{
    if (MPIDO_watch.on)
        watch(gate, request);
    return conclude(gate, request, MPIDO_Resubmit(request));
}

/* A communicator's first call finds nothing, as it has no `mpido` yet. */
#define ENTRY(UPPER, lower, Name, SIGNATURE)                                             \
    int MPIDO_mpich_##lower(MPIDO_Gate *gate SIGNATURE(MPIDO_PARAMETER), ...)            \
    {                                                                                    \
        intptr_t words[] = {(intptr_t)gate->comm->mpido SIGNATURE(MPIDO_WORD)};          \
        const MPIDO_Repeat_key key = {MPIDO_##UPPER, (MPIDO_Form)gate->form, words,      \
                                      MPIDO_LENGTH(words)};                              \
        MPIDO_Request *request = MPIDO_Repeat_find(key);                                 \
        if (request)                                                                     \
            return repeat(gate, request);                                                \
        const int result = create_request(gate, MPIDO_##UPPER, &request);                \
        if (result != MPI_SUCCESS)                                                       \
            return result;                                                               \
        words[0] = (intptr_t)request->comm;                                              \
        MPIDO_Repeat_note(request, key);                                                 \
        return conclude(gate, request, MPIDO_##Name(request SIGNATURE(MPIDO_ARGUMENT))); \
    }
MPIDO_EACH_COLLECTIVE(ENTRY)
