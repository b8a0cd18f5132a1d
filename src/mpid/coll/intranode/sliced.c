/* shm_sliced: a reduce-scatter followed by an allgather or a gather, as in Rabenseifner's
 * algorithm, but each in one hop through shared memory. Every rank reduces one partition (slice) of
 * the vector, so it handles about 2n bytes of n however many ranks there are.
 *
 * Partitions go a piece at a time, and three stages overlap. In round r, a rank:
 *
 *   1. posts piece r + 1 of its input, with a stripe for each peer from that peer's partition;
 *   2. reduces piece r of its own partition, from its stripe of every peer's post, and posts the
 *      result if another rank needs it;
 *   3. copies piece r - 1 of the peers' results to its output, if it gets the whole vector.
 *
 * In a reduce_scatter the partitions are the blocks, and there is no step 3. A long call first
 * tries zero copy, by MPIDO_Shm_try_mapped. */
#include "coll/intranode/payload.h"

enum { REDUCING, COPYING }; /* the phases of a round: steps 2 and 3 */

static bool scatters(const MPIDO_Call *call)
{
    return MPIDO_Collective_in(call->collective, MPIDO_FOR_REDUCE_SCATTERS);
}

static bool wants_results(const MPIDO_Call *call)
{
    return call->collective == MPIDO_ALLREDUCE ||
           (call->collective == MPIDO_REDUCE && call->rank == call->root);
}

/* Posts must be numbered in the order in which they are read: inputs 0, inputs 1, result 0, inputs
 * 2, result 1, and so on. */
static int64_t inputs_post(const MPIDO_Shm_run *run, int64_t round)
{
    return run->at.first_post + (scatters(run->call) ? round : 2 * round);
}

static int64_t result_post(const MPIDO_Shm_run *run, int64_t round)
{
    return inputs_post(run, round + 1) + 1;
}

/* A multiple of eight elements, which is whole cache lines for doubles and 64-bit integers. */
static int64_t partition_bytes(const MPIDO_Call *call)
{
    if (scatters(call))
        return call->span;
    return MPIDO_Round_up(MPIDO_Divide_up(call->span, call->size), 8 * call->unit);
}

MPIDO_Data MPIDO_Shm_partition(const MPIDO_Call *call, MPIDO_Data vector, int rank)
{
    MPIDO_ASSERT(rank >= 0 && rank < call->size);
    const int64_t bytes = partition_bytes(call);
    return MPIDO_Data_slice(vector, rank * bytes, bytes);
}

static MPIDO_Data input_piece(const MPIDO_Shm_run *run, int rank, int64_t round)
{
    const MPIDO_Call *call = run->call;
    return MPIDO_Shm_piece(run,
                           scatters(call) ? MPIDO_Block(&call->send, rank)
                                          : MPIDO_Shm_partition(call, call->send.data, rank),
                           round);
}

static MPIDO_Data result_piece(const MPIDO_Shm_run *run, int rank, int64_t round)
{
    const MPIDO_Call *call = run->call;
    return MPIDO_Shm_piece(
        run, scatters(call) ? call->recv.data : MPIDO_Shm_partition(call, call->recv.data, rank),
        round);
}

static int64_t stripe_stride(const MPIDO_Shm_run *run)
{
    return MPIDO_Round_up(run->at.piece, 16);
}

static bool post_inputs(MPIDO_Shm_run *run, int64_t round)
{
    MPIDO_Channel *channel = run->channel;
    const int64_t stride = stripe_stride(run), bytes = stride * (channel->size - 1);
    char *stripes = MPIDO_Channel_reserve(channel, inputs_post(run, round), bytes);
    if (!stripes)
        return false;
    for (int nth = 0; nth < channel->size - 1; nth++) {
        const int peer = MPIDO_Channel_nth_peer(channel, nth);
        MPIDO_Shm_stage(run, stripes + stride * MPIDO_Channel_stripe(channel->rank, peer),
                        input_piece(run, peer, round));
    }
    MPIDO_Channel_post(channel, inputs_post(run, round), MPIDO_EVERYONE, bytes, stride);
    return true;
}

