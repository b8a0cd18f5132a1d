/* A channel carries a team's calls through shared memory, one at a time and in order. Each rank
 * holds a control area for it (control.h), which only that rank writes and any rank may read:
 *
 *   | ack | line 0 | ... | line 7 | mailbox |
 *
 * A post is a payload that a rank publishes for its readers. Within a call, posts are numbered.
 * Post i of call c uses control line (c + i) % 8:
 *
 *   1. The writer waits until the readers of the line's previous post have acknowledged it.
 *   2. It writes the payload: a short one inline, beside the flag, and a longer one in a buffer
 *      from its staging (staging.h) or in a shuttle (shuttle.h), to which the line points. A chunk
 *      is the most that one post can hold.
 *   3. It sets the line's flag to (c, i).
 *   4. A reader polls for that flag, and reads the payload.
 *   5. The reader advances its own acknowledgement counter (ack), which covers the posts of all
 *      writers up to that number. From then on the writer may use its buffer for any channel, and
 *      the reader holds a shuttle.
 *
 * So a rank reads posts in rising order, and never goes back to one that it has acknowledged. Ranks
 * need not agree on how many posts each makes, nor on where a payload lies. A writer whose staging
 * is all held by other channels does not wait for them, but posts from private memory (unstaged.c).
 *
 * Flags and acks are never reset. A new channel numbers its calls on from the highest that any of
 * its control areas has seen. So an old flag matches no new post. A peer that is still in the old
 * channel sees an ack beyond all of its calls, which is true: this rank has finished them.
 *
 * Memory order: a flag or an ack is stored with release and loaded with acquire. So a payload is
 * written before it is read, and read before it is overwritten. test/model has models of this. */
#ifndef MPIDO_CHANNEL_H
#define MPIDO_CHANNEL_H

#include "kernel/cache.h"
#include "progress/progress.h"
#include "transport/shm/adaptive_copy.h"
#include "transport/shm/arena.h"
#include "transport/shm/shuttle.h"
#include "transport/shm/staging.h"

/* The readers of a post, if they are not one rank. */
enum { MPIDO_EVERYONE = -1, MPIDO_NEIGHBORS = -2 };

/* A value of an acknowledgement counter. */
typedef struct {
    uint64_t call;
    int64_t posts;
} MPIDO_Ack;

/* What a rank keeps about a peer, in private memory. */
typedef struct {
    MPIDO_Control_area *area;
    MPIDO_Ack seen; /* its ack when last loaded, which saves loading it again */
    int64_t unread; /* for staged.c: the bytes still to come of the peer's block */
} MPIDO_Channel_peer;

/* What a rank keeps about one of its own control lines, in private memory. */
typedef struct {
    MPIDO_Ack free_at; /* the ack that its readers must reach before it is reused */
    int reader;
    uint64_t reserved_in; /* the call that has reserved a buffer here and not yet posted; or 0 */
    MPIDO_Staging_buffer buffer;
    struct MPIDO_Unstaged *unstaged; /* in place of the buffer */
    bool has_shuttle;                /* likewise, from the reserving to the post */
    MPIDO_Staging_place shuttle;
    struct MPIDO_Channel *channel;
} MPIDO_Own_line;

/* A post of the partner's that lies in a shuttle, and that this rank has yet to acknowledge. */
typedef struct {
    int64_t post;
    MPIDO_Staging_place shuttle;
} MPIDO_Arrival;

/* One rank's end of a channel, in private memory. */
typedef struct MPIDO_Channel {
    int rank, size;
    MPIDO_Control_area *area; /* this rank's */
    int64_t chunk_bytes;

    uint64_t call;                 /* the number of the call in progress */
    uint64_t next_call;            /* the number that the next call to start will get */
    uint64_t all_reached;          /* every rank has left the calls before this */
    uint64_t events;               /* posts made and read, to tell whether a poll progressed */
    int64_t last_posted;           /* bytes */
    int64_t last_length;           /* of the last post, made or read */
    int awaited;                   /* the peer that the last failed attempt waited for */
    int spins_left;                /* how often a peek may still look again, before it gives up */
    bool is_broken;                /* this rank could not map a peer's control area */
    bool lacks_memory;             /* for the post that it last tried to reserve */
    bool uses_private_memory;      /* in this call; see unstaged.c */
    bool reserved_shuttle;         /* the long payload that it last reserved lies in one */
    uint8_t arrived;               /* a bit for each control line: its entry in `arrivals` is set */
    struct MPIDO_Shm_run *waiting; /* calls that were started before their turn */
    const void **operands;         /* scratch for a reduction: a pointer for each rank */

    MPIDO_Own_line own_lines[MPIDO_CONTROL_LINES];
    MPIDO_Adaptive_copy copier;
    const int *neighbors; /* whom MPIDO_NEIGHBORS stands for; they never change */
    int neighbor_count;
    struct MPIDO_Copies *copies; /* of peers' payloads that this rank cannot map */

    int partner_node_rank;  /* negative unless the channel has two ranks */
    MPIDO_Partner *partner; /* NULL until it is needed */
    MPIDO_Arrival arrivals[MPIDO_CONTROL_LINES];

    int64_t area_offset;
    struct MPIDO_Channel *next_retired;
    MPIDO_Channel_peer peers[];
} MPIDO_Channel;

