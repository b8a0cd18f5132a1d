/* shm_tree: a k-nomial fan-in and a flat fan-out, for barriers and short allreduces.
 *
 *   1. A rank waits for the posts of its children in a k-nomial tree rooted at rank 0.
 *   2. It reduces its own vector and theirs, and posts that for its parent. A subtree is a range of
 *      consecutive ranks, so rank order is kept.
 *   3. Rank 0's post is the result, which every other rank copies out.
 *
 * A rank reads at most (k - 1) log_k p posts of children, where shm_flat reads p - 1. */
#include "coll/intranode/run.h"

enum { UP, DOWN };                            /* the numbers of the posts */
enum { GATHERING, POSTING, AWAITING_RESULT }; /* the phases */

/* The nth child in rank order, or -1. */
static int child_of(const MPIDO_Call *call, int nth)
{
    const int radix = call->tuning.radix;
    int64_t distance = 1;
    for (; call->rank % (distance * radix) == 0 && distance < call->size; distance *= radix) {
        if (nth < radix - 1) {
            const int64_t child = call->rank + (nth + 1) * distance;
            return child < call->size ? (int)child : -1;
        }
        nth -= radix - 1;
    }
    return -1;
}

static int parent_of(const MPIDO_Call *call)
{
    MPIDO_ASSERT(call->rank > 0);
    int64_t width = call->tuning.radix;
    while (call->rank % width == 0)
        width *= call->tuning.radix;
    return (int)(call->rank - call->rank % width);
}

static bool gather_children(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    for (int child; (child = child_of(call, run->at.peers_done)) >= 0; run->at.peers_done++) {
        const char *payload = MPIDO_Shm_expect(run, child, UP, call->span);
        if (!payload)
            return false;
        run->channel->operands[1 + run->at.peers_done] = payload;
    }
    return true;
}

static bool post_subtree(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    MPIDO_Channel *channel = run->channel;
    const int post = call->rank == 0 ? DOWN : UP;
    char *partial = MPIDO_Channel_reserve(channel, post, call->span);
    if (!partial)
        return false;
    if (call->span > 0)
        MPIDO_Status_merge(
            &run->status,
            MPIDO_Reduce_with_own(&call->reduction, MPIDO_Data_at(partial, call->span),
                                  channel->operands, 1 + run->at.peers_done, call->send.data, 0));
    if (call->rank == 0) /* once it is posted, a shuttle is its reader's to overwrite */
        MPIDO_Data_unpack(call->recv.data, partial);
    MPIDO_Channel_post(channel, post, call->rank == 0 ? MPIDO_EVERYONE : parent_of(call),
                       MPIDO_Shm_length_to_post(run, call->span), 0);
    return true;
}

static bool step_tree(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    if (run->at.phase == GATHERING && gather_children(run, call))
        run->at.phase = POSTING;
    if (run->at.phase == POSTING && post_subtree(run, call))
        run->at.phase = AWAITING_RESULT;
    if (run->at.phase != AWAITING_RESULT)
        return false;
    if (call->rank > 0) {
        const char *result = MPIDO_Shm_expect(run, 0, DOWN, call->span);
        if (!result)
            return false;
        MPIDO_Data_unpack(call->recv.data, result);
    }
    MPIDO_Channel_all_arrived(run->channel);
    return true;
}

const MPIDO_Protocol MPIDO_shm_tree = {
    .name = "shm_tree",
    .summary = "up a k-nomial tree, then one post for all; for short vectors on many ranks",
    .collectives = MPIDO_FOR(BARRIER) | MPIDO_FOR(ALLREDUCE),
    .needs = MPIDO_SHM_NEEDS,
    .max_bytes = MPIDO_SHORTEST_CHUNK,
    .defaults = {.radix = 8},
    MPIDO_IN_SHARED_MEMORY,
    .step = step_tree,
};