static bool reduce_inputs(MPIDO_Shm_run *run, const MPIDO_Call *call, int64_t round)
{
    MPIDO_Channel *channel = run->channel;
    const MPIDO_Data own = input_piece(run, call->rank, round);
    const MPIDO_Data output = result_piece(run, call->rank, round);
    const bool posts_result = call->collective == MPIDO_ALLREDUCE ||
                              (call->collective == MPIDO_REDUCE && call->rank != call->root);
    char *payload =
        posts_result ? MPIDO_Channel_reserve(channel, result_post(run, round), own.bytes) : NULL;
    const int64_t stride = stripe_stride(run);
    if ((posts_result && !payload) || !MPIDO_Shm_collect(run, call->size, inputs_post(run, round),
                                                         stride * (call->size - 1), stride))
        return false;
    char *in_place = payload ? MPIDO_Channel_reply_in_place(channel, result_post(run, round),
                                                            inputs_post(run, round))
                             : NULL;
    MPIDO_Shm_reduce(run, &(MPIDO_Shm_reduce_args){channel->operands, call->size, call->rank, own,
                                                   output, in_place ? in_place : payload});
    MPIDO_Channel_ack(channel, inputs_post(run, round));
    if (payload)
        MPIDO_Channel_post(channel, result_post(run, round),
                           wants_results(call) ? MPIDO_EVERYONE : call->root,
                           MPIDO_Shm_length_to_post(run, own.bytes), 0);
    return true;
}

static bool copy_results(MPIDO_Shm_run *run, int64_t round)
{
    for (; run->at.peers_done < run->channel->size - 1; run->at.peers_done++) {
        const int peer = MPIDO_Channel_nth_peer(run->channel, run->at.peers_done);
        const MPIDO_Data piece = result_piece(run, peer, round);
        const char *payload = MPIDO_Shm_expect(run, peer, result_post(run, round), piece.bytes);
        if (!payload)
            return false;
        MPIDO_Shm_deliver(run, piece, payload);
    }
    run->at.peers_done = 0;
    MPIDO_Channel_ack(run->channel, result_post(run, round));
    return true;
}

bool MPIDO_Shm_sliced_step(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    MPIDO_Shm_cursor *at = &run->at;
    if (at->rounds == 0) {
        MPIDO_Shm_cut(run, partition_bytes(call), MPIDO_Channel_stripe_bytes(run->channel),
                      call->unit);
        at->non_temporal_output = MPIDO_Shm_output_overflows(call, call->recv.data.bytes);
    }
    for (; at->round <= at->rounds; at->round++) {
        while (at->posted < MPIDO_Min(at->rounds, at->round + 2) && post_inputs(run, at->posted))
            at->posted++;
        /* In place, a result overwrites inputs, which must have been posted by then. */
        if (at->phase == REDUCING && at->round < at->rounds &&
            (at->posted <= at->round || !reduce_inputs(run, call, at->round)))
            return false;
        at->phase = COPYING;
        if (at->round > 0 && wants_results(call) && !copy_results(run, at->round - 1))
            return false;
        at->phase = REDUCING;
    }
    return true;
}

static bool step_sliced(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    return MPIDO_Shm_try_mapped(run, call, MPIDO_Shm_sliced_step);
}

const MPIDO_Protocol MPIDO_shm_sliced = {
    .name = "shm_sliced",
    .summary = "a pipeline in which every rank reduces its own slice; for long vectors",
    .collectives = MPIDO_FOR(REDUCE) | MPIDO_FOR(ALLREDUCE) | MPIDO_FOR_REDUCE_SCATTERS,
    .needs = MPIDO_SHM_NEEDS | MPIDO_SMALL_ELEMENTS,
    .reproducible = MPIDO_FOR(REDUCE) | MPIDO_FOR(ALLREDUCE) | MPIDO_FOR_REDUCE_SCATTERS,
    .defaults = {.segment = MPIDO_LONGEST_PIECE},
    MPIDO_IN_SHARED_MEMORY,
    .step = step_sliced,
};
