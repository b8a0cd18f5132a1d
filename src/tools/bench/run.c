#include "run.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A persistent call needs a request for each root, so a large job visits only some of them. */
enum { MOST_ROOTS = 8 };

typedef struct BenchSlot {
    BenchCall call;
    int rank;     /* in the call's communicator */
    char *input;  /* NULL if this rank sends nothing */
    char *output; /* NULL if it receives nothing */
} Slot;

static bool has(const BenchRun *run, unsigned traits)
{
    return run->what.collective->traits & traits;
}

static bool is_scan(BenchFlow flow)
{
    return flow == BENCH_PREFIX || flow == BENCH_EXCLUSIVE_PREFIX;
}

static int count_turns(BenchFlow flow, int ranks)
{
    if (flow == BENCH_FROM_ROOT || flow == BENCH_TO_ROOT)
        return ranks < MOST_ROOTS ? ranks : MOST_ROOTS;
    return is_scan(flow) ? 2 : 1;
}

static size_t count_blocks(const BenchRun *run, BenchBlocks blocks)
{
    return blocks == BENCH_BLOCK_PER_PEER ? run->peers : blocks == BENCH_ONE_BLOCK;
}

static size_t block_span(const BenchRun *run)
{
    return run->shared.count * run->data.type->extent;
}

/* Room for either side of one call, since a call in place has both in one buffer. */
static size_t slot_span(const BenchRun *run)
{
    size_t sent = count_blocks(run, run->what.collective->send);
    size_t received = count_blocks(run, run->what.collective->recv);

    return (sent > received ? sent : received) * block_span(run);
}

/* On a ring, neighbor 0 is the rank before and neighbor 1 the rank after. */
static int neighbor(const BenchTeam *team, int which)
{
    return (team->rank + (which ? 1 : team->size - 1)) % team->size;
}

/* Setting up */

static const char *obstacle(const BenchRun *run)
{
    size_t count = run->what.bytes / run->data.type->size;
    size_t last_offset = count * (run->peers - 1);

    if (run->what.form == BENCH_PERSISTENT && !BENCH_HAVE_PERSISTENT)
        return "this MPI library has no persistent collectives";
    if (has(run, BENCH_FLOOR) && (!run->team->flags || run->team->size < 2))
        return "a floor needs two or more ranks, all on one node";
    if (count > INT_MAX || (has(run, BENCH_OFFSETS) && last_offset > INT_MAX) ||
        (has(run, BENCH_BYTE_OFFSETS) && last_offset * run->data.type->extent > INT_MAX))
        return "a count or displacement would not fit an int";
    return NULL;
}

static void create_type_and_op(BenchRun *run)
{
    const BenchType *type = run->data.type;
    const BenchOp *op = run->data.op;
    BenchCall *call = &run->shared;

    call->type = op ? type->reduced : type->moved;
    if (type->extent > type->size) {
        MPI_Type_create_resized(type->moved, 0, (MPI_Aint)type->extent, &call->type);
        MPI_Type_commit(&call->type);
    }
    call->op = op ? op->handle : MPI_OP_NULL;
    if (op && (op->handle == MPI_OP_NULL || type->extent > type->size))
        MPI_Op_create(type->add, true, &call->op);
}

static bool create_arrays(BenchRun *run)
{
    BenchCall *call = &run->shared;
    int *counts = calloc(run->peers, sizeof(int));
    int *offsets = calloc(run->peers, sizeof(int));
    int *byte_offsets = calloc(run->peers, sizeof(int));
    MPI_Aint *wide_byte_offsets = calloc(run->peers, sizeof(MPI_Aint));
    MPI_Datatype *types = calloc(run->peers, sizeof(MPI_Datatype));

    call->counts = counts;
    call->offsets = offsets;
    call->byte_offsets = byte_offsets;
    call->wide_byte_offsets = wide_byte_offsets;
    call->types = types;
    if (!counts || !offsets || !byte_offsets || !wide_byte_offsets || !types)
        return false;

    for (int peer = 0; peer < run->peers; peer++) {
        counts[peer] = call->count;
        offsets[peer] = (int)((size_t)peer * call->count);
        wide_byte_offsets[peer] = (MPI_Aint)(peer * block_span(run));
        byte_offsets[peer] = (int)wide_byte_offsets[peer];
        types[peer] = call->type;
    }
    return true;
}

