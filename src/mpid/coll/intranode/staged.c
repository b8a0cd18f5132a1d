/* shm_staged: pipelined copy-in/copy-out, for every collective that only moves data. A sender's
 * post has one stripe that all its readers share or, in a scatter or an alltoall, one for each
 * reader:
 *
 *   post 0:   | length, address | piece 0 | length, address | piece 0 | ...
 *   post i:   |                 | piece i |                 | piece i | ...
 *
 *   1. A sender decides for each block whether to stage it or send it by zero copy, and cuts the
 *      staged ones into pieces.
 *   2. It posts a piece of each staged block at a time. Post 0 also has a header for each block,
 *      with its length and, for zero copy, its address.
 *   3. A receiver reads its stripe of each sender's post, and acknowledges the round. If a header
 *      has an address, it copies the whole block from the sender's buffer at once.
 *   4. A sender that used zero copy waits until post 0 is acknowledged, since until then its buffer
 *      is being read.
 *
 * The sender alone decides, so the ranks need not agree on sizes or layouts. shm_staged uses zero
 * copy only for buffers in the heap. The same steps are shm_direct for the collectives that
 * direct.c does not serve, and then long contiguous blocks go by cross-memory attach too.
 *
 * Where a sender has blocks of different lengths for different readers, both protocols take the
 * steps of stream.c instead. */
#include "coll/intranode/block.h"

#include "coll/intranode/route.h"
#include "transport/shm/shared_malloc.h"

enum { SHORT_STRIPE = 1024 };

/* The most that a header and rounding take of a stripe. */
enum { STRIPE_OVERHEAD = 2 * MPIDO_CACHE_LINE };

static const uint32_t FROM_ROOT = MPIDO_FOR(BCAST) | MPIDO_FOR_SCATTERS;
static const uint32_t STRIPE_PER_PEER = MPIDO_FOR_SCATTERS | MPIDO_FOR_ALLTOALLS;

static bool is(const MPIDO_Call *call, uint32_t collectives)
{
    return MPIDO_Collective_in(call->collective, collectives);
}

static int outgoing_stripes(const MPIDO_Call *call)
{
    const bool is_root = call->rank == call->root;
    if (call->size == 1 || (is(call, FROM_ROOT) && !is_root) ||
        (is(call, MPIDO_FOR_GATHERS) && is_root))
        return 0;
    return is(call, STRIPE_PER_PEER) ? call->size - 1 : 1;
}

static int count_sources(const MPIDO_Call *call)
{
    if (is(call, FROM_ROOT))
        return call->rank != call->root;
    return is(call, MPIDO_FOR_GATHERS) && call->rank != call->root ? 0 : call->size - 1;
}

/* The block that goes in a stripe; the inverse of MPIDO_Channel_stripe. */
static MPIDO_Data outgoing(const MPIDO_Call *call, int stripe)
{
    return MPIDO_Block(&call->send, stripe + (stripe >= call->rank));
}

/* A short piece directly follows its header, so that the two share a cache line. A long one starts
 * a cache line after the start of its stripe. */
static int64_t piece_offset(int64_t stride)
{
    return stride <= SHORT_STRIPE ? (int64_t)sizeof(MPIDO_Shm_header) : MPIDO_CACHE_LINE;
}

static int64_t stride_for(int64_t piece)
{
    const int64_t tight = piece + (int64_t)sizeof(MPIDO_Shm_header);
    return tight <= SHORT_STRIPE ? tight : piece + MPIDO_CACHE_LINE;
}

static int64_t output_bytes(const MPIDO_Call *call)
{
    if (!call->recv.table)
        return call->recv.data.bytes * (call->recv.stride ? call->size : 1);
    int64_t bytes = 0;
    for (int rank = 0; rank < call->size; rank++)
        bytes += MPIDO_Block(&call->recv, rank).bytes;
    return bytes;
}

