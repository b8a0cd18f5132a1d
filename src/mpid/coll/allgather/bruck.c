/* Bruck's algorithm: a rank holds a run of blocks from its own on, and in each round fetches the
 * runs of the k - 1 ranks that continue it. Takes log_k(p) steps for any p; a rank sends p - 1
 * blocks. */
#include "coll/parts/row.h"
#include "coll/pattern/exchange.h"
#include "coll/protocol.h"

static void build(MPIDO_Sched *sched, const MPIDO_Call *call)
{
    const int rank = call->rank, size = call->size, radix = call->tuning.radix;
    const MPIDO_Row row = MPIDO_Row_of_blocks(&call->recv, size);
    MPIDO_Task filled =
        MPIDO_Sched_copy(sched, MPIDO_Row_block(&row, rank), call->send.data, MPIDO_AT_START);
    for (int64_t held = 1; held < size; held *= radix) {
        const MPIDO_Task filled_before = filled;
        const int64_t reach = MPIDO_Min(held * radix, size);
        for (int64_t shift = held; shift < reach; shift += held) {
            const int count = (int)MPIDO_Min(held, size - shift);
            const int ahead = MPIDO_Wrap(rank + shift, size),
                      behind = MPIDO_Wrap(rank - shift, size);
            const MPIDO_Task arrived =
                MPIDO_Row_recv(sched, ahead, &row, (MPIDO_Run){ahead, count}, MPIDO_AT_START);
            MPIDO_Row_send(sched, behind, &row, (MPIDO_Run){rank, count}, filled_before);
            if (reach < size)
                filled = MPIDO_Sched_join(sched, filled, arrived);
        }
    }
}

static MPIDO_Cost cost(const MPIDO_Call *call)
{
    return (MPIDO_Cost){.steps = MPIDO_Rounds(call->size, call->tuning.radix),
                        .bytes = (call->size - 1) * call->span};
}

const MPIDO_Protocol MPIDO_allgather_bruck = {
    .name = "bruck",
    .summary = "fewest steps on any number of ranks; for short blocks",
    .collectives = MPIDO_FOR_ALLGATHERS,
    .cut = MPIDO_CUT_ALL_BLOCKS,
    .defaults = {.radix = 2, .window = 2, .segment = MPIDO_MIB},
    .build = build,
    .cost = cost,
};