static void derive_communicator(BenchRun *run)
{
    const BenchTeam *team = run->team;
    BenchFlow flow = run->what.collective->flow;

    if (is_scan(flow)) {
        MPI_Comm_split(team->comm, 0, team->size - team->rank, &run->derived);
    } else if (flow == BENCH_AMONG_NEIGHBORS) {
        /* Mirrored, so that what a rank sends as block i arrives as block i. */
        int sources[] = {neighbor(team, 0), neighbor(team, 1)};
        int destinations[] = {sources[1], sources[0]}, weights[] = {1, 1};
        MPI_Dist_graph_create_adjacent(team->comm, run->peers, sources, weights, run->peers,
                                       destinations, weights, MPI_INFO_NULL, false, &run->derived);
        run->shared.comm = run->derived;
    }
}

static Slot make_slot(const BenchRun *run, int turn, char *send, char *recv)
{
    const BenchCollective *collective = run->what.collective;
    BenchFlow flow = collective->flow;
    Slot slot = {.call = run->shared, .input = send, .output = recv};

    slot.call.send = send;
    slot.call.recv = recv;
    slot.call.root = (int)((int64_t)turn * run->team->size / run->turns);
    if (is_scan(flow) && turn == 1)
        slot.call.comm = run->derived;
    MPI_Comm_rank(slot.call.comm, &slot.rank);

    bool is_root = slot.rank == slot.call.root;
    bool in_place = run->what.in_place;
    if (has(run, BENCH_ONE_BUFFER)) {
        slot.input = recv;
    } else if (in_place && flow == BENCH_FROM_ROOT && is_root) {
        slot.call.recv = MPI_IN_PLACE;
        slot.output = NULL;
    } else if (in_place && flow != BENCH_FROM_ROOT && (flow != BENCH_TO_ROOT || is_root)) {
        bool gathers = collective->send == BENCH_ONE_BLOCK && collective->recv != BENCH_ONE_BLOCK;
        slot.call.send = MPI_IN_PLACE;
        slot.input = recv + (gathers ? slot.rank * block_span(run) : 0);
    }

    if (flow == BENCH_FROM_ROOT && !is_root)
        slot.input = NULL;
    if ((flow == BENCH_TO_ROOT && !is_root) || (flow == BENCH_EXCLUSIVE_PREFIX && slot.rank == 0))
        slot.output = NULL;
    return slot;
}

static void create_slots(BenchRun *run, const BenchBuffers *buffers)
{
    /* Calls that take turns share their buffers, as the calls in a program's loop do. */
    size_t stride = run->what.outstanding > 1 ? slot_span(run) : 0;

    for (int i = 0; i < run->slot_count; i++) {
        Slot *slot = &run->slots[i];
        *slot =
            make_slot(run, i % run->turns, buffers->send + i * stride, buffers->recv + i * stride);
        if (run->what.form == BENCH_PERSISTENT)
            run->what.collective->issue(&slot->call, BENCH_PERSISTENT, &run->requests[i]);
    }
}

const char *bench_run_open(BenchRun *run, const BenchCase *what, BenchTeam *team,
                           BenchBuffers *buffers)
{
    BenchFlow flow = what->collective->flow;
    const BenchType *type = what->type ? what->type : bench_types;
    int neighbors = team->size > 2 ? 2 : 1;

    *run = (BenchRun){
        .what = *what,
        .team = team,
        .data = {.type = type, .op = what->op, .blank = 0x80 + team->rank % 0x7f},
        .turns = count_turns(flow, team->size),
        .peers = flow == BENCH_AMONG_NEIGHBORS ? neighbors : team->size,
        .shared = {.count = (int)(what->bytes / type->size), .comm = team->comm, .team = team},
        .derived = MPI_COMM_NULL,
    };
    const char *reason = obstacle(run);
    if (reason)
        return reason;

    int slot_count = what->outstanding > 1 ? what->outstanding : run->turns;
    run->slots = calloc(slot_count, sizeof(Slot));
    run->requests = calloc(slot_count, sizeof(MPI_Request));
    create_type_and_op(run);
    bool allocated = create_arrays(run) && run->slots && run->requests &&
                     slot_span(run) < (size_t)PTRDIFF_MAX / what->outstanding;
    if (bench_team_any(team, !allocated) || !allocated ||
        !bench_buffers_reserve(buffers, team, what->memory, slot_span(run) * what->outstanding)) {
        bench_run_close(run);
        return "out of memory";
    }
    run->slot_count = slot_count;
    run->shared.peer_stride = buffers->peer_stride;
    derive_communicator(run);
    create_slots(run, buffers);
    return NULL;
}