/* ---- Opening and closing (channel_setup.c) ---- */

/* What a rank tells the others, so that they can find its control area. */
typedef struct {
    int32_t owner, offset; /* the offset is negative if it has no area */
    uint64_t first_call;   /* the lowest number that its area allows */
} MPIDO_Channel_address;

/* Every rank creates its own end, and sends its address to all the others. NULL: no memory. */
MPIDO_Channel *MPIDO_Channel_create(int rank, int size, MPIDO_Channel_address *address);

/* Takes the addresses of all ranks, starting with this rank's and wrapping round. If any has no
 * area, the channel stays unconnected on all ranks, which is no failure. */
MPIDO_Status MPIDO_Channel_connect(MPIDO_Channel *channel, const MPIDO_Channel_address addresses[]);

/* Returns the channel if it is connected. Otherwise it closes it, and returns NULL. */
MPIDO_Channel *MPIDO_Channel_open(MPIDO_Channel *requested);

/* Local, and never waits. Accepts NULL. */
void MPIDO_Channel_close(MPIDO_Channel *channel);

/* Frees what closed channels still hold. Peers keep their own mappings of it. */
void MPIDO_Channels_finalize(void);

/* ---- Posting and reading ---- */

typedef struct {
    const char *payload; /* NULL until the post has been made */
    int32_t bytes, detail;
} MPIDO_Post;

/* In place of a post's length: this rank had no memory to read it. Its payload is zeros. */
enum { MPIDO_POST_LOST = -2 };

/* The slow paths of the functions below. */
bool MPIDO_Channel_readers_acked(MPIDO_Channel *channel, const MPIDO_Own_line *own);
char *MPIDO_Channel_reserve_buffer(MPIDO_Channel *channel, int64_t post, int64_t bytes);
MPIDO_Post MPIDO_Channel_fetch(MPIDO_Channel *channel, int peer, int64_t number);
void MPIDO_Channel_begin_sole_read(MPIDO_Channel *channel, int64_t post,
                                   const MPIDO_Control_line *line, const char *payload);
void MPIDO_Channel_keep_shuttles(MPIDO_Channel *channel, int64_t last_post);

static inline int MPIDO_Channel_line(const MPIDO_Channel *channel, int64_t post)
{
    return (int)((channel->call + (uint64_t)post) % MPIDO_CONTROL_LINES);
}

/* A flag has 16 bits of the post's number. So a reader must not await a post that is further than
 * this beyond the last that it has seen of the same writer. */
enum { MPIDO_MAX_POSTS_SKIPPED = 1 << 15 };

static inline uint64_t MPIDO_Channel_flag(const MPIDO_Channel *channel, int64_t post)
{
    return channel->call << 16 | (uint16_t)post;
}

static inline bool MPIDO_Channel_line_is_free(MPIDO_Channel *channel, const MPIDO_Own_line *own)
{
    return own->free_at.call < channel->all_reached || MPIDO_Channel_readers_acked(channel, own);
}

/* Whether the last post made in this post's control line has been acknowledged by its readers. */
static inline bool MPIDO_Channel_was_read(MPIDO_Channel *channel, int64_t post)
{
    return MPIDO_Channel_line_is_free(channel,
                                      &channel->own_lines[MPIDO_Channel_line(channel, post)]);
}

/* Where to write a post's payload, of at most a chunk. NULL while earlier posts of this channel are
 * still being read. Until the post is made, asking again gives the same place. */
