#include "transport/shm/heap.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "transport/shm/malloc_hooks.h"
#include "transport/shm/pages.h"
#include "transport/shm/private_copy.h"
#include "transport/shm/region.h"

/* A block takes whole pages of one zone. Its first PREFIX bytes hold a Header, and the
 * application's buffer follows. */
enum { PAGE_BYTES = 64 * 1024, PREFIX = MPIDO_SHARED_BLOCK_ALIGNMENT, SHORTEST = 16 * 1024 };
enum { FIRST_ZONE_BYTES = 4 * 1024 * 1024, MAX_ZONES = 48 };

typedef struct {
    int64_t length;
    uintptr_t mark; /* mark_of(block) while MPI_Alloc_mem has given it out, and otherwise 0 */
} Header;

/* The heap is left out of core dumps, and each block is put back in. That splits the mapping, and
 * the kernel limits a process's mappings (vm.max_map_count), so only this many are dumped. */
enum { MAX_DUMPED = 4096 };

static struct {
    MPIDO_Shm_file file;
    MPIDO_Region region; /* stays mapped after finalizing, until the last buffer is freed */
    int owner;
    bool in_use;     /* from a successful init until finalizing */
    bool is_private; /* in the child of a fork */
    bool failed_to_map;
    int64_t buffers; /* allocated by this rank, and not yet freed */
    uint64_t *bitmaps[MAX_ZONES];
    char *copies[MAX_ZONES]; /* during a fork */

    /* Returning a block's pages and faulting them in again takes a hundred times as long as to
     * fill them, so the blocks that were freed last are kept. */
    char *cached[MPIDO_HEAP_CACHE_BUFFERS]; /* oldest first */
    int cached_count;
    int64_t cached_bytes;
} heap;

/* Guards `heap`. What is called under it may call malloc and so come back here, which this kind of
 * lock detects. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

/* Where this rank's zones are mapped, for telling its buffers from others without the lock. */
static struct {
    atomic_int count;
    _Atomic(char *) bases[MAX_ZONES];
} zones;

/* A zone may be twice as long as its buffers. Under a limit on the address space, that could use up
 * what the application needs. */
static bool address_space_is_free(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

/* The last zone of a portion has room for all of the node's memory. */
int64_t MPIDO_Heap_file_bytes(int owners)
{
    if (heap.buffers > 0 || MPIDO_Shm_accounting_is_strict() || !address_space_is_free())
        return 0;
    int64_t last_zone = FIRST_ZONE_BYTES;
    while (last_zone < sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))
        last_zone *= 2;
    return MPIDO_SHM_FILE_START + 2 * last_zone * owners;
}

MPIDO_Shm_file *MPIDO_Heap_file(void)
{
    return &heap.file;
}

static bool init(int owner, int owners)
{
    /* A buffer from before MPI was last finalized keeps the old file open. */
    if (heap.buffers > 0 || !heap.file.bytes || !address_space_is_free())
        return false;
    heap.owner = owner;
    heap.region = (MPIDO_Region){heap.file.descriptor, owners, .start = MPIDO_SHM_FILE_START,
                                 .portion_bytes = (heap.file.bytes - MPIDO_SHM_FILE_START) / owners,
                                 .first_zone_bytes = FIRST_ZONE_BYTES};
    return heap.in_use = MPIDO_Region_init(&heap.region);
}

bool MPIDO_Heap_init(int owner, int owners)
{
    pthread_mutex_lock(&lock);
    const bool works = init(owner, owners);
    pthread_mutex_unlock(&lock);
    return works;
}

bool MPIDO_Heap_exists(void)
{
    return heap.in_use;
}

/* A portion is a power of two long, so no zone is cut short. */
static int64_t zone_bytes(int zone)
{
    return (int64_t)FIRST_ZONE_BYTES << (zone > 0 ? zone - 1 : 0);
}

static int64_t zone_in_file(int zone)
{
    return MPIDO_Region_in_file(&heap.region, heap.owner,
                                MPIDO_Region_zone_start(&heap.region, zone));
}

/* The zone of this rank's portion that holds an address, or -1. */
static int zone_holding(const void *address)
{
    for (int zone = 0; zone < zones.count; zone++) {
        const char *base = zones.bases[zone];
        if (base && (uintptr_t)address - (uintptr_t)base < (uintptr_t)zone_bytes(zone))
            return zone;
    }
    return -1;
}

static Header *header_of(const char *block)
{
    return (Header *)(uintptr_t)block;
}

