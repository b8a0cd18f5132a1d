/* shm_flat: the flat (one-level) algorithm, for barriers, reductions and scans. For each piece of
 * the vector:
 *
 *   1. Every rank whose input another rank needs posts it.
 *   2. Every rank that gets a result waits for the posts that it needs: all of them or, in a scan,
 *      those of lower ranks.
 *   3. It reduces them and its own input, in rank order, and acknowledges the posts.
 *
 * A barrier is the same with no data. It takes one hop, and a short vector travels in the control
 * line. But a rank reads up to p - 1 vectors, so this is for few ranks or few bytes.
 *
 * In an allreduce on an intercommunicator, a rank needs the posts of the remote group.
 *
 * A long reduce or allreduce first tries zero copy, by MPIDO_Shm_try_mapped. */
#include "coll/intranode/payload.h"

/* The ranks whose vectors make this rank's result. */
static MPIDO_Ranks sources_of(const MPIDO_Call *call)
{
    switch (call->collective) {
    case MPIDO_ALLREDUCE:
        return MPIDO_Call_peers(call);
    case MPIDO_REDUCE:
        return (MPIDO_Ranks){0, call->rank == call->root ? call->size : 0};
    case MPIDO_SCAN:
        return (MPIDO_Ranks){0, call->rank + 1};
    case MPIDO_EXSCAN:
        return (MPIDO_Ranks){0, call->rank};
    default:
        return (MPIDO_Ranks){0, call->size};
    }
}

static bool has_readers(const MPIDO_Call *call)
{
    if (MPIDO_Collective_in(call->collective, MPIDO_FOR_SCANS))
        return call->rank < call->size - 1;
    return call->collective != MPIDO_REDUCE || call->rank != call->root;
}

static inline bool post_piece(MPIDO_Shm_run *run, const MPIDO_Call *call, MPIDO_Data piece)
{
    const int reader = call->collective == MPIDO_REDUCE ? call->root : MPIDO_EVERYONE;
    if (!MPIDO_Shm_post(run, run->at.first_post + run->at.posted, reader, piece,
                        MPIDO_Shm_length_to_post(run, piece.bytes)))
        return false;
    run->at.posted++;
    return true;
}

/* Steps 2 and 3, but for the acknowledgement. */
static inline bool reduce_piece(MPIDO_Shm_run *run, const MPIDO_Call *call, MPIDO_Data own,
                                MPIDO_Data result)
{
    const MPIDO_Ranks sources = sources_of(call);
    const int own_index = call->inter ? sources.size : call->rank;
    if (!MPIDO_Shm_collect_from(run, sources, run->at.first_post + run->at.round, own.bytes, 0))
        return false;
    const void **operands = run->channel->operands + sources.first;
    if (sources.size == 1 && own_index > 0) /* one peer's vector is the result */
        MPIDO_Shm_deliver(run, result, operands[0]);
    else if (sources.size > 0)
        MPIDO_Shm_reduce(
            run, &(MPIDO_Shm_reduce_args){operands, sources.size, own_index, own, result, NULL});
    return true;
}

/* Not inlined, so that it does not lengthen the short path in step_flat. */
__attribute__((noinline)) static bool post_and_reduce(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    MPIDO_Shm_cursor *at = &run->at;
    if (at->rounds == 0) {
        MPIDO_Shm_cut(run, call->span, run->channel->chunk_bytes, call->unit);
        at->posts = has_readers(call) ? at->rounds : 0;
        at->non_temporal_output = MPIDO_Shm_output_overflows(call, call->recv.data.bytes);
    }
    for (; at->round < at->rounds; at->round++) {
        /* Post one piece ahead of the round. That keeps the readers busy, while a longer lead would
         * push the pieces out of the cache before they are read. */
        while (at->posted < MPIDO_Min(at->posts, at->round + 2))
            if (!post_piece(run, call, MPIDO_Shm_piece(run, call->send.data, at->posted)))
                break;
        if (at->posted < MPIDO_Min(at->posts, at->round + 1) ||
            !reduce_piece(run, call, MPIDO_Shm_piece(run, call->send.data, at->round),
                          MPIDO_Shm_piece(run, call->recv.data, at->round)))
            return false;
        MPIDO_Channel_ack(run->channel, at->first_post + at->round);
    }
    return true;
}

/* Most calls are one piece, and cutting it would be a good part of their time. */
__attribute__((flatten)) static bool step_flat(MPIDO_Shm_run *run, const MPIDO_Call *restrict call)
{
    if (call->span < MPIDO_ADDRESS_EXCHANGE_THRESHOLD &&
        MPIDO_Shm_is_one_piece(run, call->span, run->channel->chunk_bytes))
        return (run->at.posted > 0 || !has_readers(call) ||
                post_piece(run, call, call->send.data)) &&
               reduce_piece(run, call, call->send.data, call->recv.data);
    /* Zero copy would group the operands of a scan in another way. */
    if (call->inter || MPIDO_Collective_in(call->collective, MPIDO_FOR_SCANS))
        return post_and_reduce(run, call);
    return MPIDO_Shm_try_mapped(run, call, post_and_reduce);
}

const MPIDO_Protocol MPIDO_shm_flat = {
    .name = "shm_flat",
    .summary = "one hop: each rank reads every vector that it needs; for few ranks or few bytes",
    .collectives = MPIDO_FOR(BARRIER) | MPIDO_FOR(REDUCE) | MPIDO_FOR(ALLREDUCE) | MPIDO_FOR_SCANS,
    .needs = MPIDO_SHM_NEEDS | MPIDO_SMALL_ELEMENTS,
    .reproducible = MPIDO_FOR(REDUCE) | MPIDO_FOR(ALLREDUCE),
    .on_intercommunicators = MPIDO_FOR(ALLREDUCE),
    .defaults = {.segment = MPIDO_LONGEST_PIECE},
    MPIDO_IN_SHARED_MEMORY,
    .step = step_flat,
};
