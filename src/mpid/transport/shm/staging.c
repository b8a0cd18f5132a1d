#include "transport/shm/staging.h"

#include <sys/mman.h>
#include <unistd.h>

#include "topology/world.h"
#include "transport/shm/arena.h"

enum { ALIGNMENT = 128 };

MPIDO_Staging MPIDO_staging;

void MPIDO_Staging_finalize(void)
{
    MPIDO_staging = (MPIDO_Staging){0};
}

/* On an EPYC, writing a cache line is several times faster once it has left its last reader's L2
 * cache, so the cycle is twice as long as that. On a Xeon such a line must come from further away,
 * and it is faster to write the same lines again. */
static int64_t cycle_bytes(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_is("intel"))
        return MPIDO_Arena_chunk_bytes(2);
#endif
    return 2 * MPIDO_World_caches().l2_bytes + MPIDO_Arena_chunk_bytes(2);
}

static MPIDO_Staging_buffer **link_above(MPIDO_Staging_buffer *buffer)
{
    return buffer ? &buffer->above : &MPIDO_staging.lowest;
}

void MPIDO_Staging_give(MPIDO_Staging_buffer *buffer)
{
    if (buffer->bytes == 0)
        return;
    if (MPIDO_staging.behind_cursor == buffer)
        MPIDO_staging.behind_cursor = buffer->below;
    *link_above(buffer->below) = buffer->above;
    if (buffer->above)
        buffer->above->below = buffer->below;
    buffer->bytes = 0;
}

static void move_cursor_past(MPIDO_Staging_buffer *buffer)
{
    MPIDO_staging.behind_cursor = buffer;
    MPIDO_staging.cursor = buffer ? buffer->offset + buffer->bytes : 0;
}

/* Moves the cursor up to a gap of `bytes` that ends no later than `end`. */
static bool find_gap(int64_t bytes, int64_t end, bool (*is_idle)(MPIDO_Staging_buffer *other))
{
    while (MPIDO_staging.cursor + bytes <= end) {
        MPIDO_Staging_buffer *next = *link_above(MPIDO_staging.behind_cursor);
        if (!next || next->offset >= MPIDO_staging.cursor + bytes)
            return true;
        if (is_idle(next))
            MPIDO_Staging_give(next);
        else
            move_cursor_past(next);
    }
    return false;
}

/* Without this the first thousand posts would each take a page fault, which is also all that
 * happens if madvise fails. Doubling keeps a rank that posts little from touching much. */
static void fault_in(int64_t end)
{
    const int64_t from = MPIDO_staging.faulted_in;
    const int64_t to = MPIDO_Max(end, MPIDO_Min(2 * end, cycle_bytes()));
    MPIDO_staging.faulted_in =
        MPIDO_Min(MPIDO_Round_up(to, sysconf(_SC_PAGESIZE)), MPIDO_arena.staging.portion_bytes);
#ifdef MADV_POPULATE_WRITE
    madvise(MPIDO_staging.base + from, (size_t)(MPIDO_staging.faulted_in - from),
            MADV_POPULATE_WRITE);
#else
    (void)from;
#endif
}

static bool is_mapped(void)
{
    return MPIDO_staging.base || (MPIDO_staging.base = MPIDO_Arena_own_staging());
}

int64_t MPIDO_Staging_set_aside(int64_t bytes)
{
    const int64_t all = MPIDO_arena.staging.portion_bytes;
    const int64_t set_aside = MPIDO_staging.set_aside + MPIDO_Round_up(bytes, ALIGNMENT);
    if (set_aside > all / 2 || !is_mapped())
        return -1;
    for (const MPIDO_Staging_buffer *buffer = MPIDO_staging.lowest; buffer; buffer = buffer->above)
        if (buffer->offset + buffer->bytes > all - set_aside)
            return -1;
    MPIDO_staging.set_aside = set_aside;
    return all - set_aside;
}

bool MPIDO_Staging_take(MPIDO_Staging_buffer *buffer, int64_t bytes,
                        bool (*is_idle)(MPIDO_Staging_buffer *other))
{
    MPIDO_ASSERT(buffer->bytes == 0 && bytes > 0);
    MPIDO_Staging *staging = &MPIDO_staging;
    if (!is_mapped())
        return false;
    bytes = MPIDO_Round_up(bytes, ALIGNMENT);
    const int64_t all = MPIDO_arena.staging.portion_bytes - staging->set_aside;
    if (!find_gap(bytes, MPIDO_Min(all, cycle_bytes()), is_idle)) {
        move_cursor_past(NULL);
        if (!find_gap(bytes, all, is_idle))
            return false;
    }
    MPIDO_Staging_buffer **link = link_above(staging->behind_cursor);
    *buffer = (MPIDO_Staging_buffer){(int32_t)staging->cursor, (int32_t)bytes,
                                     staging->behind_cursor, *link};
    *link = buffer;
    if (buffer->above)
        buffer->above->below = buffer;
    move_cursor_past(buffer);
    if (staging->cursor > staging->faulted_in)
        fault_in(staging->cursor);
    return true;
}