static int64_t length_of(const char *block)
{
    return header_of(block)->length;
}

static uintptr_t mark_of(const char *block)
{
    return ~(uintptr_t)block;
}

/* The application may have limited its address space since start-up. */
static bool open_zone(int zone)
{
    if (!heap.bitmaps[zone])
        heap.bitmaps[zone] =
            calloc((size_t)(zone_bytes(zone) / PAGE_BYTES / 64 + 1), sizeof(uint64_t));
    if (!heap.bitmaps[zone] || !address_space_is_free())
        return false;
    zones.count = (int)MPIDO_Max(zones.count, zone + 1);
    zones.bases[zone] =
        MPIDO_Region_address(&heap.region, heap.owner, MPIDO_Region_zone_start(&heap.region, zone));
    return zones.bases[zone];
}

static char *take_from_zone(int zone, int64_t length)
{
    if (zone_bytes(zone) < length || (!zones.bases[zone] && !open_zone(zone)))
        return NULL;
    const int64_t first =
        MPIDO_Pages_take(heap.bitmaps[zone], zone_bytes(zone) / PAGE_BYTES, length / PAGE_BYTES);
    return first < 0 ? NULL : zones.bases[zone] + first * PAGE_BYTES;
}

static char *take_block(int64_t length)
{
    char *block = NULL;
    for (int zone = 0; !block && zone < heap.region.zones; zone++)
        block = take_from_zone(zone, length);
    if (!block)
        return NULL;
    if (heap.buffers < MAX_DUMPED)
        madvise(block, (size_t)length, MADV_DODUMP);
    header_of(block)->length = length;
    return block;
}

/* Free pages must hold zeros. The kernel refuses to take back those that are locked. */
static void give_block(char *block)
{
    const int64_t length = length_of(block);
    const int zone = zone_holding(block);
    if (madvise(block, (size_t)length, heap.is_private ? MADV_DONTNEED : MADV_REMOVE) != 0)
        memset(block, 0, (size_t)length);
    madvise(block, (size_t)length, MADV_DONTDUMP);
    MPIDO_Pages_give(heap.bitmaps[zone], (block - zones.bases[zone]) / PAGE_BYTES,
                     length / PAGE_BYTES);
}

static char *uncache(int index)
{
    char *block = heap.cached[index];
    heap.cached_bytes -= length_of(block);
    memmove(&heap.cached[index], &heap.cached[index + 1],
            (size_t)(--heap.cached_count - index) * sizeof *heap.cached);
    return block;
}

/* The shortest that is long enough, and not twice too long; of equals, the one freed last. */
static char *take_cached(int64_t length)
{
    int best = -1;
    int64_t longest = 2 * length;
    for (int index = 0; index < heap.cached_count; index++) {
        const int64_t found = length_of(heap.cached[index]);
        if (found >= length && found <= longest) {
            best = index;
            longest = found;
        }
    }
    return best < 0 ? NULL : uncache(best);
}

static void cache_or_give(char *block)
{
    const int64_t length = length_of(block);
    const int64_t room = MPIDO_HEAP_CACHE_BYTES + PAGE_BYTES; /* a block has its prefix too */
    if (!heap.in_use || heap.is_private || length > room) {
        give_block(block);
        return;
    }
    while (heap.cached_count == MPIDO_HEAP_CACHE_BUFFERS || heap.cached_bytes + length > room)
        give_block(uncache(0));
    heap.cached[heap.cached_count++] = block;
    heap.cached_bytes += length;
}

/* Once MPI has been finalized, and the last buffer freed. */
static void release(void)
{
    for (int zone = 0; zone < MAX_ZONES; zone++) {
        zones.bases[zone] = NULL;
        free(heap.bitmaps[zone]);
    }
    zones.count = 0;
    MPIDO_Region_finalize(&heap.region);
    if (!heap.is_private) /* a child may have reused the descriptor's number */
        MPIDO_Shm_file_close(&heap.file);
    memset(&heap, 0, sizeof heap);
}

void MPIDO_Heap_finalize(void)
{
    pthread_mutex_lock(&lock);
    heap.in_use = false;
    while (heap.cached_count > 0)
        give_block(uncache(0));
    if (heap.buffers == 0)
        release();
    pthread_mutex_unlock(&lock);
}

