/* From the exported collectives to the hooks, and from their outcome to an MPI error code. */
#include "glue/preload/arguments.h"
#include "glue/preload/attendance.h"
#include "glue/preload/handle.h"
#include "glue/preload/retained.h"
#include "observe/record/watch.h"
#include "runtime/hooks.h"
#include "runtime/repeat.h"

static MPIDO_Outcome call_hook(MPIDO_Request *request, const MPIDO_Arguments *arguments)
{
#define FIELD(KIND, name) , arguments->name
#define CASE(UPPER, lower, Name, SIGNATURE) \
    case MPIDO_##UPPER:                     \
        return MPIDO_##Name(request SIGNATURE(FIELD));

    switch (request->call.collective) {
        MPIDO_EACH_COLLECTIVE_WITH_DATA(CASE)
    default:
        return MPIDO_Barrier(request);
    }
}

/* The key by which runtime/repeat.h knows this call. It points into `words`. */
static inline MPIDO_Repeat_key key_of(const MPIDO_Gate *gate, const MPIDO_Comm *layer,
                                      intptr_t words[MPIDO_REPEAT_WORDS])
{
#define WORD(KIND, name) words[key.count++] = (intptr_t)gate->arguments.name;
#define WORDS(UPPER, lower, Name, SIGNATURE)                            \
    case MPIDO_##UPPER:                                                 \
        if (MPIDO_Collective_in(MPIDO_##UPPER, MPIDO_FOR_REPEATABLE)) { \
            SIGNATURE(WORD)                                             \
        }                                                               \
        break;

    MPIDO_Repeat_key key = {gate->collective, gate->form, words, 1};
    words[0] = (intptr_t)layer;
    switch (gate->collective) {
        MPIDO_EACH_COLLECTIVE_WITH_DATA(WORDS)
    default:
        break;
    }
    return key;
}

/* Only a request that is being repeated has a candidate already. */
static MPIDO_Outcome submit(const MPIDO_Gate *gate, MPIDO_Request *request)
{
    MPIDO_Watch_submitting(gate->watched, request);
    const MPIDO_Outcome outcome =
        request->candidate ? MPIDO_Resubmit(request) : call_hook(request, &gate->arguments);
    if (gate->watched)
        MPIDO_Watch_submitted(gate->watched, outcome);
    return outcome;
}

static void leave(MPIDO_Gate *gate, int result)
{
    const bool has_request = result == MPI_SUCCESS && gate->form != MPIDO_BLOCKING;
    MPIDO_Watch_leave(gate->watched,
                      has_request ? (MPIDO_Handle) * (MPI_Request *)gate->arguments.request : 0);
    gate->watched = NULL;
}

/* The functions down to MPIDO_preload_enter return what it does, but have not yet called the error
 * handler. */

/* For a call that has no further need of its request. */
static int conclude(MPIDO_Request *request, MPIDO_Outcome outcome)
{
    const int result = request->status != MPIDO_OK
                           ? MPIDO_preload_error(request->status, request->reason)
                       : outcome == MPIDO_DECLINED ? MPIDO_TO_LIBRARY
                                                   : MPI_SUCCESS;
    MPIDO_Request_destroy(request);
    return result;
}

static void add_hints(const MPIDO_Gate *gate, MPIDO_Request *request)
{
    MPI_Info info = (MPI_Info)gate->arguments.info;
    if (info == MPI_INFO_NULL)
        return;
    MPIDO_Hints hints = request->tables->hints;
    MPIDO_preload_unlock();
    hints = MPIDO_preload_hints_with(hints, info, (MPI_Comm)gate->arguments.comm);
    MPIDO_preload_lock();
    MPIDO_Request_set_hints(request, hints);
}

static int run_with_handle(MPIDO_Gate *gate, MPIDO_Host_comm *comm, MPIDO_Request *request)
{
    if (gate->form == MPIDO_PERSISTENT)
        add_hints(gate, request);
    MPIDO_Request_handle *handle = MPIDO_Retained_reserve() ? MPIDO_Handle_take(comm) : NULL;
    if (!handle) {
        request->status = MPIDO_NO_MEMORY;
        return conclude(request, MPIDO_DONE);
    }
    const MPIDO_Outcome outcome = submit(gate, request);
    if (outcome == MPIDO_IN_PROGRESS || outcome == MPIDO_INITIALIZED) {
        *(MPI_Request *)gate->arguments.request = MPIDO_Handle_bind(handle, request);
        return MPI_SUCCESS;
    }
    const int result = conclude(request, outcome);
    MPIDO_Handle_give(handle);
    return result;
}

/* A blocking call and an init wait for the connection, as MPI allows. Where messages stall, a
 * nonblocking call uses none. */
static MPIDO_Status connect(const MPIDO_Gate *gate, MPIDO_Host_comm *comm)
{
    const bool waits = gate->form != MPIDO_NONBLOCKING;
    if (!waits && MPIDO_host.stalls == MPIDO_MESSAGES_STALL)
        return MPIDO_OK;
    const MPIDO_Status status =
        comm->connection == MPIDO_UNCONNECTED ? MPIDO_preload_connect(comm, waits) : MPIDO_OK;
    if (waits)
        MPIDO_preload_await_connection(comm);
    return status;
}

/* `request` is that of an earlier call with this key, which has connected if need be; or NULL. */
static int run(MPIDO_Gate *gate, MPIDO_Host_comm *comm, MPIDO_Repeat_key key,
               MPIDO_Request *request)
{
    if (!request) {
        const MPIDO_Status status =
            comm->connection < MPIDO_CONNECTED ? connect(gate, comm) : MPIDO_OK;
        if (status != MPIDO_OK)
            return MPIDO_preload_error(status, NULL);
        if (!(request = MPIDO_Request_create(comm->layer, gate->collective, gate->form)))
            return MPIDO_preload_error(MPIDO_NO_MEMORY, NULL);
        MPIDO_Repeat_note(request, key);
    }
    if (gate->form != MPIDO_BLOCKING)
        return run_with_handle(gate, comm, request);
    return conclude(request, submit(gate, request));
}

/* The argument check sends messages, and cannot decline a nonblocking call afterwards. */
static bool suits_layer(const MPIDO_Gate *gate, const MPIDO_Comm *layer)
{
    if (layer->scope.team.inter && !MPIDO_Collective_in(gate->collective, MPIDO_FOR_INTERCOMMS))
        return false;
    if (gate->form == MPIDO_BLOCKING)
        return true;
    return gate->arguments.request &&
           !(gate->form == MPIDO_NONBLOCKING && MPIDO_observers.approver &&
             MPIDO_host.stalls != MPIDO_NOTHING_STALLS);
}

/* `*found` stays NULL if the call is left to the library, which also reports a missing topology. */
static MPIDO_Status find_comm(const MPIDO_Gate *gate, MPIDO_Host_comm **found)
{
    MPI_Comm handle = (MPI_Comm)gate->arguments.comm;
    MPIDO_Records_update();
    MPIDO_Host_comm *comm = MPIDO_preload_known_comm(handle);
    MPIDO_Status status = comm ? MPIDO_OK : MPIDO_preload_adopt_comm(handle, &comm);
    if (!comm || !comm->layer || !suits_layer(gate, comm->layer))
        return status;
    if (MPIDO_Collective_in(gate->collective, MPIDO_FOR_NEIGHBORS))
        status = MPIDO_Comm_learn_neighbors(comm->layer);
    if (status == MPIDO_OK)
        *found = comm;
    return status == MPIDO_NO_TOPOLOGY ? MPIDO_OK : status;
}

int MPIDO_preload_enter(MPIDO_Gate *gate)
{
    MPIDO_Array_copies copies = {0};
    MPIDO_Host_comm *comm = NULL;
    int result = MPIDO_TO_LIBRARY;

    MPIDO_Arguments_clean_handles(gate);
    MPIDO_preload_lock();
    MPIDO_Status status = find_comm(gate, &comm);
    intptr_t words[MPIDO_REPEAT_WORDS];
    const MPIDO_Repeat_key key = key_of(gate, comm ? comm->layer : NULL, words);
    MPIDO_Request *earlier = comm ? MPIDO_Repeat_find(key) : NULL;
    if (earlier || (comm && MPIDO_Arguments_accept(gate, comm->layer, &copies))) {
        if (MPIDO_watch.on)
            gate->watched =
                MPIDO_Watch_enter(comm->layer, gate->collective, gate->form, gate->frame);
        result = run(gate, comm, key, earlier);
    }
    MPIDO_Status_merge(&status, copies.status);
    if (status != MPIDO_OK)
        result = MPIDO_preload_error(status, NULL);
    if (gate->watched && result != MPIDO_TO_LIBRARY)
        leave(gate, result);
    MPIDO_Array_copies_free(&copies);
    MPIDO_Attendance_leave();

    if (result != MPI_SUCCESS && result != MPIDO_TO_LIBRARY)
        MPIDO_preload_raise((MPI_Comm)gate->arguments.comm, result);
    return result;
}

void MPIDO_preload_library_returned(MPIDO_Gate *gate, int result)
{
    MPIDO_preload_lock();
    leave(gate, result);
    MPIDO_preload_unlock();
}