static void plan(MPIDO_Shm_run *run, const MPIDO_Call *call, int stripes)
{
    int64_t longest = 0;
    for (int stripe = 0; stripe < stripes; stripe++) {
        const MPIDO_Data block = outgoing(call, stripe);
        if (MPIDO_Shm_goes_by_zero_copy(run, block)) {
            run->at.sends_zero_copy = true;
        } else {
            longest = MPIDO_Max(longest, block.bytes);
        }
    }
    const int64_t room =
        (stripes > 1 ? MPIDO_Channel_stripe_bytes(run->channel) : run->channel->chunk_bytes) -
        MPIDO_CACHE_LINE;
    if (call->traits & MPIDO_SEPARATE_BUFFERS) {
        MPIDO_Shm_cut(run, longest, room, 1);
    } else {
        /* In place, an incoming piece must not overwrite data that has not been posted yet. So
         * every rank cuts at the same offsets, whatever the lengths of its other blocks. */
        run->at.piece = MPIDO_Min(longest, room);
        run->at.rounds = MPIDO_Max(MPIDO_Divide_up(longest, room), 1);
    }
    run->at.posts = stripes ? run->at.rounds : 0;
    run->at.rounds = 1; /* read_piece raises it while a sender has more */
    run->at.non_temporal_output = MPIDO_Shm_output_overflows(call, output_bytes(call));
}

static bool post_piece(MPIDO_Shm_run *run, const MPIDO_Call *call, int stripes, int64_t index)
{
    const int64_t stride = stride_for(run->at.piece);
    char *stripe =
        MPIDO_Channel_reserve(run->channel, run->at.first_post + index, stride * stripes);
    if (!stripe)
        return false;
    for (int i = 0; i < stripes; i++, stripe += stride) {
        const MPIDO_Data block = outgoing(call, i);
        const bool zero_copy = run->at.sends_zero_copy && MPIDO_Shm_goes_by_zero_copy(run, block);
        if (index == 0) {
            const MPIDO_Shm_header header = {MPIDO_Shm_length_to_post(run, block.bytes),
                                             zero_copy ? MPIDO_Shm_export(run, block) : 0};
            memcpy(stripe, &header, sizeof header);
        }
        if (!zero_copy)
            MPIDO_Shm_stage(run, stripe + piece_offset(stride), MPIDO_Shm_piece(run, block, index));
    }
    MPIDO_Channel_post(run->channel, run->at.first_post + index,
                       is(call, MPIDO_FOR_GATHERS) ? call->root : MPIDO_EVERYONE, stride * stripes,
                       stride);
    return true;
}

/* Checks the length in a sender's header, and reads the block if it goes by zero copy. Returns the
 * bytes that will come in staged pieces. */
static int64_t read_header(MPIDO_Shm_run *run, int source, const char *stripe, MPIDO_Data block)
{
    MPIDO_Shm_header header;
    memcpy(&header, stripe, sizeof header);
    if (header.bytes < 0) {
        MPIDO_Status_merge(&run->status, MPIDO_PEER_FAILED);
        return 0;
    }
    if (header.bytes > block.bytes)
        MPIDO_Status_merge(&run->status, MPIDO_TRUNCATED);
    else if (header.bytes < block.bytes && run->call->collective == MPIDO_BCAST)
        MPIDO_Status_merge(&run->status, MPIDO_SIZE_MISMATCH);
    if (!header.address)
        return header.bytes;
    run->at.zero_copy_reads++;
    MPIDO_Shm_read_from_sender(run, source, header, block);
    return 0;
}

static bool read_piece(MPIDO_Shm_run *run, const MPIDO_Call *call, int source)
{
    const int64_t round = run->at.round;
    int64_t *unread = &run->channel->peers[source].unread;
    if (round > 0 && *unread == 0)
        return true;
    const MPIDO_Post post = MPIDO_Shm_peek(run, source, run->at.first_post + round);
    if (!post.payload)
        return false;
    /* A post with no stripes is the root's address exchange; see step_staged. */
    const int64_t stride = post.detail;
    if (stride == 0) {
        run->at.exchanges_addresses = true;
        run->at.peers_done = 0;
        return false;
    }
    const int stripe_index =
        is(call, STRIPE_PER_PEER) ? MPIDO_Channel_stripe(source, call->rank) : 0;
    const char *stripe = post.payload + stride * stripe_index;
    const MPIDO_Data block = MPIDO_Block(&call->recv, source);
    if (round == 0)
        *unread = read_header(run, source, stripe, block);
    const int64_t piece = stride - piece_offset(stride);
    const int64_t bytes = MPIDO_Min(piece, *unread);
    MPIDO_Shm_deliver(run, MPIDO_Data_slice(block, round * piece, bytes),
                      stripe + piece_offset(stride));
    *unread -= bytes;
    if (*unread > 0)
        run->at.rounds = round + 2;
    return true;
}

