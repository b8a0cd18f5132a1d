/* Each node gathers its ranks' blocks at its leader, so that every two nodes swap one message. With
 * s for a source and d for a destination, both in node order, a leader's blocks lie like this:
 *
 *   gathered [s here][d]  ->  outgoing [d][s here]  ~>  incoming [node][d here][s there]
 *                                                   ->  sorted   [d here][s]  */
#include "coll/hierarchy/packing.h"

typedef struct {
    const MPIDO_Map *map;
    int here;
    int64_t block;
    char *by_rank, *by_node; /* gathered and sorted; outgoing */
    char *incoming;
} Depot;

static MPIDO_Status sort_outgoing(void *argument)
{
    const Depot *depot = argument;
    const int64_t block = depot->block, row = depot->map->ranks * block;
    char *to = depot->by_node;
    for (int64_t destination = 0; destination < row; destination += block)
        for (int source = 0; source < depot->here; source++, to += block)
            MPIDO_Copy_bytes(to, depot->by_rank + source * row + destination, block);
    return MPIDO_OK;
}

static MPIDO_Status sort_incoming(void *argument)
{
    const Depot *depot = argument;
    const MPIDO_Map *map = depot->map;
    const char *from = depot->incoming;
    for (int node = 0; node < map->nodes; node++) {
        const int64_t bytes = MPIDO_Map_ranks_on(map, node) * depot->block;
        for (int64_t destination = 0; destination < depot->here; destination++, from += bytes) {
            const int64_t index = destination * map->ranks + map->node_start[node];
            MPIDO_Copy_bytes(depot->by_rank + index * depot->block, from, bytes);
        }
    }
    return MPIDO_OK;
}

static MPIDO_Task swap_among_leaders(MPIDO_Sched *sched, const MPIDO_Call *call,
                                     MPIDO_Leaders leaders, MPIDO_Value rows)
{
    const MPIDO_Hierarchy *hierarchy = MPIDO_Hierarchy_of(call);
    const MPIDO_Data outgoing = MPIDO_Sched_scratch(sched, rows.data.bytes);
    const MPIDO_Data incoming = MPIDO_Sched_scratch(sched, rows.data.bytes);
    Depot *depot = MPIDO_Sched_alloc(sched, sizeof *depot);
    if (!depot)
        return rows.ready;
    *depot = (Depot){hierarchy->map, MPIDO_Map_ranks_on(hierarchy->map, hierarchy->node),
                     call->span,     rows.data.base,
                     outgoing.base,  incoming.base};
    const MPIDO_Packing columns = {hierarchy->map, depot->here * call->span, NULL};
    MPIDO_Step across = MPIDO_Step_by_node(sched, MPIDO_ALLTOALL, &columns, outgoing, incoming);
    across.recv = MPIDO_Step_by_node(sched, MPIDO_ALLTOALL, &columns, incoming, outgoing).send;

    const MPIDO_Task sorted = MPIDO_Sched_callback(sched, sort_outgoing, depot, rows.ready);
    const MPIDO_Task swapped = MPIDO_Leaders_run(sched, call, leaders, across, sorted);
    return MPIDO_Sched_callback(sched, sort_incoming, depot, swapped);
}

static void build(MPIDO_Sched *sched, const MPIDO_Call *call)
{
    const MPIDO_Hierarchy *hierarchy = MPIDO_Hierarchy_of(call);
    const MPIDO_Leaders leaders = MPIDO_Leaders_with(hierarchy, 0);
    const MPIDO_Packing by_rank = {hierarchy->map, call->size * call->span, NULL};
    const MPIDO_Row input = MPIDO_Row_in_node_order(sched, hierarchy->map, &call->send);
    const MPIDO_Row output = MPIDO_Row_in_node_order(sched, hierarchy->map, &call->recv);
    const MPIDO_Run all = MPIDO_Row_all(&input);

    MPIDO_Value rows = MPIDO_Value_given(MPIDO_Sched_scratch(
        sched, leaders.leads ? MPIDO_Node_bytes(&by_rank, hierarchy->node) : 0));
    rows.ready = MPIDO_Node_gather(sched, call, &by_rank, leaders.offset, rows.data,
                                   MPIDO_Row_packed(sched, &input, all, MPIDO_AT_START));
    if (leaders.leads)
        rows.ready = swap_among_leaders(sched, call, leaders, rows);
    const MPIDO_Data own = MPIDO_Row_room(sched, &output, all);
    MPIDO_Row_unpack(sched, own, &output, all,
                     MPIDO_Node_scatter(sched, call, &by_rank, leaders.offset, rows, own));
}

const MPIDO_Protocol MPIDO_alltoall_hier_leaders = {
    .name = "hier_leaders",
    .summary = "one message between every two nodes; for short blocks",
    .collectives = MPIDO_FOR(ALLTOALL),
    MPIDO_HIERARCHICAL,
    .cut = MPIDO_CUT_ALL_BLOCKS,
    .defaults = {.window = 2, .segment = 64 * MPIDO_KIB},
    .build = build,
};
