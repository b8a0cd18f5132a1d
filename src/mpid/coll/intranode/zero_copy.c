/* Each rank's part of a call that goes by zero copy (step 3 in direct.c):
 *
 *   bcast             it pulls its partition from the root, unless it is the root, and pushes that
 *                     to all the other ranks;
 *   gather            it pushes its block to the root;
 *   alltoall in place it swaps half of its block for each peer with that peer's;
 *   reduce, allreduce it pulls its partition of every input, reduces that, and pushes the result to
 *                     the root or to all;
 *   reduce_scatter    it pulls its block of every input, and reduces that;
 *   scan, exscan      it goes through its partition of the inputs in rank order, and pushes each
 *                     rank its prefix.
 *
 * A buffer that is mapped is read and written where it lies. Operands are combined in the order of
 * sliced.c and chain.c, so the bits do not depend on where the buffers are. */
#include "coll/intranode/zero_copy.h"

#include "transport/shm/single_copy.h"
#include "util/pool.h"

/* A kernel starts to prefetch anew with each piece, so those of mapped buffers are long: together
 * they take as much of the cache as two staged ones. */
enum { ALL_MAPPED_PIECES = 2 * MPIDO_LONGEST_PIECE, SHORTEST_MAPPED_PIECE = 8 * 1024 };

/* A swap goes through the stack. */
enum { SWAPPED_PIECE = 8 * 1024 };

static int pid_of(const MPIDO_Shm_run *run, int rank)
{
    return run->channel->peers[rank].area->pid;
}

static MPIDO_Status pull(const MPIDO_Shm_run *run, int peer, int64_t offset, void *to,
                         int64_t bytes)
{
    const uint64_t from = MPIDO_Shm_buffers_of(run, peer).send_address + (uint64_t)offset;
    return MPIDO_Single_copy_read(pid_of(run, peer), to, from, bytes);
}

static MPIDO_Status push(const MPIDO_Shm_run *run, int peer, int64_t offset, const void *from,
                         int64_t bytes)
{
    const uint64_t to = MPIDO_Shm_buffers_of(run, peer).recv_address + (uint64_t)offset;
    return MPIDO_Single_copy_write(pid_of(run, peer), to, from, bytes);
}

/* Pushes to every other rank except `skipped`. To leave none out, pass this rank. */
static MPIDO_Status push_to_all(const MPIDO_Shm_run *run, int skipped, int64_t offset,
                                const void *from, int64_t bytes)
{
    MPIDO_Status status = MPIDO_OK;
    for (int nth = 0; nth < run->channel->size - 1 && status == MPIDO_OK; nth++) {
        const int peer = MPIDO_Channel_nth_peer(run->channel, nth);
        if (peer != skipped)
            status = push(run, peer, offset, from, bytes);
    }
    return status;
}

/* A rank serves the same partition whatever the root, so from call to call it writes the same cache
 * lines. */
static MPIDO_Status work_on_bcast(const MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    const MPIDO_Data partition =
        MPIDO_Shm_partition(call, MPIDO_Data_at(NULL, call->span), call->rank);
    char *own = MPIDO_Data_address(call->recv.data) + partition.offset;
    MPIDO_Status status = MPIDO_OK;
    if (partition.bytes > 0 && call->rank != call->root)
        status = pull(run, call->root, partition.offset, own, partition.bytes);
    if (partition.bytes > 0 && status == MPIDO_OK)
        status = push_to_all(run, call->root, partition.offset, own, partition.bytes);
    return status;
}

/* A pointer into a rank's receive buffer, or NULL if that cannot be mapped and must be pushed to.
 */
static char *output_of(const MPIDO_Shm_run *run, int rank, int64_t offset, int64_t bytes)
{
    if (rank == run->call->rank)
        return MPIDO_Data_address(run->call->recv.data) + offset;
    return MPIDO_Single_copy_map(MPIDO_Shm_buffers_of(run, rank).recv_address + (uint64_t)offset,
                                 bytes);
}

