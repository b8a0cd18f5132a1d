#include "meter.h"

#include <stdlib.h>

#include "domains.h"
#include "memory.h"
#include "transport/shm/channel.h"
#include "transport/shm/single_copy.h"

typedef struct Meter {
    const MPIDO_Channel *channel;
    uint64_t events, flags[MPIDO_CONTROL_LINES]; /* when last read */
    struct Meter *next;
    int ranks[]; /* in the world */
} Meter;

__typeof__(MPIDO_Channel_connect) __wrap_MPIDO_Channel_connect, __real_MPIDO_Channel_connect;
__typeof__(MPIDO_Channel_close) __wrap_MPIDO_Channel_close, __real_MPIDO_Channel_close;
__typeof__(MPIDO_Single_copy_read) __wrap_MPIDO_Single_copy_read;
__typeof__(MPIDO_Single_copy_write) __wrap_MPIDO_Single_copy_write;

static void read_meter(Meter *meter, Work *work)
{
    const MPIDO_Channel *channel = meter->channel;
    work->flags += (int64_t)(channel->events - meter->events);
    meter->events = channel->events;
    for (int index = 0; index < MPIDO_CONTROL_LINES; index++) {
        const MPIDO_Control_line *line = &channel->area->lines[index];
        if (line->flag != meter->flags[index]) {
            domains_count_post(channel, meter->ranks, index);
            work->staged_bytes += line->bytes;
            work->unstaged_posts +=
                line->bytes > MPIDO_INLINE_BYTES && line->buffer.place.offset == MPIDO_UNSTAGED;
        }
        meter->flags[index] = line->flag;
    }
}

void meters_read(Rank *rank)
{
    for (Meter *meter = rank->meters; meter; meter = meter->next)
        if (meter->channel && meter->channel->events != meter->events)
            read_meter(meter, &rank->work);
}

void meters_remove(Rank *rank)
{
    while (rank->meters) {
        Meter *meter = rank->meters;
        rank->meters = meter->next;
        free(meter);
    }
}

MPIDO_Status __wrap_MPIDO_Channel_connect(MPIDO_Channel *channel,
                                          const MPIDO_Channel_address addresses[])
{
    const MPIDO_Status status = __real_MPIDO_Channel_connect(channel, addresses);
    if (channel->call == 0)
        return status;
    Meter *meter = allocate(1, sizeof *meter + (size_t)channel->size * sizeof *meter->ranks);
    *meter = (Meter){.channel = channel, .next = world.acting->meters};
    for (int nth = 0; nth < channel->size; nth++)
        meter->ranks[(channel->rank + nth) % channel->size] = addresses[nth].owner;
    for (int index = 0; index < MPIDO_CONTROL_LINES; index++)
        meter->flags[index] = channel->area->lines[index].flag;
    world.acting->meters = meter;
    return status;
}

void __wrap_MPIDO_Channel_close(MPIDO_Channel *channel)
{
    meters_read(world.acting);
    for (Meter *meter = world.acting->meters; meter; meter = meter->next)
        if (meter->channel == channel)
            meter->channel = NULL;
    __real_MPIDO_Channel_close(channel);
}

/* Without the system call, so that sanitizers see the copy and no sandbox forbids it. */
static MPIDO_Status copy_across(void *to, const void *from, int64_t bytes)
{
    world.acting->work.copied_bytes += bytes;
    MPIDO_Copy_bytes(to, from, bytes);
    return MPIDO_OK;
}

MPIDO_Status __wrap_MPIDO_Single_copy_read(int pid, void *to, uint64_t from, int64_t bytes)
{
    return pid ? copy_across(to, (const void *)(uintptr_t)from, bytes) : MPIDO_COPY_FAILED;
}

MPIDO_Status __wrap_MPIDO_Single_copy_write(int pid, uint64_t to, const void *from, int64_t bytes)
{
    return pid ? copy_across((void *)(uintptr_t)to, from, bytes) : MPIDO_COPY_FAILED;
}
