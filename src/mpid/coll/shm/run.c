#include "coll/shm/run.h"

#include "coll/scope.h"

/* A long block goes in several pieces, so that reading one overlaps writing the next. */
enum { PIECES_WANTED = 4, SHORTEST_PIECE = 8 * 1024 };

enum { POLLS_PER_DOUBT = 4096 };

void MPIDO_Shm_cut(MPIDO_Shm_run *run, int64_t bytes, int64_t room, int64_t unit)
{
    const MPIDO_Tuning *tuning = &run->call->tuning;
    const int64_t wanted = MPIDO_Max(MPIDO_Round_up(bytes / PIECES_WANTED, 64), SHORTEST_PIECE);
    const int64_t limit = MPIDO_Min(room, MPIDO_Min(wanted, tuning->segment));
    if (bytes <= limit) {
        run->at.piece = bytes;
        run->at.rounds = 1;
    } else {
        run->at.piece = MPIDO_Whole_units(limit, unit);
        run->at.rounds = MPIDO_Divide_up(bytes, run->at.piece);
    }
}

static void wake_next(MPIDO_Channel *channel)
{
    for (MPIDO_Shm_run **link = &channel->waiting; *link; link = &(*link)->next_waiting) {
        MPIDO_Shm_run *run = *link;
        if (run->number == channel->call) {
            *link = run->next_waiting;
            MPIDO_Progress_add(&run->poller);
            return;
        }
    }
}

/* If the ranks were given different sizes, one may wait for a post of a peer that has left the
 * call. That is an error rather than a hang. Returns whether the run is over, either way. */
static bool ends_deserted(MPIDO_Shm_run *run)
{
    MPIDO_Channel *channel = run->channel;
    const int peer = channel->awaited;
    const uint64_t moves = channel->moves;
    if (atomic_load_explicit(&channel->slots[peer].call, memory_order_acquire) <= channel->call)
        return false;
    if (run->protocol->step(run, run->call))
        return true;
    if (channel->moves != moves || channel->awaited != peer)
        return false;
    MPIDO_Status_merge(&run->status, MPIDO_SIZE_MISMATCH);
    return true;
}

static MPIDO_Poll poll_run(MPIDO_Poller *poller)
{
    MPIDO_Shm_run *run = MPIDO_OWNER(poller, MPIDO_Shm_run, poller);
    MPIDO_Channel *channel = run->channel;
    const uint64_t moves = channel->moves;
    if (!run->protocol->step(run, run->call)) {
        if (channel->moves != moves)
            return MPIDO_POLL_MOVED;
        if (++run->at.idle_polls % POLLS_PER_DOUBT || !ends_deserted(run))
            return channel->moves == moves ? MPIDO_POLL_IDLE : MPIDO_POLL_MOVED;
    }
    MPIDO_Channel_leave_call(channel);
    wake_next(channel);
    MPIDO_Completion_signal(run->completion, run->status);
    return MPIDO_POLL_DONE;
}

const MPIDO_Shm_run *MPIDO_Shm_run_of(MPIDO_Poller *poller)
{
    return poller->poll == poll_run ? MPIDO_OWNER(poller, MPIDO_Shm_run, poller) : NULL;
}

static void enlist(MPIDO_Shm_run *run, const MPIDO_Protocol *protocol, const MPIDO_Call *call)
{
    run->at = (MPIDO_Shm_cursor){0};
    run->channel = call->team->channel;
    run->status = MPIDO_OK;
    run->call = call;
    run->protocol = protocol;
    run->number = run->channel->next_call++;
    run->poller.poll = poll_run;
}

static void begin(MPIDO_Shm_run *run, MPIDO_Completion *completion)
{
    run->completion = completion;
    if (run->number != run->channel->call) {
        run->next_waiting = run->channel->waiting;
        run->channel->waiting = run;
    } else if (poll_run(&run->poller) != MPIDO_POLL_DONE) {
        MPIDO_Progress_add(&run->poller);
    }
}

void MPIDO_Shm_start(MPIDO_Shm_run *run, const MPIDO_Protocol *protocol, const MPIDO_Call *call,
                     MPIDO_Completion *completion)
{
    enlist(run, protocol, call);
    begin(run, completion);
}

typedef struct {
    MPIDO_Activity activity;
    const MPIDO_Protocol *protocol;
    MPIDO_Call call;
    MPIDO_Shm_run run;
} Nested;

static void enlist_nested(MPIDO_Activity *activity)
{
    Nested *nested = MPIDO_OWNER(activity, Nested, activity);
    enlist(&nested->run, nested->protocol, &nested->call);
}

static void begin_nested(MPIDO_Activity *activity, MPIDO_Completion *completion)
{
    begin(&MPIDO_OWNER(activity, Nested, activity)->run, completion);
}

MPIDO_Task MPIDO_Shm_nest(MPIDO_Sched *sched, const MPIDO_Protocol *protocol,
                          const MPIDO_Call *call, MPIDO_Task after)
{
    Nested *nested = MPIDO_Sched_alloc(sched, sizeof *nested);
    if (!nested)
        return after;
    nested->activity = (MPIDO_Activity){.enlist = enlist_nested, .start = begin_nested};
    nested->protocol = protocol;
    nested->call = *call;
    return MPIDO_Sched_activity(sched, &nested->activity, after);
}

static void *request_channel(MPIDO_Sched *sched, MPIDO_Scope *scope)
{
    return MPIDO_Channel_request(sched, &scope->team, scope->longest);
}

static void *open_channel(MPIDO_Scope *scope, void *requested)
{
    return scope->team.channel = MPIDO_Channel_open(requested);
}

static void close_channel(void *channel)
{
    MPIDO_Channel_close(channel);
}

const MPIDO_Resource MPIDO_channel_resource = {
    .kind = MPIDO_RESOURCE_CHANNEL,
    .lost = "the node's shared memory has run out",
    .request = request_channel,
    .open = open_channel,
    .close = close_channel,
};
