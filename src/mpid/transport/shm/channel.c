/* When a control line is free again, and where its next payload goes. */
#include "transport/shm/channel.h"

#include "transport/shm/single_copy.h"
#include "util/pool.h"

static bool has_reached(MPIDO_Ack ack, MPIDO_Ack goal)
{
    return ack.call > goal.call || (ack.call == goal.call && ack.posts >= goal.posts);
}

static bool peer_acked(MPIDO_Channel *channel, int peer, MPIDO_Ack goal)
{
    MPIDO_Ack *seen = &channel->peers[peer].seen;
    if (has_reached(*seen, goal))
        return true;
    /* The two loads are not atomic together. If the peer moves to a later call between them, the
     * count of posts belongs to that call. But the peer has then finished the call that was loaded,
     * so any count is true of it. */
    const MPIDO_Control_area *area = channel->peers[peer].area;
    seen->call = atomic_load_explicit(&area->ack_call, memory_order_acquire);
    seen->posts = atomic_load_explicit(&area->ack_posts, memory_order_acquire);
    channel->awaited = peer;
    return has_reached(*seen, goal);
}

/* Since every ack is looked at anyway, it notes the oldest call that any rank is still in. */
static bool everyone_acked(MPIDO_Channel *channel, MPIDO_Ack goal)
{
    uint64_t slowest = channel->call;
    for (int nth = 0; nth < channel->size - 1; nth++) {
        const int peer = MPIDO_Channel_nth_peer(channel, nth);
        if (!peer_acked(channel, peer, goal))
            return false;
        if (channel->peers[peer].seen.call < slowest)
            slowest = channel->peers[peer].seen.call;
    }
    if (slowest > channel->all_reached)
        channel->all_reached = slowest;
    return true;
}

bool MPIDO_Channel_readers_acked(MPIDO_Channel *channel, const MPIDO_Own_line *own)
{
    if (own->reader == MPIDO_EVERYONE)
        return everyone_acked(channel, own->free_at);
    if (own->reader != MPIDO_NEIGHBORS)
        return peer_acked(channel, own->reader, own->free_at);
    for (int nth = 0; nth < channel->neighbor_count; nth++)
        if (!peer_acked(channel, channel->neighbors[nth], own->free_at))
            return false;
    return true;
}

static bool is_idle(MPIDO_Staging_buffer *buffer)
{
    const MPIDO_Own_line *own = MPIDO_OWNER(buffer, MPIDO_Own_line, buffer);
    MPIDO_Channel *channel = own->channel;
    return own->reserved_in != channel->call && MPIDO_Channel_line_is_free(channel, own);
}

/* Whether staging will come free by this channel's own progress. No protocol needs more than
 * MPIDO_FEWEST_CHUNKS posts in flight, so it is safe to wait for any older one. */
static bool has_old_post_in_staging(MPIDO_Channel *channel, int64_t post)
{
    for (int index = 0; index < MPIDO_CONTROL_LINES; index++) {
        const MPIDO_Own_line *own = &channel->own_lines[index];
        const bool is_old = own->free_at.call < channel->call ||
                            own->free_at.posts - 1 + MPIDO_FEWEST_CHUNKS <= post;
        if (own->buffer.bytes > 0 && is_old && !MPIDO_Channel_line_is_free(channel, own))
            return true;
    }
    return false;
}

/* A short payload stays in the line's buffer, which can then be prefetched. A long one moves on
 * with the cursor. */
static bool find_staging(const MPIDO_Channel *channel, MPIDO_Own_line *own, int64_t bytes)
{
    if (bytes < MPIDO_LONG_PAYLOAD && bytes <= own->buffer.bytes)
        return true;
    MPIDO_Staging_give(&own->buffer);
    const int64_t shortest = MPIDO_Min(MPIDO_LONG_PAYLOAD, channel->chunk_bytes);
    return MPIDO_Staging_take(&own->buffer, MPIDO_Max(bytes, shortest), is_idle);
}

static bool find_private_memory(MPIDO_Channel *channel, MPIDO_Own_line *own, int64_t bytes)
{
    own->unstaged = MPIDO_Pool_take((int64_t)sizeof *own->unstaged + bytes);
    if ((channel->lacks_memory = !own->unstaged))
        return false;
    own->unstaged->bytes = bytes;
    MPIDO_single_copy.bytes_unstaged += (unsigned long long)bytes;
    return channel->uses_private_memory = true;
}

