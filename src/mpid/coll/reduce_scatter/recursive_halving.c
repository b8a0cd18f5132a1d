/* Recursive halving: in each round, pairs of ranks split the blocks that they still answer for.
 * Takes log2(p) steps, and two more if there are guests; a rank sends no more than its input. */
#include "coll/parts/butterfly.h"
#include "coll/protocol.h"

static void build(MPIDO_Sched *sched, const MPIDO_Call *call)
{
    const MPIDO_Exchange exchange = MPIDO_Exchange_from(0, call->rank, call->size, 2);
    const MPIDO_Row row = MPIDO_Row_of_blocks(&call->send, call->size);
    const MPIDO_Value input = MPIDO_Row_packed(sched, &row, MPIDO_Row_all(&row), MPIDO_AT_START);
    const MPIDO_Data work =
        MPIDO_Sched_scratch(sched, exchange.role == MPIDO_GUEST ? 0 : input.data.bytes);
    const MPIDO_Task reduced = MPIDO_Recursive_halving(sched, &exchange, &row, work, input);
    if (exchange.role == MPIDO_GUEST) {
        MPIDO_Sched_recv(sched, exchange.partner, call->recv.data, reduced);
        return;
    }
    const int64_t offset = MPIDO_Row_bytes(&row, (MPIDO_Run){0, call->rank});
    const int64_t own_bytes = MPIDO_Row_block(&row, call->rank).bytes;
    if (exchange.role == MPIDO_HOST) {
        const int64_t guest_bytes = MPIDO_Row_block(&row, exchange.partner).bytes;
        MPIDO_Sched_send(sched, exchange.partner,
                         MPIDO_Data_slice(work, offset + own_bytes, guest_bytes), reduced);
    }
    MPIDO_Sched_copy(sched, call->recv.data, MPIDO_Data_slice(work, offset, own_bytes), reduced);
}

static MPIDO_Cost cost(const MPIDO_Call *call)
{
    const MPIDO_Exchange exchange = MPIDO_Exchange_from(0, call->rank, call->size, 2);
    const MPIDO_Row row = MPIDO_Row_of_blocks(&call->send, call->size);
    return (MPIDO_Cost){.steps = MPIDO_Butterfly_steps(call->size) + (exchange.pairs > 0),
                        .bytes = MPIDO_Row_bytes(&row, MPIDO_Row_all(&row))};
}

const MPIDO_Protocol MPIDO_reduce_scatter_recursive_halving = {
    .name = "recursive_halving",
    .summary = "fewest steps; for short blocks",
    .collectives = MPIDO_FOR_REDUCE_SCATTERS,
    .needs = MPIDO_COMMUTATIVE,
    .cut = MPIDO_CUT_ALL_BLOCKS,
    .defaults = {.window = 2, .segment = 512 * MPIDO_KIB},
    .build = build,
    .cost = cost,
};
