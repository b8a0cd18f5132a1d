#include "transport/shm/arena.h"

#include <stdlib.h>
#include <unistd.h>

#include "topology/world.h"

enum { HEADER_BYTES = 1024, FULL_STRIPE = 2048, FIRST_CONTROL_ZONE = 64 * 1024 };

/* A closed channel keeps its control area until the peers have read its posts. One area in eight is
 * held back for those, so that whether a channel can be opened does not depend on how far the peers
 * have come. */
enum { AREAS_PER_SPARE = 8 };

static const int64_t AREA_BYTES = sizeof(MPIDO_Control_area);

MPIDO_Arena MPIDO_arena;
MPIDO_Portion MPIDO_portion;

static int64_t whole_pages(int64_t bytes)
{
    return bytes - bytes % sysconf(_SC_PAGESIZE);
}

/* A quarter of the limit, but 4 MiB or half if that is little. Offsets in it have 32 bits. */
static int64_t staging_bytes(int64_t limit)
{
    const int64_t wanted = MPIDO_Min(MPIDO_Max(limit / 4, 4 * MPIDO_MIB), 1024 * MPIDO_MIB);
    return whole_pages(MPIDO_Min(wanted, limit / 2));
}

/* Offsets in it have 32 bits too, which leaves room for 700,000 channels. */
static int64_t control_bytes(int64_t limit)
{
    return whole_pages(MPIDO_Min(limit - staging_bytes(limit), 1024 * MPIDO_MIB));
}

int64_t MPIDO_Arena_file_bytes(int owners, int64_t limit)
{
    if (staging_bytes(limit) == 0)
        return 0;
    return MPIDO_SHM_FILE_START + owners * (staging_bytes(limit) + control_bytes(limit));
}

static int count_areas(const MPIDO_Region *control)
{
    int64_t areas = 0;
    for (int zone = 0; zone < control->zones; zone++)
        areas += MPIDO_Region_zone_bytes(control, zone) / AREA_BYTES;
    return (int)areas;
}

/* Each post costs its reader two cache misses in a row, so long ones are better. But those in
 * flight must stay in the L2 cache, beside the input and output that pass through it. */
static int64_t full_chunk_bytes(int ranks, int64_t l2_bytes)
{
    const int64_t piece = MPIDO_Min(MPIDO_Max(l2_bytes / 8, 64 * MPIDO_KIB), MPIDO_LONGEST_PIECE);
    return MPIDO_Max(MPIDO_Round_up(piece, 1024) + HEADER_BYTES, (int64_t)ranks * FULL_STRIPE);
}

bool MPIDO_Arena_init(int owner, int owners, int64_t limit)
{
    MPIDO_Arena *arena = &MPIDO_arena;
    const int descriptor = arena->file.descriptor;
    const int64_t staging = staging_bytes(limit);
    arena->staging = (MPIDO_Region){descriptor, owners, .start = MPIDO_SHM_FILE_START,
                                    .portion_bytes = staging, .first_zone_bytes = staging};
    arena->control = (MPIDO_Region){
        descriptor, owners, .start = MPIDO_SHM_FILE_START + owners * staging,
        .portion_bytes = control_bytes(limit), .first_zone_bytes = FIRST_CONTROL_ZONE};
    arena->commits = MPIDO_Shm_accounting_is_strict();
    arena->zeros = calloc(1, (size_t)MPIDO_Min(full_chunk_bytes(owners, INT64_MAX), staging));
    if (!arena->zeros || !MPIDO_Region_init(&arena->staging) || !MPIDO_Region_init(&arena->control))
        return false;
    const int areas = count_areas(&arena->control);
    arena->max_channels = areas - (int)MPIDO_Divide_up(areas, AREAS_PER_SPARE);
    MPIDO_portion = (MPIDO_Portion){.owner = owner};
    return true;
}

void MPIDO_Arena_finalize(void)
{
    MPIDO_Region_finalize(&MPIDO_arena.staging);
    MPIDO_Region_finalize(&MPIDO_arena.control);
    MPIDO_Shm_file_close(&MPIDO_arena.file);
    free((void *)MPIDO_arena.zeros);
    MPIDO_arena = (MPIDO_Arena){0};
    MPIDO_portion = (MPIDO_Portion){0};
}

int64_t MPIDO_Arena_chunk_bytes(int ranks)
{
    const int64_t staging = MPIDO_arena.staging.portion_bytes;
    const int64_t shortest =
        MPIDO_Max(MPIDO_SHORTEST_CHUNK, (int64_t)ranks * MPIDO_SHORTEST_STRIPE);
    if (staging < MPIDO_FEWEST_CHUNKS * shortest)
        return 0;
    const int64_t full = full_chunk_bytes(ranks, MPIDO_World_caches().l2_bytes);
    return MPIDO_Max(MPIDO_Min(full, staging / MPIDO_CONTROL_LINES), shortest);
}

static char *own_address(MPIDO_Region *region, int64_t offset)
{
    const int owner = MPIDO_portion.owner, zone = MPIDO_Region_zone(region, offset);
    if (MPIDO_arena.commits && !MPIDO_Region_mapped(region, owner, zone) &&
        !MPIDO_Region_commit(region, owner, zone))
        return NULL;
    return MPIDO_Region_address(region, owner, offset);
}

char *MPIDO_Arena_own_staging(void)
{
    return own_address(&MPIDO_arena.staging, 0);
}

static int64_t take_unused_area(void)
{
    MPIDO_Region *control = &MPIDO_arena.control;
    int64_t offset = MPIDO_portion.unused;
    const int last_zone = MPIDO_Region_zone(control, offset + AREA_BYTES - 1);
    offset = MPIDO_Max(offset, MPIDO_Region_zone_start(control, last_zone));
    if (offset + AREA_BYTES > control->portion_bytes || !own_address(control, offset))
        return -1;
    MPIDO_portion.unused = offset + AREA_BYTES;
    return offset;
}

int64_t MPIDO_Arena_take_area(void)
{
    if (!MPIDO_portion.first_free)
        return take_unused_area();
    const int64_t offset = MPIDO_portion.first_free - 1;
    MPIDO_portion.first_free = MPIDO_Arena_area(MPIDO_portion.owner, offset)->next_free;
    return offset;
}

void MPIDO_Arena_give_area(int64_t offset)
{
    MPIDO_Arena_area(MPIDO_portion.owner, offset)->next_free = MPIDO_portion.first_free;
    MPIDO_portion.first_free = offset + 1;
}
