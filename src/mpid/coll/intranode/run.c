/* The driver of the shared-memory protocols: it orders the calls on a channel, and polls them. */
#include "coll/intranode/run.h"

#include "sched/graph.h"
#include "util/pool.h"

enum { PIECES_WANTED = 4, POLLS_PER_PEER_CHECK = 4096, SHORT_SPIN = 64 };

/* Where data flows one way, a block goes in several pieces, so that reading one overlaps writing
 * the next. Where every rank both writes and reads, or a root has its own block to copy, none is
 * idle, so pieces are as few as they can be. They are about equally long, since a shuttle that
 * has last held a short piece has the rest of its lines in the wrong cache. */
void MPIDO_Shm_cut_long(MPIDO_Shm_run *run, int64_t bytes, int64_t room, int64_t unit)
{
    const uint32_t one_way = MPIDO_FOR(BCAST) | MPIDO_FOR(REDUCE) | MPIDO_FOR_SCANS;
    const int pieces = MPIDO_Collective_in(run->call->collective, one_way) ? PIECES_WANTED : 1;
    const int64_t wanted =
        MPIDO_Max(MPIDO_Round_up(MPIDO_Divide_up(bytes, pieces), 64), MPIDO_SHORTEST_PIECE);
    const int64_t limit = MPIDO_Min(room, MPIDO_Min(wanted, run->call->tuning.segment));
    if (bytes > limit) {
        const int64_t longest = MPIDO_Whole_units(limit, unit);
        const int64_t even = MPIDO_Divide_up(bytes, MPIDO_Divide_up(bytes, longest));
        run->at.piece = MPIDO_Min(MPIDO_Round_up(even, MPIDO_CACHE_LINE * unit), longest);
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

/* If the application passed different sizes, this rank may await a post from a peer that has
 * already left the call. That must be an error and not a hang. The peer may have posted just before
 * it left, so the step gets one more try. Returns whether the run is over, with or without the
 * error. */
static bool ends_because_peer_left(MPIDO_Shm_run *run)
{
    MPIDO_Channel *channel = run->channel;
    const int peer = channel->awaited;
    const uint64_t events = channel->events;
    if (!MPIDO_Channel_peer_is_done(channel, peer))
        return false;
    if (run->call->protocol->step(run, run->call))
        return true;
    if (channel->events != events || channel->awaited != peer)
        return false;
    MPIDO_Status_merge(&run->status, MPIDO_SIZE_MISMATCH);
    return true;
}

/* Programs tend to repeat a call, so prefetch staging memory for a payload like the last. */
static void leave(MPIDO_Channel *channel)
{
    MPIDO_Channel_leave_call(channel);
    if (channel->last_posted > MPIDO_INLINE_BYTES && channel->last_posted < MPIDO_LONG_PAYLOAD &&
        !channel->reserved_shuttle)
        MPIDO_Channel_prefetch(channel, channel->last_posted);
}

static bool take_steps(MPIDO_Shm_run *run)
{
    const uint64_t events = run->channel->events;
    if (run->call->protocol->step(run, run->call))
        return true;
    if (run->channel->lacks_memory)
        MPIDO_Status_merge(&run->status, MPIDO_NO_MEMORY);
    else if (run->channel->events != events || ++run->at.idle_polls % POLLS_PER_PEER_CHECK ||
             !ends_because_peer_left(run))
        return false;
    run->channel->lacks_memory = false;
    MPIDO_Pool_give(run->stream.unfinished);
    return true;
}

static MPIDO_Poll poll_run(MPIDO_Poller *poller)
{
    MPIDO_Shm_run *run = MPIDO_OWNER(poller, MPIDO_Shm_run, poller);
    MPIDO_Channel *channel = run->channel;
    MPIDO_ASSERT(run->number == channel->call);
    const uint64_t events = channel->events;
    if (!run->steps_done)
        run->steps_done = take_steps(run);
    if (channel->uses_private_memory)
        MPIDO_Channel_serve(channel);
    if (!run->steps_done || (channel->uses_private_memory && !MPIDO_Channel_drain(channel)))
        return channel->events == events ? MPIDO_POLL_IDLE : MPIDO_POLL_MOVED;
    leave(channel);
    wake_next(channel);
    MPIDO_Completion_signal(run->completion, run->status);
    return MPIDO_POLL_DONE;
}

/* Gives the run its place in the channel's order of calls, which must be the same on all ranks. */
static void enlist(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    MPIDO_ASSERT(call->team->channel);
    run->at = (MPIDO_Shm_cursor){0};
    run->channel = call->team->channel;
    run->steps_done = run->channel->is_broken;
    run->status = run->steps_done ? MPIDO_NO_MEMORY : MPIDO_OK;
    run->stream.unfinished = NULL;
    run->call = call;
    run->number = run->channel->next_call++;
    run->poller.poll = poll_run;
}

static void begin(MPIDO_Shm_run *run, MPIDO_Completion *completion)
{
    MPIDO_ASSERT(run->number >= run->channel->call);
    run->completion = completion;
    if (run->number != run->channel->call) {
        run->next_waiting = run->channel->waiting;
        run->channel->waiting = run;
    } else if (poll_run(&run->poller) != MPIDO_POLL_DONE) {
        MPIDO_Progress_add(&run->poller);
    }
}

static void start(void *state, const MPIDO_Launch *launch)
{
    enlist(state, launch->call);
    MPIDO_Completion_signal(launch->launched, MPIDO_OK);
    begin(state, launch->finished);
}

static void do_nothing(MPIDO_Completion *completion, MPIDO_Status status)
{
    (void)completion;
    (void)status;
}

/* In a short call the peer's post is mostly on its way already. To leave the step function and
 * enter it again through the progress engine would add about a tenth to such a call. */
static bool may_spin(const MPIDO_Call *call)
{
    return call->span <= MPIDO_SHORTEST_PIECE && MPIDO_progress.pollers == 0 &&
           !MPIDO_progress.oversubscribed;
}

static MPIDO_Status run_alone(const MPIDO_Call *call)
{
    MPIDO_Shm_run run;
    enlist(&run, call);
    MPIDO_ASSERT(run.number == run.channel->call);
    run.channel->spins_left = may_spin(call) ? SHORT_SPIN : 0;
    run.steps_done = run.steps_done || call->protocol->step(&run, call);
    run.channel->spins_left = 0;
    if (run.steps_done && !run.channel->uses_private_memory) {
        leave(run.channel);
        return run.status;
    }
    MPIDO_Completion completion;
    MPIDO_Completion_expect(&completion, 1, do_nothing);
    run.completion = &completion;
    MPIDO_Progress_add(&run.poller);
    for (unsigned idle_turns = 0; completion.pending > 0;)
        MPIDO_Progress_turn(&idle_turns);
    return run.status;
}

/* A run that is one task of a schedule, such as a step of a hierarchical protocol. */
typedef struct {
    MPIDO_Activity activity;
    const MPIDO_Sched *sched;
    MPIDO_Call call;
    MPIDO_Shm_run run;
} Nested;

static void enlist_nested(MPIDO_Activity *activity)
{
    Nested *nested = MPIDO_OWNER(activity, Nested, activity);
    enlist(&nested->run, &nested->call);
}

/* The run inherits the failure of any earlier task, so that the ranks that read its data fail
 * too. */
static void begin_nested(MPIDO_Activity *activity, MPIDO_Completion *completion)
{
    Nested *nested = MPIDO_OWNER(activity, Nested, activity);
    MPIDO_Status_merge(&nested->run.status, nested->sched->status);
    begin(&nested->run, completion);
}

static MPIDO_Task nest(MPIDO_Sched *sched, const MPIDO_Call *call, MPIDO_Task after)
{
    Nested *nested = MPIDO_Sched_alloc(sched, sizeof *nested);
    if (!nested)
        return after;
    nested->activity =
        (MPIDO_Activity){enlist_nested, begin_nested, &nested->call.send, &nested->call.recv};
    nested->sched = sched;
    nested->call = *call;
    return MPIDO_Sched_activity(sched, &nested->activity, after);
}

/* A rank that failed here would miss its turn on the channel, and would take every later call's
 * posts for another's. So a run needs no memory beyond the request's. */
static void *create_run(MPIDO_Driver_room *room)
{
    _Static_assert(sizeof(MPIDO_Shm_run) <= sizeof *room, "a run lies in its request");
    return room;
}

const MPIDO_Driver MPIDO_shm_driver = {
    .create = create_run,
    .start = start,
    .nest = nest,
    .run_alone = run_alone,
};