static inline char *MPIDO_Channel_reserve(MPIDO_Channel *channel, int64_t post, int64_t bytes)
{
    MPIDO_ASSERT(bytes >= 0 && bytes <= channel->chunk_bytes);
    if (!MPIDO_Channel_was_read(channel, post))
        return NULL;
    if (bytes > MPIDO_INLINE_BYTES)
        return MPIDO_Channel_reserve_buffer(channel, post, bytes);
    return channel->area->lines[MPIDO_Channel_line(channel, post)].payload;
}

/* Moves a long post that is reserved into the shuttle that holds the partner's post `read`, so that
 * the one can be computed from the other in place. Returns where the payload now goes, or NULL if
 * it stays where it was. `read` has been peeked at, and is to be acknowledged before the post. */
char *MPIDO_Channel_reply_in_place(MPIDO_Channel *channel, int64_t post, int64_t read);

/* A payload in private memory. */
typedef struct MPIDO_Unstaged {
    int64_t bytes;
    _Alignas(MPIDO_CACHE_LINE) char payload[];
} MPIDO_Unstaged;

/* Publishes the payload that was reserved. Its writer must not touch it again. */
static inline void MPIDO_Channel_post(MPIDO_Channel *channel, int64_t post, int reader,
                                      int64_t bytes, int64_t detail)
{
    MPIDO_ASSERT(reader >= MPIDO_NEIGHBORS && reader < channel->size);
    MPIDO_ASSERT(bytes <= channel->chunk_bytes);
    const int index = MPIDO_Channel_line(channel, post);
    MPIDO_Control_line *line = &channel->area->lines[index];
    MPIDO_Own_line *own = &channel->own_lines[index];
    line->bytes = (int32_t)bytes;
    line->detail = (int32_t)detail;
    if (bytes > MPIDO_INLINE_BYTES) {
        const MPIDO_Staging_place staged = {MPIDO_portion.owner,
                                            own->unstaged ? MPIDO_UNSTAGED : own->buffer.offset};
        line->buffer.place = own->has_shuttle ? own->shuttle : staged;
        line->buffer.address = own->unstaged ? (uintptr_t)own->unstaged->payload : 0;
        line->buffer.has_one_reader = reader >= 0 || channel->size == 2;
        line->buffer.is_shuttle = own->has_shuttle;
        MPIDO_shuttles.bytes_posted += own->has_shuttle ? (unsigned long long)bytes : 0;
        own->has_shuttle = false;
    }
    atomic_store_explicit(&line->flag, MPIDO_Channel_flag(channel, post), memory_order_release);
    own->free_at = (MPIDO_Ack){channel->call, post + 1};
    own->reader = reader;
    own->reserved_in = 0;
    channel->last_posted = channel->last_length = bytes;
    channel->events++;
}

/* A control line is two cache lines. If the last post reached into the second, so will the next,
 * most likely. Both are then fetched together, and not one after the other. */
static inline bool MPIDO_Channel_expects_both_halves(const MPIDO_Channel *channel)
{
    return channel->last_length > MPIDO_INLINE_BYTES - MPIDO_CACHE_LINE &&
           channel->last_length <= MPIDO_INLINE_BYTES;
}

/* The payload stays valid until this rank acknowledges it, or peeks at another of that peer's. */
static inline MPIDO_Post MPIDO_Channel_peek(MPIDO_Channel *channel, int peer, int64_t post)
{
    MPIDO_ASSERT(peer >= 0 && peer < channel->size && peer != channel->rank);
    const int index = MPIDO_Channel_line(channel, post);
    const MPIDO_Control_line *line = &channel->peers[peer].area->lines[index];
    const uint64_t flag = MPIDO_Channel_flag(channel, post);
    for (const bool both_halves = MPIDO_Channel_expects_both_halves(channel);;) {
        if (both_halves)
            __builtin_prefetch((const char *)line + MPIDO_CACHE_LINE);
        if (atomic_load_explicit(&line->flag, memory_order_acquire) == flag)
            break;
        if (channel->spins_left == 0) {
            channel->awaited = peer;
            return (MPIDO_Post){0};
        }
        channel->spins_left--;
        MPIDO_Progress_pause();
    }
    const char *payload = line->payload;
    channel->last_length = line->bytes;
    if (line->bytes > MPIDO_INLINE_BYTES) {
        const MPIDO_Staging_place place = line->buffer.place;
        payload = MPIDO_Region_mapped(&MPIDO_arena.staging, place.owner, 0);
        if (!payload || place.offset == MPIDO_UNSTAGED)
            return MPIDO_Channel_fetch(channel, peer, post);
        payload += place.offset;
        if (line->buffer.has_one_reader)
            MPIDO_Channel_begin_sole_read(channel, post, line, payload);
    }
    channel->events++;
    return (MPIDO_Post){payload, line->bytes, line->detail};
}

