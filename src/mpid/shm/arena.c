/*   | Header: lock, room, a bit for each page | page | page | ...                                */
#include "shm/arena.h"

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    uint64_t secret;
    int64_t pages;
    _Atomic int64_t free_pages;
    atomic_bool locked;
    uint64_t taken[];
} Header;

static Header *arena;

static void lock(void)
{
    while (atomic_exchange_explicit(&arena->locked, true, memory_order_acquire))
        sched_yield();
}

static void unlock(void)
{
    atomic_store_explicit(&arena->locked, false, memory_order_release);
}

static void flip(int64_t first, int64_t pages)
{
    for (int64_t page = first; page < first + pages; page++)
        arena->taken[page / 64] ^= UINT64_C(1) << page % 64;
}

/* The lowest run, since pages that have been used before cost no faults. */
static int64_t find_free(int64_t pages)
{
    int64_t run = 0;
    for (int64_t page = 0; page < arena->pages; page++) {
        const uint64_t word = arena->taken[page / 64];
        if (word == UINT64_MAX)
            page |= 63;
        run = word >> page % 64 & 1 ? 0 : run + 1;
        if (run == pages)
            return page + 1 - pages;
    }
    return 0;
}

int64_t MPIDO_Arena_room(void)
{
    return arena ? atomic_load_explicit(&arena->free_pages, memory_order_relaxed) * MPIDO_ARENA_PAGE
                 : 0;
}

int64_t MPIDO_Arena_take(int64_t bytes)
{
    const int64_t pages = MPIDO_Divide_up(bytes, MPIDO_ARENA_PAGE);
    if (MPIDO_Arena_room() < bytes)
        return 0;
    lock();
    const int64_t first = find_free(pages);
    if (first) {
        flip(first, pages);
        atomic_fetch_sub_explicit(&arena->free_pages, pages, memory_order_relaxed);
    }
    unlock();
    return first * MPIDO_ARENA_PAGE;
}

void MPIDO_Arena_give(int64_t offset, int64_t bytes)
{
    const int64_t pages = MPIDO_Divide_up(bytes, MPIDO_ARENA_PAGE);
    lock();
    flip(offset / MPIDO_ARENA_PAGE, pages);
    atomic_fetch_add_explicit(&arena->free_pages, pages, memory_order_relaxed);
    unlock();
}

void *MPIDO_Arena_address(int64_t offset)
{
    return (char *)arena + offset;
}

/* Under strict accounting, touching a page that was not paid for raises SIGBUS. Otherwise pages are
 * left to be touched first by the rank that writes them, which puts them on its NUMA node. */
static bool must_pay_in_advance(void)
{
    FILE *mode = fopen("/proc/sys/vm/overcommit_memory", "re");
    const bool strict = mode && fgetc(mode) == '2';
    if (mode)
        fclose(mode);
    return strict;
}

static bool resize(int descriptor, int64_t bytes)
{
    struct rlimit limit; /* exceeding it raises SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)bytes)
        return false;
    if (must_pay_in_advance())
        return posix_fallocate(descriptor, 0, bytes) == 0;
    return ftruncate(descriptor, bytes) == 0;
}

static bool map(int descriptor, int64_t bytes)
{
    void *address = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    arena = address == MAP_FAILED ? NULL : address;
    return arena;
}

MPIDO_Arena_key MPIDO_Arena_create(int64_t bytes)
{
    const int64_t pages = bytes / MPIDO_ARENA_PAGE;
    const int64_t header_pages =
        MPIDO_Divide_up((int64_t)sizeof(Header) + MPIDO_Divide_up(pages, 64) * 8, MPIDO_ARENA_PAGE);
    MPIDO_Arena_key key = {.pid = getpid(), .descriptor = -1, .bytes = pages * MPIDO_ARENA_PAGE};
    if (pages <= header_pages || getrandom(&key.secret, sizeof key.secret, 0) < 0)
        return key;
    const int descriptor = memfd_create("mpido", MFD_CLOEXEC);
    if (descriptor < 0)
        return key;
    if (fchmod(descriptor, S_IRUSR | S_IWUSR) || !resize(descriptor, key.bytes) ||
        !map(descriptor, key.bytes)) {
        close(descriptor);
        return key;
    }
    arena->secret = key.secret;
    arena->pages = pages;
    atomic_init(&arena->free_pages, pages - header_pages);
    flip(0, header_pages);
    key.descriptor = descriptor;
    return key;
}

static bool holds_arena(int descriptor, const MPIDO_Arena_key *key)
{
    uint64_t secret;
    return pread(descriptor, &secret, sizeof secret, offsetof(Header, secret)) == sizeof secret &&
           secret == key->secret;
}

bool MPIDO_Arena_attach(const MPIDO_Arena_key *key)
{
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)key->pid, (int)key->descriptor);
    if (key->descriptor < 0 || stat(path, &file) || !S_ISREG(file.st_mode) ||
        file.st_size != key->bytes)
        return false;
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool attached = holds_arena(descriptor, key) && map(descriptor, key->bytes);
    close(descriptor);
    return attached;
}

void MPIDO_Arena_withdraw(const MPIDO_Arena_key *key)
{
    if (key->descriptor >= 0)
        close(key->descriptor);
}

void MPIDO_Arena_detach(void)
{
    if (arena)
        munmap(arena, (size_t)arena->pages * MPIDO_ARENA_PAGE);
    arena = NULL;
}
