/* How the ranks of a communicator learn each other's contexts, in its first collective, unless
 * they have done so through its parent (constructors.c).
 *
 *   1. The library gathers the contexts, on the communicator itself. It does so in the form of that
 *      collective, and so adds no hazard of its own: Open MPI can confuse a nonblocking one with
 *      the rounds of an MPI_Comm_idup.
 *   2. On an intercommunicator that tells each group only of the other. So rank j sends what it has
 *      learnt to every remote rank i with i mod (its own group's size) = j. */
#include "glue/preload/comm.h"

#include "glue/preload/abi.h"
#include "glue/preload/attendance.h"
#include "glue/preload/message.h"
#include "glue/preload/retained.h"
#include "util/pool.h"

typedef struct {
    MPIDO_Poller poller;
    MPIDO_Host_comm *comm;
    MPIDO_Operation gather;
    bool gathered;
    MPIDO_Status status;
    MPIDO_Host_message *incoming, *outgoing;
    int next_receiver; /* in the remote group */
} Exchange;

int MPIDO_preload_connecting;

static MPIDO_Host_message *post_contexts(Exchange *exchange, bool sends, int remote_rank)
{
    MPIDO_Host_comm *comm = exchange->comm;
    const MPIDO_Intercomm *groups = &comm->layer->inter;
    const MPIDO_Ranks about = sends ? groups->remote : groups->local;
    MPIDO_Host_message *message = NULL;
    MPIDO_Status_merge(&exchange->status,
                       MPIDO_Message_post_now(comm, sends, groups->remote.first + remote_rank,
                                              comm->contexts.table + about.first,
                                              about.size * (int64_t)sizeof(int32_t), &message));
    return message;
}

/* Clears the message if it has ended. */
static void test(Exchange *exchange, MPIDO_Host_message **message)
{
    MPIDO_Status status;
    if (*message && MPIDO_Message_test(*message, &(int64_t){0}, &status)) {
        MPIDO_Status_merge(&exchange->status, status);
        *message = NULL;
    }
}

static bool tell_remote_group(Exchange *exchange)
{
    const MPIDO_Intercomm *groups = &exchange->comm->layer->inter;
    test(exchange, &exchange->incoming);
    test(exchange, &exchange->outgoing);
    while (!exchange->outgoing && exchange->next_receiver < groups->remote.size) {
        exchange->outgoing = post_contexts(exchange, true, exchange->next_receiver);
        exchange->next_receiver += groups->local.size;
        test(exchange, &exchange->outgoing);
    }
    return !exchange->incoming && !exchange->outgoing;
}

/* The library's request may hold the last reference to a freed communicator. Completing it then
 * runs the application's attribute callbacks, which must wait for a better place than this. */
static bool has_gathered(Exchange *exchange)
{
    MPIDO_Operation *gather = &exchange->gather;
    if (gather->request == MPI_REQUEST_NULL)
        return true;
    if (!exchange->comm->is_going)
        return MPIDO_preload_has_ended(gather);
    int complete = 0;
    if (MPIDO_preload.access == MPIDO_CALLS_NO_PROGRESS)
        complete = MPIDO_abi.is_complete(gather->request);
    else
        MPIDO_pmpi.Request_get_status(gather->request, &complete, MPI_STATUS_IGNORE);
    return complete && MPIDO_Retained_complete_later(gather->request);
}

static MPIDO_Poll poll_exchange(MPIDO_Poller *poller)
{
    Exchange *exchange = MPIDO_OWNER(poller, Exchange, poller);
    MPIDO_Host_comm *comm = exchange->comm;
    const MPIDO_Team *team = &comm->layer->scope.team;
    if (MPIDO_preload.access == MPIDO_CALLS_NONE)
        return MPIDO_POLL_IDLE;
    if (!exchange->gathered) {
        if (!has_gathered(exchange))
            return MPIDO_POLL_IDLE;
        exchange->gathered = true;
        exchange->status = MPIDO_preload_status(exchange->gather.error, MPIDO_MESSAGE_FAILED);
        if (team->inter && exchange->status == MPIDO_OK) {
            exchange->next_receiver = team->rank - team->inter->local.first;
            exchange->incoming =
                post_contexts(exchange, false, exchange->next_receiver % team->inter->remote.size);
        }
    }
    if (team->inter && exchange->gather.error == MPI_SUCCESS && !tell_remote_group(exchange))
        return MPIDO_POLL_IDLE;
    comm->connection = exchange->status == MPIDO_OK ? MPIDO_CONNECTED : MPIDO_BROKEN;
    if (comm->connection == MPIDO_CONNECTED)
        MPIDO_Sequence_compress(&comm->contexts);
    MPIDO_Pool_give(exchange);
    MPIDO_preload_connecting--;
    MPIDO_progress.messages--;
    MPIDO_preload_release_comm(comm);
    return MPIDO_POLL_DONE;
}

MPIDO_Status MPIDO_preload_connect(MPIDO_Host_comm *comm, bool may_wait)
{
    Exchange *exchange = MPIDO_Pool_take(sizeof *exchange);
    if (!exchange)
        return MPIDO_NO_MEMORY;
    *exchange =
        (Exchange){.poller.poll = poll_exchange, .comm = comm, .gather.request = MPI_REQUEST_NULL};
    MPI_Comm handle = (MPI_Comm)comm->record.handle;
    int32_t *contexts = comm->contexts.table + comm->layer->inter.remote.first;
    MPIDO_Attendance_leave();
    const int error =
        may_wait
            ? MPIDO_pmpi.Allgather(&comm->context, 1, MPI_INT32_T, contexts, 1, MPI_INT32_T, handle)
            : MPIDO_pmpi.Iallgather(&comm->context, 1, MPI_INT32_T, contexts, 1, MPI_INT32_T,
                                    handle, &exchange->gather.request);
    MPIDO_preload_lock();
    if (error) {
        MPIDO_Pool_give(exchange);
        return MPIDO_MESSAGE_FAILED;
    }
    if (!may_wait) {
        MPIDO_preload_follow(&exchange->gather);
        MPIDO_attendance.sets_up = true;
    }
    comm->connection = MPIDO_CONNECTING;
    comm->references++;
    MPIDO_preload_connecting++;
    MPIDO_progress.messages++;
    MPIDO_Progress_add(&exchange->poller);
    return MPIDO_OK;
}

void MPIDO_preload_await_connection(const MPIDO_Host_comm *comm)
{
    for (unsigned idle_turns = 0; comm->connection == MPIDO_CONNECTING;)
        MPIDO_Attendance_turn(&idle_turns);
}