static bool read_round(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    MPIDO_Channel *channel = run->channel;
    const int sources = count_sources(call);
    for (; run->at.peers_done < sources; run->at.peers_done++)
        if (!read_piece(run, call,
                        is(call, FROM_ROOT) ? call->root
                                            : MPIDO_Channel_nth_peer(channel, run->at.peers_done)))
            return false;
    if (sources == call->size - 1)
        MPIDO_Channel_all_arrived(channel);
    run->at.peers_done = 0;
    const int64_t round = run->at.round++;
    if (run->at.round < run->at.rounds)
        MPIDO_Channel_ack(channel, run->at.first_post + round);
    else
        MPIDO_Channel_ack_all(channel); /* a sender may have longer blocks for other ranks */
    return true;
}

/* Copies a range of the block that this rank sends to itself. A sender does so after each post,
 * while the input that it has just posted is still in the cache. */
static void copy_own_block(MPIDO_Shm_run *run, const MPIDO_Call *call, int64_t offset,
                           int64_t bytes)
{
    if (call->collective == MPIDO_BCAST ||
        (is(call, MPIDO_FOR_GATHERS | MPIDO_FOR_SCATTERS) && call->rank != call->root))
        return;
    const MPIDO_Data to = MPIDO_Data_slice(MPIDO_Block(&call->recv, call->rank), offset, bytes);
    const MPIDO_Data from = MPIDO_Data_slice(MPIDO_Block(&call->send, call->rank), offset, bytes);
    MPIDO_Shm_copy(run, to, from);
}

__attribute__((noinline)) bool MPIDO_Shm_staged_step(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    MPIDO_Shm_cursor *at = &run->at;
    const int stripes = outgoing_stripes(call);
    if (at->rounds == 0) {
        plan(run, call, stripes);
        if (stripes == 0)
            copy_own_block(run, call, 0, INT64_MAX);
    }
    for (bool moved = true; moved;) {
        const bool reading = at->round < at->rounds;
        moved = at->posted < at->posts && (!reading || at->posted < at->round + 2) &&
                post_piece(run, call, stripes, at->posted);
        if (moved) {
            const int64_t offset = at->posted++ * at->piece;
            copy_own_block(run, call, offset, at->posted < at->posts ? at->piece : INT64_MAX);
        }
        /* In place, incoming piece i overwrites outgoing piece i, which must be posted first. */
        if (reading && at->posted >= MPIDO_Min(at->posts, at->round + 1))
            moved |= read_round(run, call);
    }
    if (at->posted < at->posts || at->round < at->rounds)
        return false;
    /* Step 4. If a later post has reused the first one's control line, it has already waited for
     * that acknowledgement. */
    return !at->sends_zero_copy || at->posts > MPIDO_CONTROL_LINES ||
           MPIDO_Channel_was_read(run->channel, at->first_post);
}

/* Whether this rank's blocks are all alike, and each is staged in one piece. */
static bool is_short(const MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    const int64_t bytes = call->send.data.bytes;
    return !call->send.table && !call->recv.table && call->span < MPIDO_SHORTEST_MAPPED &&
           bytes < MPIDO_SHORTEST_MAPPED && bytes <= call->tuning.segment &&
           (bytes + STRIPE_OVERHEAD) * call->size <= run->channel->chunk_bytes;
}

/* The first steps of such a call, which mostly are all, without the planning and the pipeline that
 * would be a good part of its time. MPIDO_Shm_staged_step can go on from where they stop. */
__attribute__((flatten)) static bool begin_short(MPIDO_Shm_run *run,
                                                 const MPIDO_Call *restrict call)
{
    MPIDO_Shm_cursor *at = &run->at;
    const int stripes = outgoing_stripes(call);
    at->rounds = 1;
    if (stripes > 0) {
        at->piece = call->send.data.bytes;
        at->posts = 1;
        if (!post_piece(run, call, stripes, 0))
            return false;
        at->posted = 1;
    }
    copy_own_block(run, call, 0, INT64_MAX);
    return read_round(run, call) && at->round == at->rounds;
}

/* Whether a finished call has staged any block that this rank sent or received. */
static bool has_staged_a_block(const MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    int received = 0;
    for (int nth = 0; nth < count_sources(call); nth++) {
        const int source =
            is(call, FROM_ROOT) ? call->root : MPIDO_Channel_nth_peer(run->channel, nth);
        received += MPIDO_Block(&call->recv, source).bytes > 0;
    }
    /* A piece has no bytes if every outgoing block is empty or goes by zero copy. */
    return run->at.piece > 0 || received > run->at.zero_copy_reads;
}

