/* The steps of shm_staged and shm_direct for sparse and uneven exchanges: the neighborhood
 * collectives, scatterv, alltoallv, alltoallw, and all that move data between the groups of an
 * intercommunicator. A sender lays its blocks end to end in one stream, and cuts that into posts.
 * So the cost follows the data, and a peer with none gets no room.
 *
 *   | directory | header, block for peer A | header, block for A | header, block for B | ...
 *   |        post 0              |          post 1          |        post 2          |
 *
 *   1. The sender lists in the directory where each peer's records start. It begins with the rank
 *      above its own, so that the senders do not all serve the same peer first.
 *   2. It posts the stream. A block that goes by zero copy has only its header there. In a
 *      bcast or an allgather, all entries point to the same record.
 *   3. A receiver reads the directory of each of its sources, and then only the posts that hold its
 *      records. It acknowledges those in between without waiting for them.
 *   4. A sender that used zero copy waits until its last post is acknowledged.
 *
 * In an alltoallv every rank is a source, even if no bytes are expected from it. That costs one
 * flag and one entry, and lets counts that disagree end in an error and not in a hang. */
#include "coll/intranode/block.h"

#include "coll/intranode/route.h"
#include "util/pool.h"

typedef struct {
    int32_t distance; /* from the sender up to the receiver, wrapping round */
    int32_t records;  /* negative if the sender's call has failed */
    int64_t position;
} Entry;

/* Entries, headers and pieces are all multiples of this, so no header is cut in two. */
enum { GRAIN = 16 };

_Static_assert(sizeof(Entry) == GRAIN && sizeof(MPIDO_Shm_header) == GRAIN, "one grain each");
_Static_assert((int)GRAIN <= MPIDO_SHORTEST_STRIPE, "the directory fits in a chunk");

/* A long staged block starts a cache line after its header, and fills whole lines. So where all
 * blocks are long, they are copied between aligned addresses. */
static int64_t gap_before(int64_t staged_bytes)
{
    return staged_bytes > MPIDO_LONGEST_ALWAYS_STAGED ? MPIDO_CACHE_LINE - GRAIN : 0;
}

static int64_t padded(int64_t staged_bytes)
{
    return staged_bytes > MPIDO_LONGEST_ALWAYS_STAGED
               ? MPIDO_Round_up(staged_bytes, MPIDO_CACHE_LINE)
               : MPIDO_Round_up(staged_bytes, GRAIN);
}

/* How far a receiver has come in one sender's stream. */
typedef struct MPIDO_Shm_source {
    int32_t index;           /* among this rank's sources */
    int32_t record, records; /* the present one, and how many it will read */
    int32_t piece;           /* the length of the sender's posts */
    int64_t position, next_post;
    int64_t bytes, delivered; /* of the present block, if staged; negative before its header */
} Source;

/* ---- The peers on one side of a call. Without an adjacency, each has one block. ---- */

typedef struct {
    const MPIDO_Adjacency *adjacency;
    const MPIDO_Blocks *blocks;
    int count;
    int first; /* of consecutive ranks; EVERY_OTHER stands for all but this one */
} Peers;

enum { EVERY_OTHER = -1 };

static bool is_scatter(const MPIDO_Call *call)
{
    return call->collective == MPIDO_SCATTERV;
}

static bool shares_one_record(const MPIDO_Call *call, const Peers *peers)
{
    const uint32_t same_for_all = MPIDO_FOR(BCAST) | MPIDO_FOR_ALLGATHERS |
                                  MPIDO_FOR(NEIGHBOR_ALLGATHER) | MPIDO_FOR(NEIGHBOR_ALLGATHERV);
    return peers->first != EVERY_OTHER && MPIDO_Collective_in(call->collective, same_for_all);
}

static const MPIDO_Neighborhood *neighborhood_of(const MPIDO_Call *call)
{
    return MPIDO_Collective_in(call->collective, MPIDO_FOR_NEIGHBORS) ? call->neighborhood : NULL;
}

static int rank_at(const MPIDO_Call *call, const Peers *peers, int index)
{
    if (peers->adjacency)
        return peers->adjacency->peers[index];
    return peers->first == EVERY_OTHER ? index + (index >= call->rank) : peers->first + index;
}

static int edges_at(const Peers *peers, int index)
{
    return peers->adjacency ? MPIDO_Adjacency_edges(peers->adjacency, index) : 1;
}

static MPIDO_Data block_at(const MPIDO_Call *call, const Peers *peers, int index, int edge)
{
    if (peers->adjacency)
        return MPIDO_Block(peers->blocks, MPIDO_Adjacency_block(peers->adjacency, index, edge));
    return MPIDO_Block(peers->blocks,
                       peers->first == EVERY_OTHER ? rank_at(call, peers, index) : index);
}

