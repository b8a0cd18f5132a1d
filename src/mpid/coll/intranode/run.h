/* A run is one call of a shared-memory protocol. It waits for its turn on the team's channel, and
 * then the protocol's step function is polled until it returns true. A step function never waits
 * for more than a moment: it does what it can, and records in the cursor where to resume.
 * transport/shm/channel.h explains posts. */
#ifndef MPIDO_SHM_RUN_H
#define MPIDO_SHM_RUN_H

#include "coll/core/driver.h"
#include "progress/progress.h"
#include "transport/shm/channel.h"
#include "transport/shm/heap.h"

/* What every protocol here declares. */
#define MPIDO_SHM_NEEDS (MPIDO_ONE_NODE | MPIDO_SHARED_MEMORY)
#define MPIDO_IN_SHARED_MEMORY .resource = &MPIDO_channel_resource, .driver = &MPIDO_shm_driver
extern const struct MPIDO_Resource MPIDO_channel_resource;
extern const MPIDO_Driver MPIDO_shm_driver;
extern const MPIDO_Protocol MPIDO_shm_flat, MPIDO_shm_tree, MPIDO_shm_staged;

enum { MPIDO_SHORTEST_PIECE = 32 * 1024 };

/* Where a step function resumes. It is zeroed at the start of every call, and again when an address
 * exchange falls back on staging, so it is kept to the size of a cache line. */
typedef struct {
    /* ---- Common to the protocols ---- */
    int64_t first_post;       /* the number of the step's first post: 1 after a fallback, or 0 */
    int64_t piece;            /* the bytes of a block that go in one post */
    int64_t posts, posted;    /* the posts to make, and those made */
    int64_t rounds, round;    /* the rounds of reading, and the present one */
    int peers_done;           /* those already read in the present round */
    uint8_t phase;            /* each step function has its own enum for it */
    bool non_temporal_output; /* the output is too long to stay in the cache */

    /* ---- Only for staged.c and stream.c ---- */
    bool sends_zero_copy;     /* a peer reads a block straight from this rank's buffer */
    bool exchanges_addresses; /* the root of this bcast has begun an address exchange */
    int zero_copy_reads;      /* blocks that this rank has read straight from their senders */

    /* ---- Only for the driver, run.c ---- */
    unsigned idle_polls;
} MPIDO_Shm_cursor;

_Static_assert(sizeof(MPIDO_Shm_cursor) <= MPIDO_CACHE_LINE, "every call zeroes the cursor");

/* The rest of the cursor of stream.c, which sets it up itself. */
typedef struct {
    int64_t bytes, position; /* the whole stream that this rank posts, and how far it has come */
    int64_t block_done;      /* the bytes posted of the present block; negative before its header */
    int32_t entries;         /* in the directory */
    int32_t first_destination, destinations_done, blocks_done;
    int32_t unfinished_count;
    bool has_staged;                     /* a block that this rank sent or received */
    struct MPIDO_Shm_source *unfinished; /* from the pool: the sources that have more to come */
} MPIDO_Shm_stream;

typedef struct MPIDO_Shm_run {
    MPIDO_Shm_cursor at;
    MPIDO_Channel *channel;
    MPIDO_Status status;
    bool steps_done;

    const MPIDO_Call *call;
    uint64_t number; /* its place in the channel's order of calls */
    struct MPIDO_Shm_run *next_waiting;
    MPIDO_Poller poller;
    MPIDO_Completion *completion;
    MPIDO_Shm_stream stream;
} MPIDO_Shm_run;

void MPIDO_Shm_cut_long(MPIDO_Shm_run *run, int64_t bytes, int64_t room, int64_t unit);

/* Whether a block is too short to be cut, in any collective. */
static inline bool MPIDO_Shm_is_one_piece(const MPIDO_Shm_run *run, int64_t bytes, int64_t room)
{
    return bytes <= MPIDO_SHORTEST_PIECE && bytes <= room && bytes <= run->call->tuning.segment;
}

/* Cuts blocks of `bytes` into pieces, one for each round: sets the cursor's `piece` and `rounds`. A
 * piece is at most `room` bytes, and a multiple of `unit`. */
static inline void MPIDO_Shm_cut(MPIDO_Shm_run *run, int64_t bytes, int64_t room, int64_t unit)
{
    run->at.piece = bytes;
    run->at.rounds = 1;
    if (!MPIDO_Shm_is_one_piece(run, bytes, room))
        MPIDO_Shm_cut_long(run, bytes, room, unit);
}

static inline MPIDO_Data MPIDO_Shm_piece(const MPIDO_Shm_run *run, MPIDO_Data block, int64_t round)
{
    return MPIDO_Data_slice(block, round * run->at.piece, run->at.piece);
}

