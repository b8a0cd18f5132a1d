#include "runtime/submit.h"

#include "runtime/async.h"

/* Some hosts return from a call of no bytes before it reaches the layer, and may do so on only some
 * ranks. So such a call must use no tag and no turn in the queue. On an intercommunicator, a rank
 * that has no bytes cannot tell whether the others have. */
static bool is_empty(const MPIDO_Call *call)
{
    return call->span == 0 && !MPIDO_Collective_in(call->collective, MPIDO_FOR_UNSIZED) &&
           !call->inter;
}

static void choose_candidate(MPIDO_Request *request)
{
    const MPIDO_Call *call = &request->call;
    MPIDO_Candidate *first =
        MPIDO_Tables_lookup(request->tables, call->collective, call->form, call->bytes);
    if (!first) {
        request->status = MPIDO_NO_MEMORY;
        return;
    }
    request->candidate = MPIDO_Candidate_first_fit(first, call, &request->reason);
    if (request->reason)
        request->status = MPIDO_UNSUPPORTED;
}

/* Why the call would stand still while the application is blocked in the host, or NULL. A
 * persistent request acquires its channel in its init, which may wait. In a reduce between groups,
 * some ranks do not know the op. */
static const char *why_it_stalls(const MPIDO_Protocol *protocol, const MPIDO_Call *call)
{
    if (protocol == &MPIDO_mpir || call->size == 1)
        return NULL;
    if (MPIDO_Host_reduces(call) || (call->inter && call->collective == MPIDO_REDUCE))
        return "on this MPI library, its op might not run in the background";
    if (MPIDO_host.stalls < MPIDO_MESSAGES_STALL)
        return NULL;
    if (!protocol->step)
        return "on this MPI library, its messages could not move in the background";
    if (call->form == MPIDO_NONBLOCKING && MPIDO_Resource_unusable(protocol->resource, call))
        return "on this MPI library, it needs a channel, which only a blocking call can acquire";
    return NULL;
}

static bool may_stall(const MPIDO_Call *call)
{
    return call->form != MPIDO_BLOCKING && MPIDO_host.stalls != MPIDO_NOTHING_STALLS;
}

static void warn_if_not_reproducible(const MPIDO_Call *call, const char *why)
{
    static bool warned;
    if (warned || !call->reduction.fixed_order || call->rank != 0)
        return;
    warned = true;
    MPIDO_Say("a %s %s is left to the library, so its bits may not be reproducible: %s",
              MPIDO_form_names[call->form], MPIDO_collective_names[call->collective], why);
}

static void pass_over_stalling(MPIDO_Request *request)
{
    for (const char *why; request->status == MPIDO_OK &&
                          (why = why_it_stalls(request->candidate->protocol, &request->call));) {
        request->candidate =
            MPIDO_Candidate_after(request->candidate, &request->call, why, &request->reason);
        if (request->reason)
            request->status = MPIDO_UNSUPPORTED;
        else if (request->candidate->protocol == &MPIDO_mpir)
            warn_if_not_reproducible(&request->call, why);
    }
}

bool MPIDO_Select(MPIDO_Request *request)
{
    const MPIDO_Call *call = &request->call;
    if (request->status != MPIDO_OK || is_empty(call))
        return true;
    choose_candidate(request);
    if (may_stall(call))
        pass_over_stalling(request);
    if (request->status != MPIDO_OK)
        return true;
    if (request->candidate->protocol == &MPIDO_mpir) {
        MPIDO_Request_commit_choice(request);
        return false;
    }
    if (call->form != MPIDO_BLOCKING)
        MPIDO_Request_retain_arguments(request);
    if (call->form == MPIDO_PERSISTENT) {
        request->number = request->comm->tags.drawn;
        request->status = MPIDO_Request_take_own_scope(request);
    } else {
        MPIDO_Request_draw_tags(request);
    }
    /* A v or w call lists its blocks anew, perhaps at the address of an earlier call's list. */
    const bool blocks_are_new =
        (call->send.table || call->recv.table) && call->form != MPIDO_PERSISTENT;
    request->identity = blocks_are_new ? MPIDO_Scope_new_identity() : call->scope->identity;
    return true;
}

static void hand_to_progress_thread(MPIDO_Request *request)
{
    request->in_background = request->active && MPIDO_Async_is_on();
    if (request->in_background)
        MPIDO_Async_add(&request->call);
}

void MPIDO_Start(MPIDO_Request *request)
{
    MPIDO_ASSERT(!request->active);
    request->status = MPIDO_OK;
    request->reason = NULL;
    if (!request->candidate)
        return;
    if (MPIDO_Async_is_on() && MPIDO_Async_should_launch(&request->call, request->reported_bytes))
        MPIDO_Queue_start_later(request);
    else
        MPIDO_Queue_start(request);
    hand_to_progress_thread(request);
}

