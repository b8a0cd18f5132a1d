#include "shm/heap.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* An allocation begins with a page that holds its length. */
enum { GRAIN = 64 * 1024, PREFIX = 4096, SHORTEST = 16 * 1024 };

static MPIDO_Region heap = {.page_bytes = GRAIN};
static int64_t allocations;

static bool address_space_is_free(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

MPIDO_Region_key MPIDO_Heap_create(void)
{
    if (MPIDO_Region_accounting_is_strict() || !address_space_is_free())
        return (MPIDO_Region_key){.descriptor = -1};
    return MPIDO_Region_create(&heap, "MPI_Alloc_mem",
                               sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

bool MPIDO_Heap_open(const MPIDO_Region_key *key)
{
    return address_space_is_free() && MPIDO_Region_open(&heap, key);
}

bool MPIDO_Heap_exists(void)
{
    return heap.bytes > 0;
}

void MPIDO_Heap_close(void)
{
    if (allocations == 0)
        MPIDO_Region_close(&heap);
}

void *MPIDO_Heap_alloc(int64_t bytes)
{
    if (bytes < SHORTEST || bytes > heap.bytes || !MPIDO_Region_map(&heap))
        return NULL;
    const int64_t length = MPIDO_Round_up(PREFIX + bytes, GRAIN);
    const int64_t offset = MPIDO_Region_take(&heap, length);
    if (!offset)
        return NULL;
    char *start = heap.base + offset;
    madvise(start, (size_t)length, MADV_DODUMP);
    *(int64_t *)(void *)start = length;
    allocations++;
    return start + PREFIX;
}

bool MPIDO_Heap_free(void *memory)
{
    if (!MPIDO_Heap_offset(memory))
        return false;
    char *start = (char *)memory - PREFIX;
    const int64_t length = *(const int64_t *)(void *)start;
    madvise(start, (size_t)length, MADV_REMOVE);
    madvise(start, (size_t)length, MADV_DONTDUMP);
    MPIDO_Region_give(&heap, start - heap.base, length);
    allocations--;
    return true;
}

int64_t MPIDO_Heap_offset(const void *address)
{
    const uintptr_t offset = (uintptr_t)address - (uintptr_t)heap.base;
    return heap.base && offset < (uintptr_t)heap.bytes ? (int64_t)offset : 0;
}

char *MPIDO_Heap_address(int64_t offset)
{
    return MPIDO_Region_map(&heap) ? heap.base + offset : NULL;
}