/* ---- Shuttles ---- */

static MPIDO_Partner *partner_of(MPIDO_Channel *channel)
{
    if (!channel->partner && channel->partner_node_rank >= 0)
        channel->partner = MPIDO_Partner_find(channel->partner_node_rank);
    return channel->partner;
}

/* The line still has a shuttle if its last post was of a failure, and so had no payload. */
static bool find_shuttle(MPIDO_Channel *channel, MPIDO_Own_line *own)
{
    if (!own->has_shuttle && partner_of(channel))
        own->has_shuttle = MPIDO_Shuttle_take(channel->partner, &own->shuttle);
    return own->has_shuttle;
}

static char *address_of(MPIDO_Staging_place shuttle)
{
    return MPIDO_Region_mapped(&MPIDO_arena.staging, shuttle.owner, 0) + shuttle.offset;
}

/* The only reader of a post prefetches its first lines all at once, where a copy would miss on one
 * after the other. It prefetches for writing, since it will write a shuttle next. A shuttle is
 * noted, to be kept when the post is acknowledged. */
void MPIDO_Channel_begin_sole_read(MPIDO_Channel *channel, int64_t post,
                                   const MPIDO_Control_line *line, const char *payload)
{
    enum { FETCHED_AT_ONCE = 4096 };
    const int64_t bytes = MPIDO_Min(line->bytes, FETCHED_AT_ONCE);
    for (int64_t at = 0; at < bytes; at += MPIDO_CACHE_LINE)
        MPIDO_Cache_claim(payload + at);
    if (!line->buffer.is_shuttle)
        return;
    const int index = MPIDO_Channel_line(channel, post);
    channel->arrivals[index] = (MPIDO_Arrival){post, line->buffer.place};
    channel->arrived |= (uint8_t)(1U << index);
}

void MPIDO_Channel_keep_shuttles(MPIDO_Channel *channel, int64_t last_post)
{
    for (unsigned left = channel->arrived; left; left &= left - 1) {
        const int index = __builtin_ctz(left);
        if (channel->arrivals[index].post > last_post)
            continue;
        channel->arrived &= (uint8_t) ~(1U << index);
        if (partner_of(channel))
            MPIDO_Shuttle_keep(channel->partner, channel->arrivals[index].shuttle);
    }
}

char *MPIDO_Channel_reply_in_place(MPIDO_Channel *channel, int64_t post, int64_t read)
{
    const int index = MPIDO_Channel_line(channel, read);
    MPIDO_Own_line *own = &channel->own_lines[MPIDO_Channel_line(channel, post)];
    if (own->reserved_in != channel->call || own->unstaged || !(channel->arrived >> index & 1) ||
        !partner_of(channel))
        return NULL;
    if (own->has_shuttle)
        MPIDO_Shuttle_keep(channel->partner, own->shuttle);
    own->shuttle = channel->arrivals[index].shuttle;
    own->has_shuttle = channel->reserved_shuttle = true;
    channel->arrived &= (uint8_t) ~(1U << index);
    return address_of(own->shuttle);
}

/* ---- Reserving ---- */

char *MPIDO_Channel_reserve_buffer(MPIDO_Channel *channel, int64_t post, int64_t bytes)
{
    MPIDO_Own_line *own = &channel->own_lines[MPIDO_Channel_line(channel, post)];
    if (own->reserved_in != channel->call) {
        channel->lacks_memory = false;
        if (own->unstaged) {
            MPIDO_Pool_give(own->unstaged);
            own->unstaged = NULL;
        }
        if (!find_shuttle(channel, own) && !find_staging(channel, own, bytes) &&
            (has_old_post_in_staging(channel, post) || !find_private_memory(channel, own, bytes)))
            return NULL;
        own->reserved_in = channel->call;
    }
    if ((channel->reserved_shuttle = own->has_shuttle))
        return address_of(own->shuttle);
    return own->unstaged ? own->unstaged->payload : MPIDO_staging.base + own->buffer.offset;
}