static MPIDO_Status work_on_gather(const MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    const int64_t offset = call->rank * MPIDO_Shm_buffers_of(run, call->root).recv_stride;
    const MPIDO_Data block = call->send.data;
    if (block.bytes == call->span && MPIDO_Shm_output_overflows(call, call->span * call->size)) {
        char *output = output_of(run, call->root, offset, block.bytes);
        if (output && output != MPIDO_Data_address(block)) {
            MPIDO_Cache_bypass(output, MPIDO_Data_address(block), block.bytes);
            return MPIDO_OK;
        }
    }
    if (call->rank == call->root)
        return MPIDO_Data_copy(MPIDO_Block(&call->recv, call->rank), block);
    return push(run, call->root, offset, MPIDO_Data_address(block), call->span);
}

/* Bytes [offset, offset + bytes) of every rank's vector. */
typedef struct {
    int64_t offset, bytes;
    char *scratch; /* room for as many bytes from each rank, and for two more such pieces */
} Piece;

static const void *input_of(const MPIDO_Shm_run *run, int rank, Piece piece, MPIDO_Status *status)
{
    if (rank == run->call->rank)
        return MPIDO_Data_address(MPIDO_Block(&run->call->send, 0)) + piece.offset;
    const uint64_t input = MPIDO_Shm_buffers_of(run, rank).send_address + (uint64_t)piece.offset;
    const char *mapped = MPIDO_Single_copy_map(input, piece.bytes);
    if (mapped)
        return mapped;
    char *copy = piece.scratch + rank * piece.bytes;
    MPIDO_Status_merge(status, pull(run, rank, piece.offset, copy, piece.bytes));
    return copy;
}

static MPIDO_Status reduce_inputs(const MPIDO_Shm_run *run, Piece piece, char *result)
{
    const MPIDO_Call *call = run->call;
    const void **operands = run->channel->operands;
    MPIDO_Status status = MPIDO_OK;
    for (int rank = 0; rank < call->size && status == MPIDO_OK; rank++)
        operands[rank] = input_of(run, rank, piece, &status);
    return status != MPIDO_OK
               ? status
               : MPIDO_Reduce_packed(&call->reduction, result, operands, call->size, piece.bytes);
}

static MPIDO_Status reduce_piece(const MPIDO_Shm_run *run, const MPIDO_Call *call, Piece piece)
{
    const bool to_all = call->collective == MPIDO_ALLREDUCE;
    char *output = output_of(run, to_all ? call->rank : call->root, piece.offset, piece.bytes);
    char *result = output ? output : piece.scratch + call->rank * piece.bytes;
    const MPIDO_Status status = reduce_inputs(run, piece, result);
    if (status != MPIDO_OK)
        return status;
    if (to_all)
        return push_to_all(run, call->rank, piece.offset, result, piece.bytes);
    return output ? MPIDO_OK : push(run, call->root, piece.offset, result, piece.bytes);
}

/* A rank's input is read before its output is written, since in place they are the same. */
static MPIDO_Status scan_piece(const MPIDO_Shm_run *run, const MPIDO_Call *call, Piece piece)
{
    const bool inclusive = call->collective == MPIDO_SCAN;
    const char *prefix = NULL;
    MPIDO_Status status = MPIDO_OK;
    for (int rank = 0; rank < call->size && status == MPIDO_OK; rank++) {
        char *output =
            inclusive || rank > 0 ? output_of(run, rank, piece.offset, piece.bytes) : NULL;
        char *next =
            inclusive && output ? output : piece.scratch + (call->size + rank % 2) * piece.bytes;
        if (inclusive || rank < call->size - 1) {
            const void *operands[] = {prefix, input_of(run, rank, piece, &status)};
            if (status == MPIDO_OK)
                status = MPIDO_Reduce_packed(&call->reduction, next, operands + !prefix,
                                             2 - !prefix, piece.bytes);
        }
        const char *result = inclusive ? next : prefix;
        if (result && output && result != output)
            memcpy(output, result, (size_t)piece.bytes);
        else if (result && !output && status == MPIDO_OK)
            status = push(run, rank, piece.offset, result, piece.bytes);
        prefix = next;
    }
    return status;
}

