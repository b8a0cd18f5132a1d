/* Opening and closing a channel. */
#include "transport/shm/channel.h"

#include <string.h>

#include "transport/shm/single_copy.h"
#include "util/pool.h"

static void release(MPIDO_Channel *channel)
{
    for (int index = 0; index < MPIDO_CONTROL_LINES; index++) {
        MPIDO_Own_line *own = &channel->own_lines[index];
        MPIDO_Staging_give(&own->buffer);
        if (own->has_shuttle)
            MPIDO_Shuttle_keep(channel->partner, own->shuttle);
    }
    if (channel->area && !channel->is_broken)
        MPIDO_Arena_give_area(channel->area_offset);
    MPIDO_Pool_give(channel);
}

static bool all_posts_were_read(MPIDO_Channel *channel)
{
    for (int index = 0; index < MPIDO_CONTROL_LINES; index++)
        if (!MPIDO_Channel_line_is_free(channel, &channel->own_lines[index]))
            return false;
    return true;
}

static void release_retired(bool only_if_read)
{
    for (MPIDO_Channel **link = &MPIDO_portion.retired, *channel; (channel = *link);) {
        if (only_if_read && !all_posts_were_read(channel)) {
            link = &channel->next_retired;
        } else {
            *link = channel->next_retired;
            release(channel);
        }
    }
}

/* The decision goes by the count of open channels, which follows from the program alone. The bits
 * of a sum differ between shared memory and messages, and must not depend on timing. */
static void take_area(MPIDO_Channel *channel)
{
    if (channel->chunk_bytes == 0 || MPIDO_portion.open_channels >= MPIDO_arena.max_channels)
        return;
    if (!MPIDO_portion.first_free)
        release_retired(true);
    if ((channel->area_offset = MPIDO_Arena_take_area()) < 0)
        return;
    MPIDO_portion.open_channels++;
    channel->area = MPIDO_Arena_area(MPIDO_portion.owner, channel->area_offset);
    channel->area->pid = MPIDO_single_copy.pid;
}

MPIDO_Channel *MPIDO_Channel_create(int rank, int size, MPIDO_Channel_address *address)
{
    MPIDO_ASSERT(rank >= 0 && rank < size);
    const size_t per_peer = sizeof(MPIDO_Channel_peer) + sizeof(const void *);
    const size_t bytes = sizeof(MPIDO_Channel) + (size_t)size * per_peer;
    MPIDO_Channel *channel = MPIDO_Pool_take((int64_t)bytes);
    if (!channel)
        return NULL;
    memset(channel, 0, bytes);
    channel->rank = rank;
    channel->size = size;
    channel->chunk_bytes = MPIDO_Arena_chunk_bytes(size);
    channel->all_reached = 1;
    channel->operands = (const void **)(void *)&channel->peers[size];
    for (int index = 0; index < MPIDO_CONTROL_LINES; index++)
        channel->own_lines[index].channel = channel;
    take_area(channel);
    *address = (MPIDO_Channel_address){MPIDO_portion.owner, -1, 0};
    if (channel->area) {
        address->offset = (int32_t)channel->area_offset;
        address->first_call = atomic_load_explicit(&channel->area->ack_call, memory_order_relaxed);
    }
    return channel;
}

/* The peers take the channel to be open, so this rank cannot turn to messages. Its calls fail, and
 * to the peers it seems to have left them all, so they get an error and do not wait. The area can
 * never be used again. */
static void mark_broken(MPIDO_Channel *channel)
{
    static MPIDO_Control_area unseen;
    atomic_store_explicit(&channel->area->ack_call, UINT64_MAX, memory_order_release);
    channel->area = &unseen;
    channel->is_broken = true;
}

MPIDO_Status MPIDO_Channel_connect(MPIDO_Channel *channel, const MPIDO_Channel_address addresses[])
{
    uint64_t first_call = 1; /* the zero flag of a new area matches no call */
    for (int nth = 0; nth < channel->size; nth++) {
        if (addresses[nth].offset < 0)
            return MPIDO_OK;
        if (addresses[nth].first_call > first_call)
            first_call = addresses[nth].first_call;
    }
    channel->call = channel->next_call = channel->all_reached = first_call;
    channel->partner_node_rank = channel->size == 2 ? addresses[1].owner : -1;
    for (int nth = 0; nth < channel->size; nth++) {
        MPIDO_Channel_peer *peer = &channel->peers[(channel->rank + nth) % channel->size];
        if (!(peer->area = MPIDO_Arena_area(addresses[nth].owner, addresses[nth].offset))) {
            mark_broken(channel);
            return MPIDO_NO_MEMORY;
        }
    }
    atomic_store_explicit(&channel->area->ack_call, first_call, memory_order_release);
    return MPIDO_OK;
}

MPIDO_Channel *MPIDO_Channel_open(MPIDO_Channel *requested)
{
    if (requested && requested->call > 0)
        return requested;
    MPIDO_Channel_close(requested);
    return NULL;
}

void MPIDO_Channel_close(MPIDO_Channel *channel)
{
    if (!channel)
        return;
    MPIDO_portion.open_channels -= channel->area != NULL;
    /* The list of neighbors is about to be freed, so their posts now wait for all ranks. */
    for (int index = 0; index < MPIDO_CONTROL_LINES; index++)
        if (channel->own_lines[index].reader == MPIDO_NEIGHBORS)
            channel->own_lines[index].reader = MPIDO_EVERYONE;
    /* Whether its posts have been read is found out later, when their memory is wanted. */
    if (channel->events == 0) {
        release(channel);
    } else {
        channel->next_retired = MPIDO_portion.retired;
        MPIDO_portion.retired = channel;
    }
}

void MPIDO_Channels_finalize(void)
{
    release_retired(false);
    MPIDO_Shuttles_finalize();
    MPIDO_Staging_finalize();
}