/* How many of them have a lower rank than this one. */
static int count_below(const MPIDO_Call *call, const Peers *peers)
{
    if (!peers->adjacency && peers->first == EVERY_OTHER)
        return (int)MPIDO_Min(call->rank, peers->count);
    if (!peers->adjacency)
        return peers->first < call->rank ? peers->count : 0;
    int index = 0;
    while (index < peers->count && peers->adjacency->peers[index] < call->rank)
        index++;
    return index;
}

static int wrap(int index, int count)
{
    return index < 0 ? index + count : index < count ? index : index - count;
}

/* ---- Sending ---- */

/* The bytes of a destination's records; 0 if all its blocks are empty. */
static int64_t bytes_for(MPIDO_Shm_run *run, const Peers *to, int index)
{
    const int records = shares_one_record(run->call, to) ? 1 : edges_at(to, index);
    int64_t bytes = 0, data = 0;
    for (int edge = 0; edge < records; edge++) {
        const MPIDO_Data block = block_at(run->call, to, index, edge);
        data += block.bytes;
        if (MPIDO_Shm_goes_by_zero_copy(run, block))
            run->at.sends_zero_copy = true;
        else
            bytes += gap_before(block.bytes) + padded(block.bytes);
    }
    run->stream.has_staged |= bytes > 0;
    return data > 0 ? bytes + (int64_t)records * GRAIN : 0;
}

static int64_t output_bytes(const MPIDO_Call *call, const Peers *from)
{
    int64_t bytes = 0;
    for (int index = 0; index < from->count; index++)
        for (int edge = 0; edge < edges_at(from, index); edge++)
            bytes += block_at(call, from, index, edge).bytes;
    return bytes;
}

/* A stream that is longer than a piece only by its headers is not cut for them. */
static void cut_stream(MPIDO_Shm_run *run)
{
    const int64_t bytes = run->stream.bytes, chunk = run->channel->chunk_bytes;
    MPIDO_Shm_cut(run, bytes, chunk, MPIDO_CACHE_LINE);
    if (bytes <= MPIDO_Min(run->at.piece + run->at.piece / 64, chunk))
        run->at.piece = bytes;
    run->at.piece = MPIDO_Max(run->at.piece, run->stream.position); /* the directory is not cut */
    run->at.posts = MPIDO_Divide_up(bytes, MPIDO_Max(run->at.piece, 1));
}

static void plan(MPIDO_Shm_run *run, const MPIDO_Call *call, const Peers *to, const Peers *from)
{
    MPIDO_Shm_stream *stream = &run->stream;
    *stream = (MPIDO_Shm_stream){.block_done = -1, .first_destination = count_below(call, to)};
    for (int index = 0; index < to->count; index++) {
        const int64_t bytes = bytes_for(run, to, index);
        stream->entries += bytes > 0;
        stream->bytes = bytes + (shares_one_record(call, to) ? 0 : stream->bytes);
    }
    stream->position = (int64_t)stream->entries * GRAIN;
    if (stream->bytes > MPIDO_LONGEST_ALWAYS_STAGED)
        stream->position = MPIDO_Round_up(stream->position, MPIDO_CACHE_LINE);
    run->at.piece = stream->bytes += stream->position;
    run->at.posts = to->count > 0;
    if (!MPIDO_Shm_is_one_piece(run, stream->bytes, run->channel->chunk_bytes))
        cut_stream(run);
    /* This only marks the call as planned. Reading ends with `round` at INT64_MAX. */
    run->at.rounds = 1;
    if (run->at.posts != 1 || run->at.sends_zero_copy) /* a short call is spared the sum */
        run->at.non_temporal_output = MPIDO_Shm_output_overflows(call, output_bytes(call, from));
    if (to->adjacency) {
        run->channel->neighbors = to->adjacency->peers;
        run->channel->neighbor_count = to->count;
    }
}

static void write_directory(MPIDO_Shm_run *run, const Peers *to, char *payload)
{
    const MPIDO_Call *call = run->call;
    int64_t position = run->stream.position;
    for (int nth = 0; nth < to->count; nth++) {
        const int index = wrap(run->stream.first_destination + nth, to->count);
        const int64_t bytes = bytes_for(run, to, index);
        if (bytes == 0)
            continue;
        const Entry entry = {wrap(rank_at(call, to, index) - call->rank, call->size),
                             run->status == MPIDO_OK ? edges_at(to, index) : -1, position};
        memcpy(payload, &entry, sizeof entry);
        payload += sizeof entry;
        position += shares_one_record(call, to) ? 0 : bytes;
    }
}

