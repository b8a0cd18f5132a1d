#include "glue/preload/arguments.h"

typedef struct {
    MPIDO_Collective collective;
    bool large;
    MPIDO_Arguments *is;
    MPIDO_Array_copies *copies;
    int rank, size; /* in the local group */
} Call;

/* One side of a v or w call. It points into the arguments, so that arrays can be replaced. */
typedef struct {
    const void *buffer;
    const void **counts, **displacements;
    const MPIDO_Handle *type;
    const void *const *types; /* a call has either this or `type` */
} Side;

/* For each collective, a bit for each field of MPIDO_Arguments that its signature has. */
#define BIT(name) (UINT64_C(1) << offsetof(MPIDO_Arguments, name) / sizeof(int))
#define OR_BIT(KIND, name) | BIT(name)
#define FIELDS_OF(UPPER, lower, Name, SIGNATURE) 0 SIGNATURE(OR_BIT),
static const uint64_t FIELDS[MPIDO_COLLECTIVES] = {MPIDO_EACH_COLLECTIVE(FIELDS_OF)};

static bool has(const Call *call, uint64_t field)
{
    return FIELDS[call->collective] & field;
}

/* Libraries differ in what they accept for a count of 0. If one rank passed such a call on and its
 * library accepted it, that rank would wait there for ranks that are in the layer. So the layer
 * accepts them all. A null buffer is MPI_BOTTOM, which needs a type or a displacement that holds
 * an address. */
static bool is_block(const void *buffer, bool displaced, int64_t count, MPIDO_Handle type)
{
    if (count == 0)
        return true;
    if (count < 0 || buffer == MPI_IN_PLACE || MPIDO_preload_rejects_type(type))
        return false;
    const MPIDO_Type *at_bottom = buffer || displaced ? NULL : MPIDO_preload_type(type);
    return !at_bottom || at_bottom->true_lb || !at_bottom->size;
}

static bool is_data(const void *buffer, int64_t count, MPIDO_Handle type)
{
    return is_block(buffer, false, count, type);
}

static bool has_valid_root(const Call *call)
{
    return call->is->root >= 0 && call->is->root < call->size;
}

/* Passing one buffer for both sides is erroneous, but only some libraries reject it. */
static bool is_rejected_alias(const Call *call)
{
    return call->is->send == call->is->recv && call->is->send && MPIDO_preload.rejects_aliases;
}

/* False if there is no such array, or no memory. */
static bool widen(const Call *call, const void **array, int length)
{
    if (!*array || call->large)
        return *array;
    MPIDO_Array_copies *copies = call->copies;
    int64_t *copy = MPIDO_Pool_take(length * (int64_t)sizeof *copy);
    if (!copy) {
        copies->status = MPIDO_NO_MEMORY;
        return false;
    }
    for (int i = 0; i < length; i++)
        copy[i] = ((const int *)*array)[i];
    MPIDO_ASSERT(copies->count < MPIDO_LENGTH(copies->arrays));
    *array = copies->arrays[copies->count++] = copy;
    return true;
}

static bool are_blocks(const Call *call, Side side, int blocks)
{
    if (blocks == 0)
        return true;
    const bool typed = has(call, BIT(send_types));
    const bool has_addresses = call->collective == MPIDO_NEIGHBOR_ALLTOALLW;
    if (!widen(call, side.counts, blocks) || (typed && !*side.types) ||
        !(has_addresses ? *side.displacements != NULL : widen(call, side.displacements, blocks)))
        return false;
    const int64_t *counts = *side.counts, *displacements = *side.displacements;
    bool type_is_checked = false;
    for (int i = 0; i < blocks; i++) {
        if (counts[i] == 0 || (counts[i] > 0 && type_is_checked))
            continue;
        if (!is_block(side.buffer, displacements[i] != 0, counts[i],
                      typed ? MPIDO_host.type_at(*side.types, i) : *side.type))
            return false;
        type_is_checked = !typed;
    }
    return true;
}

/* A side with no blocks, as on a rank without neighbors, needs no buffer. */
static bool is_send_side(const Call *call, int blocks)
{
    MPIDO_Arguments *is = call->is;
    if (!has(call, BIT(send_counts)))
        return blocks == 0 || is_data(is->send, is->send_count, is->send_type);
    const Side side = {is->send, &is->send_counts, &is->send_displacements, &is->send_type,
                       &is->send_types};
    return are_blocks(call, side, blocks);
}

static bool is_recv_side(const Call *call, int blocks)
{
    MPIDO_Arguments *is = call->is;
    if (!has(call, BIT(recv_counts)))
        return blocks == 0 || is_data(is->recv, is->recv_count, is->recv_type);
    const Side side = {is->recv, &is->recv_counts, &is->recv_displacements, &is->recv_type,
                       &is->recv_types};
    return are_blocks(call, side, blocks);
}

/* `outputs` is 0 on a rank that gets no result. */
static bool is_reduction(const Call *call, int64_t inputs, int64_t outputs)
{
    const MPIDO_Arguments *is = call->is;
    return is_data(is->send == MPI_IN_PLACE ? is->recv : is->send, inputs, is->type) &&
           is_data(is->recv, outputs, is->type) && !(outputs > 0 && is_rejected_alias(call)) &&
           !MPIDO_preload_rejects_op(is->type, is->op);
}