/* The length to post with data: `bytes`, or -1 if this rank's call has failed, so that the readers
 * fail too and do not take bad data for a result. */
static inline int64_t MPIDO_Shm_length_to_post(const MPIDO_Shm_run *run, int64_t bytes)
{
    return run->status == MPIDO_OK ? bytes : -1;
}

static inline MPIDO_Post MPIDO_Shm_peek(MPIDO_Shm_run *run, int peer, int64_t post)
{
    const MPIDO_Post found = MPIDO_Channel_peek(run->channel, peer, post);
    if (found.bytes == MPIDO_POST_LOST)
        MPIDO_Status_merge(&run->status, MPIDO_NO_MEMORY);
    return found;
}

/* The payload of a peer's post that should hold `bytes`, or NULL until it is there. If the post has
 * another length, the call fails, but `bytes` can still be read at the pointer, so the protocol can
 * run to its end. */
static inline const char *MPIDO_Shm_expect(MPIDO_Shm_run *run, int peer, int64_t post,
                                           int64_t bytes)
{
    const MPIDO_Post found = MPIDO_Shm_peek(run, peer, post);
    if (!found.payload || found.bytes == bytes)
        return found.payload;
    MPIDO_Status_merge(&run->status, found.bytes < 0       ? MPIDO_PEER_FAILED
                                     : found.bytes > bytes ? MPIDO_TRUNCATED
                                                           : MPIDO_SIZE_MISMATCH);
    return MPIDO_arena.zeros;
}

/* Points channel->operands[r] at the payload of post number `post` of every other rank r among
 * `ranks` or, if `stride` is not 0, at this rank's stripe of it. False until all have posted. */
static inline bool MPIDO_Shm_collect_from(MPIDO_Shm_run *run, MPIDO_Ranks ranks, int64_t post,
                                          int64_t bytes, int64_t stride)
{
    MPIDO_ASSERT(ranks.first + ranks.size <= run->channel->size);
    MPIDO_Channel *channel = run->channel;
    for (; run->at.peers_done < ranks.size; run->at.peers_done++) {
        const int peer = ranks.first + run->at.peers_done;
        if (peer == channel->rank)
            continue;
        const char *payload = MPIDO_Shm_expect(run, peer, post, bytes);
        if (!payload)
            return false;
        channel->operands[peer] = payload + stride * MPIDO_Channel_stripe(peer, channel->rank);
    }
    if (ranks.size + !MPIDO_Ranks_have(ranks, channel->rank) == channel->size)
        MPIDO_Channel_all_arrived(channel);
    run->at.peers_done = 0;
    return true;
}

/* The same, for the ranks below this number. */
static inline bool MPIDO_Shm_collect(MPIDO_Shm_run *run, int ranks, int64_t post, int64_t bytes,
                                     int64_t stride)
{
    return MPIDO_Shm_collect_from(run, (MPIDO_Ranks){0, ranks}, post, bytes, stride);
}

/* Step functions that also serve as the fallback of an address exchange. They number their posts
 * from `first_post`. */
typedef bool MPIDO_Shm_step(MPIDO_Shm_run *run, const MPIDO_Call *call);
MPIDO_Shm_step MPIDO_Shm_staged_step, MPIDO_Shm_direct_read_step, MPIDO_Shm_sliced_step;

/* For collectives in which a rank has a block of its own length for each of some peers. */
MPIDO_Shm_step MPIDO_Shm_stream_step;

/* The ranks exchange their buffers' addresses, and work on them in place if all can be reached.
 * Otherwise `fallback` runs the call. See direct.c. */
bool MPIDO_Shm_try_zero_copy(MPIDO_Shm_run *run, const MPIDO_Call *call, MPIDO_Shm_step *fallback);

/* An address exchange costs a round of synchronization, which pays only from this many bytes. */
enum { MPIDO_ADDRESS_EXCHANGE_THRESHOLD = 32 * 1024 };

/* Runs a long call by zero copy if all its buffers are in the heap, and any other by `fallback`.
 * The condition here is the same on all ranks. */
static inline bool MPIDO_Shm_try_mapped(MPIDO_Shm_run *run, const MPIDO_Call *call,
                                        MPIDO_Shm_step *fallback)
{
    if (call->span >= MPIDO_ADDRESS_EXCHANGE_THRESHOLD && MPIDO_Heap_exists())
        return MPIDO_Shm_try_zero_copy(run, call, fallback);
    return fallback(run, call);
}

/* The partition of a vector that a rank works on. The last ranks' may be short or empty. Unlike
 * those of coll/algorithms/partition.h, these are rounded up to keep cache lines whole. */
MPIDO_Data MPIDO_Shm_partition(const MPIDO_Call *call, MPIDO_Data vector, int rank);

#endif