/* Stripes are all as wide as the widest, which would waste the most where the blocks differ most.
 * In place, though, only stripes let a block be overwritten piece by piece. A stream also needs no
 * size that all ranks know, which suits an intercommunicator. */
static bool goes_as_stream(const MPIDO_Call *call)
{
    const uint32_t uneven =
        MPIDO_FOR(SCATTERV) | MPIDO_FOR(ALLTOALLV) | MPIDO_FOR(ALLTOALLW) | MPIDO_FOR_NEIGHBORS;
    return call->inter || (is(call, uneven) && (call->traits & MPIDO_SEPARATE_BUFFERS));
}

bool MPIDO_Shm_direct_read_step(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    if (goes_as_stream(call))
        return MPIDO_Shm_stream_step(run, call);
    if (!MPIDO_Shm_staged_step(run, call))
        return false;
    if (MPIDO_settings.verbose && has_staged_a_block(run, call))
        MPIDO_Shm_say_route(call, MPIDO_ROUTE_STAGING);
    return true;
}

/* In this file, the receiver of a zero-copy block copies it. The root of a gather would then copy
 * all of them, and an alltoall in place would overwrite blocks that are still being read. direct.c
 * has neither fault, but needs all buffers in the heap, which is likely only under --shared-malloc.
 */
static bool gains_from_address_exchange(const MPIDO_Call *call)
{
    return (call->collective == MPIDO_GATHER ||
            (call->collective == MPIDO_ALLTOALL && !(call->traits & MPIDO_SEPARATE_BUFFERS))) &&
           MPIDO_Shared_malloc_is_on();
}

/* The root of a long bcast from the heap begins an address exchange, so that the ranks can
 * divide the copying (direct.c). The others cannot know that beforehand: they start as usual, and
 * join in when they see the root's first post. */
static bool step_staged(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    if (goes_as_stream(call))
        return MPIDO_Shm_stream_step(run, call);
    if (run->at.rounds == 0 && is_short(run, call))
        return begin_short(run, call);
    const bool is_long = call->span >= MPIDO_ADDRESS_EXCHANGE_THRESHOLD;
    if (is_long && gains_from_address_exchange(call))
        return MPIDO_Shm_try_zero_copy(run, call, MPIDO_Shm_staged_step);
    if (is_long && call->collective == MPIDO_BCAST && call->rank == call->root)
        run->at.exchanges_addresses = MPIDO_Shm_goes_by_zero_copy(run, call->send.data);
    if (!run->at.exchanges_addresses && run->at.first_post == 0 && MPIDO_Shm_staged_step(run, call))
        return true;
    return (run->at.exchanges_addresses || run->at.first_post > 0) &&
           MPIDO_Shm_try_zero_copy(run, call, MPIDO_Shm_staged_step);
}

#define DATA_MOVEMENT                                                                      \
    (MPIDO_FOR_GATHERS | MPIDO_FOR_SCATTERS | MPIDO_FOR_ALLGATHERS | MPIDO_FOR_ALLTOALLS | \
     MPIDO_FOR_NEIGHBORS)

const MPIDO_Protocol MPIDO_shm_staged = {
    .name = "shm_staged",
    .summary = "pipelined through shared memory; a short block shares the flag's cache line",
    .collectives = DATA_MOVEMENT | MPIDO_FOR(BCAST),
    .needs = MPIDO_SHM_NEEDS,
    .on_intercommunicators = (DATA_MOVEMENT & ~MPIDO_FOR_NEIGHBORS) | MPIDO_FOR(BCAST),
    .defaults = {.segment = MPIDO_LONGEST_PIECE},
    MPIDO_IN_SHARED_MEMORY,
    .step = step_staged,
};

const MPIDO_Protocol MPIDO_shm_direct_read = {
    .name = "shm_direct",
    .summary = "single copy by the reader for blocks longer than a segment; others are staged",
    .collectives = DATA_MOVEMENT & ~MPIDO_FOR(GATHER),
    .needs = MPIDO_SHM_NEEDS | MPIDO_SINGLE_COPY,
    .on_intercommunicators = DATA_MOVEMENT & ~MPIDO_FOR_NEIGHBORS,
    .defaults = {.segment = 32 * MPIDO_KIB},
    MPIDO_IN_SHARED_MEMORY,
    .step = MPIDO_Shm_direct_read_step,
};