static bool is_reduce_scatter(const Call *call)
{
    if (!widen(call, &call->is->recv_counts, call->size))
        return false;
    const int64_t *counts = call->is->recv_counts;
    int64_t total = 0;
    for (int rank = 0; rank < call->size; rank++) {
        if (counts[rank] < 0)
            return false;
        total += counts[rank];
    }
    return is_reduction(call, total, counts[call->rank]);
}

static bool is_valid(const Call *call, const MPIDO_Neighbors *neighbors)
{
    const MPIDO_Arguments *is = call->is;
    const bool at_root = has(call, BIT(root)) && call->rank == is->root;
    switch (call->collective) {
    case MPIDO_BARRIER:
        return true;
    case MPIDO_BCAST:
        return has_valid_root(call) && is_data(is->buffer, is->count, is->type);
    case MPIDO_REDUCE:
        return has_valid_root(call) && (is->send != MPI_IN_PLACE || at_root || is->count == 0) &&
               is_reduction(call, is->count, at_root ? is->count : 0);
    case MPIDO_ALLREDUCE:
    case MPIDO_REDUCE_SCATTER_BLOCK:
    case MPIDO_SCAN:
        return is_reduction(call, is->count, is->count);
    case MPIDO_EXSCAN:
        return is_reduction(call, is->count, call->rank == 0 ? 0 : is->count);
    case MPIDO_REDUCE_SCATTER:
        return is_reduce_scatter(call);
    case MPIDO_GATHER:
    case MPIDO_GATHERV:
        return has_valid_root(call) &&
               (is->send == MPI_IN_PLACE ? at_root : is_send_side(call, 1)) &&
               (!at_root || is_recv_side(call, call->size));
    case MPIDO_SCATTER:
    case MPIDO_SCATTERV:
        return has_valid_root(call) &&
               (is->recv == MPI_IN_PLACE ? at_root : is_recv_side(call, 1)) &&
               (!at_root || is_send_side(call, call->size));
    case MPIDO_ALLTOALL:
        if (is->send_count > 0 && is->send_count == is->recv_count &&
            is->send_type == is->recv_type && is_rejected_alias(call))
            return false;
        /* fall through */
    case MPIDO_ALLTOALLV:
    case MPIDO_ALLTOALLW:
    case MPIDO_ALLGATHER:
    case MPIDO_ALLGATHERV:
        return (is->send == MPI_IN_PLACE || is_send_side(call, call->size)) &&
               is_recv_side(call, call->size);
    default:
        return is_send_side(call, neighbors->out) && is_recv_side(call, neighbors->in);
    }
}

/* `peers` is the size of the remote group. */
static bool is_valid_rooted_between_groups(const Call *call, int peers)
{
    const MPIDO_Arguments *is = call->is;
    const bool at_root = is->root == MPI_ROOT;
    if (!at_root && (is->root < 0 || is->root >= peers))
        return is->root == MPI_PROC_NULL;
    if (call->collective == MPIDO_BCAST)
        return is_data(is->buffer, is->count, is->type);
    if (call->collective == MPIDO_REDUCE)
        return is_data(at_root ? is->recv : is->send, is->count, is->type) &&
               !MPIDO_preload_rejects_op(is->type, is->op);
    const int blocks = at_root ? peers : 1;
    return at_root == MPIDO_Collective_in(call->collective, MPIDO_FOR_SCATTERS)
               ? is_send_side(call, blocks)
               : is_recv_side(call, blocks);
}

static bool is_valid_between_groups(const Call *call, int peers)
{
    if (has(call, BIT(root)))
        return is_valid_rooted_between_groups(call, peers);
    if (call->collective == MPIDO_BARRIER)
        return true;
    if (call->is->send == MPI_IN_PLACE)
        return false;
    return has(call, BIT(op)) ? is_valid(call, &(MPIDO_Neighbors){0})
                              : is_send_side(call, peers) && is_recv_side(call, peers);
}

void MPIDO_Arguments_clean_handles(MPIDO_Gate *gate)
{
    MPIDO_Arguments *is = &gate->arguments;
    const uint64_t fields = FIELDS[gate->collective];
    if (fields & BIT(type))
        is->type = (MPIDO_Handle)(MPI_Datatype)is->type;
    if (fields & BIT(send_type))
        is->send_type = (MPIDO_Handle)(MPI_Datatype)is->send_type;
    if (fields & BIT(recv_type))
        is->recv_type = (MPIDO_Handle)(MPI_Datatype)is->recv_type;
    if (fields & BIT(op))
        is->op = (MPIDO_Handle)(MPI_Op)is->op;
}

bool MPIDO_Arguments_accept(MPIDO_Gate *gate, const MPIDO_Comm *comm, MPIDO_Array_copies *copies)
{
    MPIDO_Arguments *is = &gate->arguments;
    const MPIDO_Team *team = &comm->scope.team;
    const MPIDO_Ranks local = team->inter ? team->inter->local : (MPIDO_Ranks){0, team->size};
    const Call call = {gate->collective,         gate->large, is, copies,
                       team->rank - local.first, local.size};
    return team->inter ? is_valid_between_groups(&call, team->inter->remote.size)
                       : is_valid(&call, &comm->neighbors);
}