/* Fills a payload that holds the bytes [start, end) of the stream. */
static void write_records(MPIDO_Shm_run *run, const Peers *to, char *payload, int64_t start,
                          int64_t end)
{
    MPIDO_Shm_stream *stream = &run->stream;
    while (stream->position < end) {
        const int index = wrap(stream->first_destination + stream->destinations_done, to->count);
        const bool is_at_start = stream->blocks_done == 0 && stream->block_done < 0;
        if (stream->blocks_done == edges_at(to, index) ||
            (is_at_start && stream->entries < to->count && bytes_for(run, to, index) == 0)) {
            stream->destinations_done++;
            stream->blocks_done = 0;
            continue;
        }
        const MPIDO_Data block = block_at(run->call, to, index, stream->blocks_done);
        int64_t staged = block.bytes;
        if (stream->block_done < 0) {
            const bool zero_copy =
                run->at.sends_zero_copy && MPIDO_Shm_goes_by_zero_copy(run, block);
            const MPIDO_Shm_header header = {block.bytes,
                                             zero_copy ? MPIDO_Shm_export(run, block) : 0};
            memcpy(payload + (stream->position - start), &header, sizeof header);
            staged = zero_copy ? 0 : block.bytes;
            stream->position += GRAIN + gap_before(staged);
            stream->block_done = 0;
        }
        const int64_t bytes = MPIDO_Min(staged - stream->block_done, end - stream->position);
        if (bytes > 0) {
            MPIDO_Shm_stage(run, payload + (stream->position - start),
                            MPIDO_Data_slice(block, stream->block_done, bytes));
            stream->position += bytes;
            stream->block_done += bytes;
        }
        if (stream->block_done == staged) {
            stream->position += padded(staged) - staged;
            stream->block_done = -1;
            stream->blocks_done++;
        }
    }
}

static bool post_piece(MPIDO_Shm_run *run, const Peers *to)
{
    const int64_t post = run->at.posted, start = post * run->at.piece;
    const int64_t bytes = MPIDO_Min(run->at.piece, run->stream.bytes - start);
    char *payload = MPIDO_Channel_reserve(run->channel, post, bytes);
    if (!payload)
        return false;
    if (post == 0)
        write_directory(run, to, payload);
    write_records(run, to, payload, start, start + bytes);
    MPIDO_Channel_post(run->channel, post, to->adjacency ? MPIDO_NEIGHBORS : MPIDO_EVERYONE, bytes,
                       run->stream.entries);
    run->at.posted++;
    return true;
}

static void copy_own_blocks(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    const MPIDO_Neighborhood *graph = neighborhood_of(call);
    for (int loop = 0; graph && loop < MPIDO_Neighborhood_loops(graph); loop++)
        MPIDO_Shm_copy(run, MPIDO_Block(&call->recv, graph->in.own_blocks[loop]),
                       MPIDO_Block(&call->send, graph->out.own_blocks[loop]));
    if (!graph && !call->inter && (!is_scatter(call) || call->rank == call->root))
        MPIDO_Shm_copy(run, MPIDO_Block(&call->recv, call->rank),
                       MPIDO_Block(&call->send, call->rank));
}

/* ---- Receiving ---- */

/* The search starts where the entry would be if they were evenly spread, which is exact when all
 * ranks have one. An entry of no records stands for none. */
static Entry find_entry(const MPIDO_Call *call, int sender, MPIDO_Post post)
{
    const int distance = wrap(call->rank - sender, call->size), entries = post.detail;
    int index = entries > 1 ? (distance - 1) * entries / (call->size - 1) : 0;
    for (int direction = 0; index >= 0 && index < entries; index += direction) {
        Entry entry;
        memcpy(&entry, post.payload + (size_t)index * sizeof entry, sizeof entry);
        if (entry.distance == distance)
            return entry;
        if (direction == (entry.distance < distance ? -1 : 1))
            break;
        direction = entry.distance < distance ? 1 : -1;
    }
    return (Entry){0};
}

/* The end of the range of edges, from `source->record` on, that the present record is for. */
static int last_edge(const MPIDO_Call *call, const Peers *from, const Source *source)
{
    return shares_one_record(call, from) ? source->records : source->record + 1;
}