/* Acknowledges the posts of all ranks up to and including this number, which may then be
 * overwritten. */
static inline void MPIDO_Channel_ack(MPIDO_Channel *channel, int64_t post)
{
    atomic_store_explicit(&channel->area->ack_posts, post + 1, memory_order_release);
    if (channel->arrived)
        MPIDO_Channel_keep_shuttles(channel, post);
}

/* The count of posts in the ack of a rank that only waits for its own to be read. */
#define MPIDO_ACK_DRAINING INT64_MAX

/* For a rank that will read no more in this call. No writer then waits for it. */
static inline void MPIDO_Channel_ack_all(MPIDO_Channel *channel)
{
    MPIDO_Channel_ack(channel, MPIDO_ACK_DRAINING - 2);
}

/* Whether a peer has made all its posts of this call, and will give this rank nothing more. */
bool MPIDO_Channel_peer_is_done(const MPIDO_Channel *channel, int peer);

/* A protocol calls this when it knows that all ranks have entered the present call. All posts of
 * earlier calls have then been read, so reusing their lines needs no load of any ack. */
static inline void MPIDO_Channel_all_arrived(MPIDO_Channel *channel)
{
    channel->all_reached = channel->call;
}

/* While a call `uses_private_memory`, it must serve its readers whenever it is polled. Once it has
 * nothing else to do it must drain, until that returns true, and only then leave. */
void MPIDO_Channel_serve(MPIDO_Channel *channel);
bool MPIDO_Channel_drain(MPIDO_Channel *channel);

/* Acknowledges the whole call. The count of posts is cleared first, or a peer could take it for a
 * count in the next call. The control line that the next call will use is still in its last
 * readers' caches, so it is prefetched for writing. */
static inline void MPIDO_Channel_leave_call(MPIDO_Channel *channel)
{
    MPIDO_ASSERT(!channel->uses_private_memory);
    if (channel->arrived)
        MPIDO_Channel_keep_shuttles(channel, INT64_MAX);
    MPIDO_Control_area *area = channel->area;
    atomic_store_explicit(&area->ack_posts, 0, memory_order_release);
    atomic_store_explicit(&area->ack_call, ++channel->call, memory_order_release);
    const char *next = (const char *)&area->lines[MPIDO_Channel_line(channel, 0)];
    MPIDO_Cache_claim(next);
    if (MPIDO_Channel_expects_both_halves(channel))
        MPIDO_Cache_claim(next + MPIDO_CACHE_LINE);
}

/* Prefetches a short payload's buffer for writing. That takes longer than for one control line, so
 * it is done a call earlier: for the call after the next. */
static inline void MPIDO_Channel_prefetch(const MPIDO_Channel *channel, int64_t bytes)
{
    const MPIDO_Staging_buffer *buffer = &channel->own_lines[MPIDO_Channel_line(channel, 1)].buffer;
    for (int64_t at = 0; at < MPIDO_Min(bytes, buffer->bytes); at += MPIDO_CACHE_LINE)
        MPIDO_Cache_claim(MPIDO_staging.base + buffer->offset + at);
}

/* A striped payload has a stripe for each peer of its writer, in rank order, and none for the
 * writer itself. This is the index of a reader's stripe. */
static inline int MPIDO_Channel_stripe(int writer, int reader)
{
    MPIDO_ASSERT(writer != reader);
    return reader - (reader > writer);
}

/* The longest stripe that a chunk has room for, in whole cache lines. */
static inline int64_t MPIDO_Channel_stripe_bytes(const MPIDO_Channel *channel)
{
    const int32_t stripes = channel->size > 1 ? channel->size - 1 : 1;
    return ((int32_t)channel->chunk_bytes / stripes) & -64;
}

/* The other ranks, starting above this one and wrapping round, so that the ranks do not all read
 * the same peer at once. */
static inline int MPIDO_Channel_nth_peer(const MPIDO_Channel *channel, int nth)
{
    MPIDO_ASSERT(nth >= 0 && nth < channel->size - 1);
    const int peer = channel->rank + 1 + nth;
    return peer < channel->size ? peer : peer - channel->size;
}

#endif