/* If it gets no channel, it may be left with protocols that stall. */
static MPIDO_Outcome initialize(MPIDO_Request *request)
{
    const MPIDO_Candidate *settled;
    do {
        MPIDO_Queue_acquire_at_init(request);
        settled = request->candidate;
        if (may_stall(&request->call))
            pass_over_stalling(request);
    } while (request->candidate != settled);
    if (request->status != MPIDO_OK)
        return MPIDO_DONE;
    if (request->candidate->protocol != &MPIDO_mpir)
        return MPIDO_INITIALIZED;
    MPIDO_Request_commit_choice(request);
    return MPIDO_DECLINED;
}

/* For a call that the layer has accepted. */
static inline MPIDO_Outcome run_in_its_form(MPIDO_Request *request)
{
    if (request->status != MPIDO_OK)
        return MPIDO_DONE;
    switch (request->call.form) {
    case MPIDO_BLOCKING:
        if (request->candidate)
            MPIDO_Queue_run(request);
        return MPIDO_DONE;
    case MPIDO_NONBLOCKING:
        MPIDO_Start(request);
        return MPIDO_IN_PROGRESS;
    default:
        return request->candidate ? initialize(request) : MPIDO_INITIALIZED;
    }
}

/* ---- Only while an observer approves calls ---- */

/* A nonblocking call was selected before its approval, and goes on to run. A blocking call or an
 * init has no candidate yet: it completes here, and its caller then selects it. */
static void approval_ended(MPIDO_Completion *ready, MPIDO_Status verdict)
{
    MPIDO_Request *request = MPIDO_OWNER(ready, MPIDO_Request, ready);
    if (verdict != MPIDO_OK)
        request->status = verdict;
    if (request->status == MPIDO_OK && request->candidate) {
        request->awaits_approval = false;
        MPIDO_Queue_start(request);
    } else {
        MPIDO_Request_complete(request);
    }
}

static void start_approval(MPIDO_Request *request)
{
    request->active = request->awaits_approval = true;
    MPIDO_Completion_expect(&request->ready, 1, approval_ended);
    MPIDO_observers.approver->approve(request, &request->ready, &request->reason);
}

static MPIDO_Outcome submit_for_approval(MPIDO_Request *request)
{
    if ((request->status = MPIDO_observers.approver->prepare(request)) != MPIDO_OK)
        return MPIDO_DONE;
    MPIDO_Tags *tags = &request->comm->tags;
    const uint64_t drawn = tags->drawn;
    const bool nonblocking = request->call.form == MPIDO_NONBLOCKING;
    bool accepted = true;
    if (nonblocking) {
        /* Stock would start at once, before the verdict, so the layer must run the call. If
         * selection fails, the ranks still compare their arguments, and the request then fails. */
        request->call.traits &= ~(uint32_t)MPIDO_MAY_DECLINE;
        if (!MPIDO_Select(request))
            request->status = MPIDO_UNSUPPORTED;
        start_approval(request);
        hand_to_progress_thread(request);
    } else {
        start_approval(request);
        MPIDO_Request_wait(request);
        accepted = MPIDO_Select(request);
    }
    /* Ranks whose arguments differ may have drawn tags for the call or not. If every call draws
     * once, they can still go on together after the error. */
    if (tags->drawn == drawn)
        MPIDO_Tags_draw(tags);
    if (nonblocking)
        return MPIDO_IN_PROGRESS;
    return accepted ? run_in_its_form(request) : MPIDO_DECLINED;
}

/* A user's op may be freed unseen, and its handle given to another. A call that is declined because
 * it would stall may be accepted next time, once a blocking call has acquired the channel. */
static bool would_select_alike(const MPIDO_Request *request, bool accepted)
{
    const MPIDO_Call *call = &request->call;
    return request->candidate && call->form != MPIDO_PERSISTENT && !MPIDO_Host_reduces(call) &&
           (accepted || !may_stall(call));
}

MPIDO_Outcome MPIDO_Submit(MPIDO_Request *request)
{
    if (MPIDO_observers.approver && request->status == MPIDO_OK)
        return submit_for_approval(request);
    const bool accepted = MPIDO_Select(request);
    request->repeat.allowed = would_select_alike(request, accepted);
    return accepted ? run_in_its_form(request) : MPIDO_DECLINED;
}

MPIDO_Outcome MPIDO_Resubmit(MPIDO_Request *request)
{
    if (request->call.protocol == &MPIDO_mpir) {
        MPIDO_Request_commit_choice(request);
        return MPIDO_DECLINED;
    }
    if (request->call.form != MPIDO_BLOCKING)
        MPIDO_Request_retain_arguments(request);
    MPIDO_Request_draw_tags(request);
    return run_in_its_form(request);
}