static void read_header(MPIDO_Shm_run *run, const Peers *from, Source *source, const char *at)
{
    const MPIDO_Call *call = run->call;
    MPIDO_Shm_header header;
    memcpy(&header, at, sizeof header);
    for (int edge = source->record; edge < last_edge(call, from, source); edge++) {
        const MPIDO_Data block = block_at(call, from, source->index, edge);
        if (header.bytes > block.bytes)
            MPIDO_Status_merge(&run->status, MPIDO_TRUNCATED);
        if (header.address)
            MPIDO_Shm_read_from_sender(run, rank_at(call, from, source->index), header, block);
    }
    source->bytes = header.address ? 0 : header.bytes;
    source->delivered = 0;
    source->position += GRAIN + gap_before(source->bytes);
    run->stream.has_staged |= source->bytes > 0;
}

/* Takes all that the post holds for this rank. Returns whether the source has more to come. */
static bool read_records(MPIDO_Shm_run *run, const Peers *from, Source *source, MPIDO_Post post)
{
    const MPIDO_Call *call = run->call;
    if (post.bytes < 0)
        return false;
    const int64_t start = source->next_post * source->piece, end = start + post.bytes;
    while (source->record < source->records && source->position < end) {
        if (source->bytes < 0)
            read_header(run, from, source, post.payload + (source->position - start));
        const int64_t bytes =
            MPIDO_Max(MPIDO_Min(source->bytes - source->delivered, end - source->position), 0);
        for (int edge = source->record; bytes > 0 && edge < last_edge(call, from, source); edge++)
            MPIDO_Shm_deliver(run,
                              MPIDO_Data_slice(block_at(call, from, source->index, edge),
                                               source->delivered, bytes),
                              post.payload + (source->position - start));
        source->position += bytes;
        if ((source->delivered += bytes) == source->bytes) {
            source->position += padded(source->bytes) - source->bytes;
            source->bytes = -1;
            source->record = last_edge(call, from, source);
        }
    }
    if (source->record == source->records)
        return false;
    source->next_post =
        MPIDO_Min(source->position / source->piece, source->next_post + MPIDO_MAX_POSTS_SKIPPED);
    return true;
}

/* Without memory the rest of the source's data is skipped, and nobody waits for this rank. */
static void keep_unfinished(MPIDO_Shm_run *run, const Peers *from, const Source *source)
{
    MPIDO_Shm_stream *stream = &run->stream;
    if (!stream->unfinished)
        stream->unfinished = MPIDO_Pool_take(from->count * (int64_t)sizeof *source);
    if (stream->unfinished)
        stream->unfinished[stream->unfinished_count++] = *source;
    else
        MPIDO_Status_merge(&run->status, MPIDO_NO_MEMORY);
}

/* The entry, the header and the block would otherwise miss the cache one after the other. */
static void prefetch_if_short(MPIDO_Post post)
{
    enum { SHORT_STREAM = 8 * MPIDO_CACHE_LINE };
    for (int at = 0; post.bytes <= SHORT_STREAM && at < post.bytes; at += MPIDO_CACHE_LINE)
        __builtin_prefetch(post.payload + at);
}

/* From the rank below this one downwards, since that one's stream starts with this rank's data. */
static bool read_first_posts(MPIDO_Shm_run *run, const Peers *from)
{
    const MPIDO_Call *call = run->call;
    for (const int below = count_below(call, from); run->at.peers_done < from->count;
         run->at.peers_done++) {
        const int index = wrap(below - 1 - run->at.peers_done, from->count);
        const int sender = rank_at(call, from, index);
        const MPIDO_Post post = MPIDO_Shm_peek(run, sender, 0);
        if (!post.payload)
            return false;
        prefetch_if_short(post);
        const Entry entry = find_entry(call, sender, post);
        if (entry.records < 0)
            MPIDO_Status_merge(&run->status, MPIDO_PEER_FAILED);
        if (entry.records <= 0)
            continue;
        Source source = {.index = index,
                         .records = (int32_t)MPIDO_Min(entry.records, edges_at(from, index)),
                         .piece = post.bytes,
                         .position = entry.position,
                         .bytes = -1};
        if (read_records(run, from, &source, post))
            keep_unfinished(run, from, &source);
    }
    if (from->count == call->size - 1)
        MPIDO_Channel_all_arrived(run->channel);
    return true;
}

/* Reads the present round's post of each source that has one for this rank. */
static bool read_later_posts(MPIDO_Shm_run *run, const Peers *from)
{
    MPIDO_Shm_stream *stream = &run->stream;
    while (run->at.peers_done < stream->unfinished_count) {
        Source *source = &stream->unfinished[run->at.peers_done];
        if (source->next_post != run->at.round) {
            run->at.peers_done++;
            continue;
        }
        const MPIDO_Post post =
            MPIDO_Shm_peek(run, rank_at(run->call, from, source->index), run->at.round);
        if (!post.payload)
            return false;
        if (!read_records(run, from, source, post))
            *source = stream->unfinished[--stream->unfinished_count];
    }
    return true;
}