void *MPIDO_Heap_alloc(int64_t bytes, bool zeroed)
{
    if (bytes < SHORTEST || pthread_mutex_lock(&lock) != 0)
        return NULL;
    char *cached = NULL, *block = NULL;
    if (heap.in_use && !heap.is_private && bytes <= heap.region.portion_bytes) {
        const int64_t length = MPIDO_Round_up(PREFIX + bytes, PAGE_BYTES);
        cached = take_cached(length);
        block = cached ? cached : take_block(length);
        heap.buffers += block != NULL;
    }
    pthread_mutex_unlock(&lock);
    if (cached && zeroed)
        memset(cached + PREFIX, 0, (size_t)bytes);
    return block ? block + PREFIX : NULL;
}

int64_t MPIDO_Heap_usable_bytes(const void *memory)
{
    return zone_holding(memory) < 0 ? 0 : length_of((const char *)memory - PREFIX) - PREFIX;
}

/* A buffer that is freed from under the lock, as a library's hook on madvise might, is leaked. */
bool MPIDO_Heap_free(void *memory)
{
    if (zone_holding(memory) < 0)
        return false;
    if (pthread_mutex_lock(&lock) != 0)
        return true;
    char *block = (char *)memory - PREFIX;
    header_of(block)->mark = 0;
    cache_or_give(block);
    if (--heap.buffers == 0 && !heap.in_use)
        release();
    pthread_mutex_unlock(&lock);
    return true;
}

void *MPIDO_Heap_alloc_mem(int64_t bytes)
{
    char *memory = MPIDO_Heap_alloc(bytes, false);
    if (memory)
        header_of(memory - PREFIX)->mark = mark_of(memory - PREFIX);
    return memory;
}

/* Under a shared malloc, the host's own MPI_Alloc_mem gives out pointers into the heap too, and
 * they may point anywhere in a block. */
bool MPIDO_Heap_free_mem(void *memory)
{
    const int zone = zone_holding(memory);
    if (zone < 0 || ((char *)memory - zones.bases[zone]) % PAGE_BYTES != PREFIX)
        return false;
    const char *block = (char *)memory - PREFIX;
    return header_of(block)->mark == mark_of(block) && MPIDO_Heap_free(memory);
}

int64_t MPIDO_Heap_offset(const void *address)
{
    const int zone = heap.in_use && !heap.is_private ? zone_holding(address) : -1;
    return zone < 0 ? 0 : zone_in_file(zone) + ((const char *)address - zones.bases[zone]);
}

char *MPIDO_Heap_address(int64_t offset)
{
    MPIDO_Region *region = &heap.region;
    offset -= region->start;
    char *address = MPIDO_Region_address(region, (int)(offset / region->portion_bytes),
                                         offset % region->portion_bytes);
    heap.failed_to_map |= !address;
    return address;
}

bool MPIDO_Heap_failed_to_map(void)
{
    return heap.failed_to_map;
}

/* Applies madvise to the zone that holds the caller's stack. False if that is not in the heap. */
static bool advise_zone_of_stack(int advice)
{
    const int zone = heap.is_private ? -1 : zone_holding(__builtin_frame_address(0));
    return zone >= 0 && madvise(zones.bases[zone], (size_t)zone_bytes(zone), advice) == 0;
}

/* If the caller's stack lies in the heap, parent and child would return from the fork on the same
 * one. A child without that zone ends by a fault at once, before it can harm the parent. */
bool MPIDO_Heap_before_fork(void)
{
    pthread_mutex_lock(&lock);
    const bool stack_is_shared = advise_zone_of_stack(MADV_DONTFORK);
    for (int zone = 0; zone < zones.count && !heap.is_private; zone++)
        heap.copies[zone] = zones.bases[zone] && !stack_is_shared
                                ? MPIDO_Private_copy_make(heap.file.descriptor, zone_in_file(zone),
                                                          zone_bytes(zone))
                                : NULL;
    return !stack_is_shared;
}

bool MPIDO_Heap_after_fork(bool is_child)
{
    bool is_apart = true;
    for (int zone = 0; zone < zones.count && !heap.is_private; zone++) {
        char *base = zones.bases[zone];
        if (base && is_child)
            is_apart &= MPIDO_Private_copy_install(heap.copies[zone], base, zone_bytes(zone));
        else if (base)
            MPIDO_Private_copy_drop(heap.copies[zone], zone_bytes(zone));
    }
    if (is_child) {
        heap.is_private = true;
        /* The lock knows its holder by the parent's thread id. */
        lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    } else {
        advise_zone_of_stack(MADV_DOFORK);
        pthread_mutex_unlock(&lock);
    }
    return is_apart;
}