static bool all_inputs_are_mappable(const MPIDO_Shm_run *run)
{
    for (int rank = 0; rank < run->channel->size; rank++)
        if (!MPIDO_Single_copy_is_mappable(MPIDO_Shm_buffers_of(run, rank).send_address))
            return false;
    return true;
}

/* The range of the vectors that this rank works on. */
static MPIDO_Data own_range(const MPIDO_Call *call)
{
    if (!MPIDO_Collective_in(call->collective, MPIDO_FOR_REDUCE_SCATTERS))
        return MPIDO_Shm_partition(call, MPIDO_Data_at(NULL, call->span), call->rank);
    const MPIDO_Data block = MPIDO_Block(&call->send, call->rank);
    return MPIDO_Data_make(NULL, NULL, block.offset - MPIDO_Block(&call->send, 0).offset,
                           block.bytes);
}

static MPIDO_Status work_on_reduction(const MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    const MPIDO_Data range = own_range(call);
    const int64_t mapped_piece = MPIDO_Max(
        MPIDO_Whole_units(ALL_MAPPED_PIECES / call->size, MPIDO_CACHE_LINE), SHORTEST_MAPPED_PIECE);
    const int64_t longest = MPIDO_Whole_units(
        all_inputs_are_mappable(run) ? mapped_piece : call->tuning.segment / call->size,
        call->unit);
    char *scratch = MPIDO_Pool_take(MPIDO_Min(longest, range.bytes) * (call->size + 2));
    MPIDO_Status status = scratch ? MPIDO_OK : MPIDO_NO_MEMORY;
    for (int64_t done = 0; done < range.bytes && status == MPIDO_OK; done += longest) {
        const Piece piece = {range.offset + done, MPIDO_Min(longest, range.bytes - done), scratch};
        if (MPIDO_Collective_in(call->collective, MPIDO_FOR_REDUCE_SCATTERS))
            status = reduce_inputs(run, piece, MPIDO_Data_address(call->recv.data) + done);
        else if (MPIDO_Collective_in(call->collective, MPIDO_FOR_SCANS))
            status = scan_piece(run, call, piece);
        else
            status = reduce_piece(run, call, piece);
    }
    MPIDO_Pool_give(scratch);
    return status;
}

/* Each pair of ranks swaps two blocks, and each of the two swaps one half. */
static MPIDO_Status swap_with(const MPIDO_Shm_run *run, const MPIDO_Call *call, int peer)
{
    const int64_t half = MPIDO_Min(MPIDO_Round_up(call->span / 2, MPIDO_CACHE_LINE), call->span);
    const int64_t end = call->rank < peer ? half : call->span;
    const int64_t theirs = call->rank * MPIDO_Shm_buffers_of(run, peer).recv_stride;
    char *own = MPIDO_Data_address(MPIDO_Block(&call->recv, peer)), held[SWAPPED_PIECE];
    MPIDO_Status status = MPIDO_OK;
    for (int64_t at = call->rank < peer ? 0 : half; at < end && status == MPIDO_OK;
         at += SWAPPED_PIECE) {
        const int64_t bytes = MPIDO_Min(SWAPPED_PIECE, end - at);
        memcpy(held, own + at, (size_t)bytes);
        status = pull(run, peer, theirs + at, own + at, bytes);
        if (status == MPIDO_OK)
            status = push(run, peer, theirs + at, held, bytes);
    }
    return status;
}

static MPIDO_Status work_on_alltoall(const MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    MPIDO_Status status = MPIDO_OK;
    for (int nth = 0; nth < call->size - 1 && status == MPIDO_OK; nth++)
        status = swap_with(run, call, MPIDO_Channel_nth_peer(run->channel, nth));
    return status;
}

MPIDO_Status MPIDO_Shm_do_own_part(const MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    switch (call->collective) {
    case MPIDO_BCAST:
        return work_on_bcast(run, call);
    case MPIDO_GATHER:
        return work_on_gather(run, call);
    case MPIDO_ALLTOALL:
        return work_on_alltoall(run, call);
    default:
        return work_on_reduction(run, call);
    }
}
