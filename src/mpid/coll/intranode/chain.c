/* shm_chain: the pipelined chain (linear pipeline), for long scans. For each piece of the vector,
 * rank r:
 *
 *   1. waits for the post of rank r - 1, which is the reduction over ranks 0 to r - 1;
 *   2. combines that with its own input, and posts the outcome for rank r + 1;
 *   3. stores as its result what it posted (scan) or what it received (exscan).
 *
 * Rank 0 receives nothing, and the last rank posts nothing. Each rank handles the vector once,
 * however many ranks there are. A long call first tries zero copy, by MPIDO_Shm_try_mapped. */
#include "coll/intranode/payload.h"

static bool pass_piece(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    MPIDO_Channel *channel = run->channel;
    const int64_t round = run->at.round, post = run->at.first_post + round;
    const MPIDO_Data own = MPIDO_Shm_piece(run, call->send.data, round);
    const MPIDO_Data result = MPIDO_Shm_piece(run, call->recv.data, round);
    const bool first = call->rank == 0, last = call->rank == call->size - 1;

    char *outgoing = last ? NULL : MPIDO_Channel_reserve(channel, post, own.bytes);
    if (!last && !outgoing)
        return false;
    const char *prefix = first ? NULL : MPIDO_Shm_expect(run, call->rank - 1, post, own.bytes);
    if (!first && !prefix)
        return false;

    const bool inclusive = call->collective == MPIDO_SCAN;
    const void *operands[2] = {prefix};
    if (first && outgoing)
        MPIDO_Shm_stage(run, outgoing, own);
    else if (!first && (outgoing || inclusive))
        MPIDO_Shm_reduce(run,
                         &(MPIDO_Shm_reduce_args){operands, 2, 1, own,
                                                  inclusive ? result : (MPIDO_Data){0}, outgoing});
    if (outgoing)
        MPIDO_Channel_post(channel, post, call->rank + 1, MPIDO_Shm_length_to_post(run, own.bytes),
                           0);
    if (first && inclusive)
        MPIDO_Shm_copy(run, result, own);
    else if (!first && !inclusive)
        MPIDO_Shm_deliver(run, result, prefix);
    MPIDO_Channel_ack(channel, post);
    return true;
}

static bool pass_pieces(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    if (run->at.rounds == 0) {
        MPIDO_Shm_cut(run, call->span, run->channel->chunk_bytes, call->unit);
        run->at.non_temporal_output = MPIDO_Shm_output_overflows(call, call->span);
    }
    while (run->at.round < run->at.rounds && pass_piece(run, call))
        run->at.round++;
    return run->at.round == run->at.rounds;
}

static bool step_chain(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    return MPIDO_Shm_try_mapped(run, call, pass_pieces);
}

const MPIDO_Protocol MPIDO_shm_chain = {
    .name = "shm_chain",
    .summary = "a pipeline from rank to rank; for long vectors",
    .collectives = MPIDO_FOR_SCANS,
    .needs = MPIDO_SHM_NEEDS | MPIDO_SMALL_ELEMENTS,
    .reproducible = MPIDO_FOR_SCANS,
    .defaults = {.segment = MPIDO_LONGEST_PIECE},
    MPIDO_IN_SHARED_MEMORY,
    .step = step_chain,
};