void bench_run_close(BenchRun *run)
{
    BenchCall *call = &run->shared;

    for (int i = 0; run->what.form == BENCH_PERSISTENT && i < run->slot_count; i++)
        MPI_Request_free(&run->requests[i]);
    if (run->derived != MPI_COMM_NULL)
        MPI_Comm_free(&run->derived);
    if (run->data.op && call->op != run->data.op->handle)
        MPI_Op_free(&call->op);
    if (run->data.type->extent > run->data.type->size)
        MPI_Type_free(&call->type);
    free((void *)call->counts);
    free((void *)call->offsets);
    free((void *)call->byte_offsets);
    free((void *)call->wide_byte_offsets);
    free((void *)call->types);
    free(run->requests);
    free(run->slots);
}

/* Calling */

void bench_run_rewrite(BenchRun *run)
{
    size_t count = count_blocks(run, run->what.collective->send) * run->shared.count;

    run->data.salt += run->what.outstanding;
    BenchData data = run->data;
    for (int i = 0; i < run->what.outstanding; i++, data.salt++) {
        const Slot *slot = &run->slots[run->turn + i];
        if (slot->input)
            bench_data_fill(&data, slot->input, count, slot->rank);
    }
}

void bench_run_start(BenchRun *run)
{
    for (int i = run->turn; i < run->turn + run->what.outstanding; i++) {
        if (run->what.form == BENCH_PERSISTENT)
            MPI_Start(&run->requests[i]);
        else
            run->what.collective->issue(&run->slots[i].call, run->what.form, &run->requests[i]);
    }
}

void bench_run_finish(BenchRun *run)
{
    /* Through a variable: given the constant itself, GCC takes it for an array of no elements. */
    MPI_Status *volatile no_statuses = MPI_STATUSES_IGNORE;

    if (run->what.outstanding > 1) {
        MPI_Waitall(run->what.outstanding, run->requests, no_statuses);
        return;
    }
    if (run->what.form != BENCH_BLOCKING)
        MPI_Wait(&run->requests[run->turn], MPI_STATUS_IGNORE);
    if (++run->turn == run->turns)
        run->turn = 0;
}

/* Checking */

static Slot *last_step(const BenchRun *run)
{
    return run->slots + (run->what.outstanding > 1 ? 0 : (run->turn + run->turns - 1) % run->turns);
}

/* Whose input a block of the output holds. */
static BenchSource source_of(const BenchRun *run, const Slot *slot, int block)
{
    const BenchCollective *collective = run->what.collective;
    BenchSource from = {block, block, 0};

    if (collective->flow == BENCH_FROM_ROOT)
        from.first = from.last = slot->call.root;
    else if (collective->flow == BENCH_AMONG_NEIGHBORS)
        from.first = from.last = neighbor(run->team, block);
    else if (is_scan(collective->flow))
        from.last = slot->rank - (collective->flow == BENCH_EXCLUSIVE_PREFIX);
    else if (has(run, BENCH_REDUCES))
        from.last = run->team->size - 1;

    if (collective->send == BENCH_BLOCK_PER_PEER) {
        size_t sent_as = collective->flow == BENCH_AMONG_NEIGHBORS ? block : slot->rank;
        from.offset = sent_as * run->shared.count;
    }
    return from;
}

bool bench_run_verify(BenchRun *run)
{
    int blocks = (int)count_blocks(run, run->what.collective->recv);
    const Slot *slot = last_step(run);
    BenchData data = run->data;
    bool right = true;

    for (int i = 0; i < run->what.outstanding; i++, slot++, data.salt++)
        for (int block = 0; slot->output && block < blocks; block++)
            right &= bench_data_matches(&data, slot->output + block * block_span(run),
                                        run->shared.count, source_of(run, slot, block));
    return !bench_team_any(run->team, !right);
}

bool bench_run_check(BenchRun *run)
{
    size_t bytes = count_blocks(run, run->what.collective->recv) * block_span(run);

    /* Turns share one output, which is blanked even if this rank's turn to receive comes later. */
    for (int i = 0; i < run->slot_count; i++) {
        char *output = run->slots[i].output;
        if (output)
            memset(output, run->data.blank, bytes);
        if (output && run->what.outstanding == 1)
            break;
    }
    bench_run_rewrite(run);
    bench_team_align(run->team);
    bench_run_start(run);
    bench_run_finish(run);
    return bench_run_verify(run);
}

void bench_run_protocol(BenchRun *run, char name[BENCH_PROTOCOL_MAX])
{
    BenchCall call = last_step(run)[run->what.outstanding - 1].call;

    name[0] = '\0';
    /* A call of no bytes may never reach the layer, which would leave an earlier call's name. */
    if (has(run, BENCH_FLOOR) || (run->what.type && run->what.bytes == 0))
        return;
    if (has(run, BENCH_SPECIAL)) {
        call.protocol = name;
        run->what.collective->issue(&call, BENCH_BLOCKING, NULL);
    } else {
        bench_protocol_read(call.comm, name);
    }
}