static bool read_round(MPIDO_Shm_run *run, const Peers *from)
{
    MPIDO_Shm_stream *stream = &run->stream;
    if (!(run->at.round == 0 ? read_first_posts(run, from) : read_later_posts(run, from)))
        return false;
    run->at.peers_done = 0;
    run->at.round = INT64_MAX;
    for (int i = 0; i < stream->unfinished_count; i++)
        run->at.round = MPIDO_Min(run->at.round, stream->unfinished[i].next_post);
    if (stream->unfinished_count > 0) {
        MPIDO_Channel_ack(run->channel, run->at.round - 1);
        return true;
    }
    MPIDO_Channel_ack_all(run->channel);
    if (stream->unfinished) {
        MPIDO_Pool_give(stream->unfinished);
        stream->unfinished = NULL;
    }
    return true;
}

/* A short lead keeps the pieces in the cache until they are read. But where the reader may not be
 * running, the writer does all that it can before it yields. */
static bool may_post(const MPIDO_Shm_cursor *at)
{
    return at->posted < at->posts && (MPIDO_progress.oversubscribed || at->posted - 2 < at->round);
}

static bool take_steps(MPIDO_Shm_run *run, const MPIDO_Call *call, const Peers to, const Peers from)
{
    MPIDO_Shm_cursor *at = &run->at;
    if (at->rounds == 0) {
        plan(run, call, &to, &from);
        if (at->posts == 0)
            copy_own_blocks(run, call);
    }
    for (bool moved = true; moved;) {
        moved = may_post(at) && post_piece(run, &to);
        if (moved && at->posted == 1)
            copy_own_blocks(run, call);
        /* The directory goes first, so that a failure in reading is not passed on to others. */
        if (at->round < INT64_MAX && at->posted >= MPIDO_Min(at->posts, 1))
            moved |= read_round(run, &from);
    }
    if (at->posted < at->posts || at->round < INT64_MAX ||
        (at->sends_zero_copy && !MPIDO_Channel_was_read(run->channel, at->posts - 1)))
        return false;
    if (MPIDO_settings.verbose && (call->protocol->needs & MPIDO_SINGLE_COPY) &&
        run->stream.has_staged)
        MPIDO_Shm_say_route(call, MPIDO_ROUTE_STAGING);
    return true;
}

/* One side of a call on an intercommunicator. In a rooted call, `at_root` says whether this is the
 * side that the root has. A rank that has passed MPI_PROC_NULL has neither, and only acknowledges.
 */
static Peers remote_peers(const MPIDO_Call *call, const MPIDO_Blocks *blocks, bool at_root)
{
    const MPIDO_Ranks remote = call->inter->remote;
    if (!MPIDO_Collective_in(call->collective, MPIDO_FOR_ROOTED) ||
        (at_root && call->rank == call->root))
        return (Peers){NULL, blocks, remote.size, remote.first};
    const bool has_root = !at_root && MPIDO_Call_meets_root(call);
    return (Peers){NULL, blocks, has_root, has_root ? call->root : 0};
}

__attribute__((noinline)) static bool step_between_groups(MPIDO_Shm_run *run,
                                                          const MPIDO_Call *call)
{
    const bool gathers = MPIDO_Collective_in(call->collective, MPIDO_FOR_GATHERS);
    return take_steps(run, call, remote_peers(call, &call->send, !gathers),
                      remote_peers(call, &call->recv, gathers));
}

/* Flattened, so that each case gets code of its own with no calls between the small functions
 * above. Those would be a good part of a short exchange. */
__attribute__((flatten)) bool MPIDO_Shm_stream_step(MPIDO_Shm_run *run, const MPIDO_Call *call)
{
    const MPIDO_Neighborhood *graph = neighborhood_of(call);
    const int others = call->size - 1;
    if (graph)
        return take_steps(run, call, (Peers){&graph->out, &call->send, graph->out.peer_count, 0},
                          (Peers){&graph->in, &call->recv, graph->in.peer_count, 0});
    if (call->inter)
        return step_between_groups(run, call);
    if (!is_scatter(call))
        return take_steps(run, call, (Peers){NULL, &call->send, others, EVERY_OTHER},
                          (Peers){NULL, &call->recv, others, EVERY_OTHER});
    const bool is_root = call->rank == call->root;
    return take_steps(run, call, (Peers){NULL, &call->send, is_root ? others : 0, EVERY_OTHER},
                      (Peers){NULL, &call->recv, !is_root, call->root});
}
