/* libmpido-malloc.so: sends long blocks to the layer's heap, and all others to the C library.
 *
 * An allocator with hooks, such as jemalloc, could take its memory from the heap too. But it would
 * replace malloc for blocks of every size, which changes the speed and footprint of code that never
 * communicates. Long blocks need only whole pages, and the heap allocates those already. */
#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

#include "glue/interpose/backend.h"
#include "transport/shm/malloc_hooks.h"

/* The definitions that ours displace. */
static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    size_t (*malloc_usable_size)(void *);
    void (*free)(void *);
} next;

static _Atomic(const MPIDO_Malloc_hooks *) attached;

#define LOOK_UP(name) (next.name = (__typeof__(next.name))dlsym(RTLD_NEXT, #name))

/* The first call comes before there is a second thread, since creating one allocates. False within
 * dlsym itself, which may ask for memory and copes without. */
static bool has_next(void)
{
    static volatile bool begun;
    if (!next.free && !begun) {
        begun = true;
        LOOK_UP(malloc);
        LOOK_UP(calloc);
        LOOK_UP(realloc);
        LOOK_UP(memalign);
        LOOK_UP(aligned_alloc);
        LOOK_UP(posix_memalign);
        LOOK_UP(malloc_usable_size);
        LOOK_UP(free);
    }
    return next.free;
}

static void *from_heap(size_t bytes, bool zeroed)
{
    if (bytes < MPIDO_SHORTEST_SHARED_BLOCK || bytes > INT64_MAX)
        return NULL;
    const MPIDO_Malloc_hooks *hooks = attached;
    return hooks ? hooks->allocate((int64_t)bytes, zeroed) : NULL;
}

/* A program that asks for more than a page's alignment mostly wants huge pages, which the heap
 * lacks. An alignment that is not valid gets the C library's answer. */
static void *aligned_from_heap(size_t alignment, size_t bytes)
{
    const bool fits = alignment >= sizeof(void *) && MPIDO_SHARED_BLOCK_ALIGNMENT % alignment == 0;
    return fits ? from_heap(bytes, false) : NULL;
}

/* NULL if the block cannot be the layer's. */
static const MPIDO_Malloc_hooks *hooks_for(const void *memory)
{
    return memory && (uintptr_t)memory % MPIDO_SHARED_BLOCK_ALIGNMENT == 0 ? attached : NULL;
}

static size_t usable_in_heap(const void *memory)
{
    const MPIDO_Malloc_hooks *hooks = hooks_for(memory);
    return hooks ? (size_t)hooks->usable_bytes(memory) : 0;
}

/* The C library's headers give these parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

MPIDO_EXPORTED void *malloc(size_t bytes)
{
    void *memory = from_heap(bytes, false);
    return memory || !has_next() ? memory : next.malloc(bytes);
}

MPIDO_EXPORTED void *calloc(size_t count, size_t size)
{
    size_t bytes;
    void *memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : from_heap(bytes, true);
    return memory || !has_next() ? memory : next.calloc(count, size);
}

MPIDO_EXPORTED void *memalign(size_t alignment, size_t bytes)
{
    void *memory = aligned_from_heap(alignment, bytes);
    return memory || !has_next() ? memory : next.memalign(alignment, bytes);
}

MPIDO_EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
    void *memory = aligned_from_heap(alignment, bytes);
    return memory || !has_next() ? memory : next.aligned_alloc(alignment, bytes);
}

MPIDO_EXPORTED int posix_memalign(void **result, size_t alignment, size_t bytes)
{
    void *memory = aligned_from_heap(alignment, bytes);
    if (!memory)
        return has_next() ? next.posix_memalign(result, alignment, bytes) : ENOMEM;
    *result = memory;
    return 0;
}

MPIDO_EXPORTED size_t malloc_usable_size(void *memory)
{
    const size_t usable = usable_in_heap(memory);
    return usable || !has_next() ? usable : next.malloc_usable_size(memory);
}

MPIDO_EXPORTED void free(void *memory)
{
    const MPIDO_Malloc_hooks *hooks = hooks_for(memory);
    if (!(hooks && hooks->free(memory)) && has_next())
        next.free(memory);
}

/* A block that grows gets room to spare, or growing it in small steps would copy it at each. Pages
 * that are never touched cost nothing. */
MPIDO_EXPORTED void *realloc(void *memory, size_t bytes)
{
    const size_t shared = usable_in_heap(memory);
    if (!shared && (!attached || bytes < MPIDO_SHORTEST_SHARED_BLOCK))
        return has_next() ? next.realloc(memory, bytes) : NULL;
    if (bytes == 0) {
        free(memory);
        return NULL;
    }
    if (bytes <= shared && bytes > shared / 4)
        return memory;
    const size_t held = malloc_usable_size(memory), roomy = held + held / 2;
    void *moved = from_heap(bytes > held && bytes < roomy ? roomy : bytes, false);
    if (!moved && !shared)
        return next.realloc(memory, bytes);
    if (!moved && !(moved = next.malloc(bytes)))
        return NULL;
    if (memory)
        memcpy(moved, memory, bytes < held ? bytes : held);
    free(memory);
    return moved;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* ---- fork ---- */

static _Thread_local const MPIDO_Malloc_hooks *forking __attribute__((tls_model("initial-exec")));

/* glibc's lock on its list of streams, which no header declares. fork takes it after the handlers.
 * But its holder may wait for a thread that holds a stream and wants a long block, as in getline.
 * So it must be taken before the heap's lock. It is recursive. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);
/* NOLINTEND(bugprone-reserved-identifier) */

static void before_fork(void)
{
    if ((forking = attached)) {
        _IO_list_lock();
        forking->before_fork();
    }
}

static void in_parent(void)
{
    if (forking) {
        forking->after_fork(false);
        _IO_list_unlock();
    }
}

static void in_child(void)
{
    if (forking) {
        forking->after_fork(true);
        _IO_list_resetlock();
    }
}

/* The library is linked to be initialized first. These handlers then run next to the fork itself,
 * so no other handler can write to a block in the child while that is still shared. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

/* ---- For the layer ---- */

enum { PROBE_BYTES = MPIDO_SHORTEST_SHARED_BLOCK + 13 };
static atomic_bool probe_arrived;

static void *note_probe(int64_t bytes, bool zeroed)
{
    if (bytes == PROBE_BYTES && !zeroed)
        probe_arrived = true;
    return NULL;
}

static int64_t no_bytes(const void *memory)
{
    (void)memory;
    return 0;
}

static bool not_ours(void *memory)
{
    (void)memory;
    return false;
}

static void nothing_before(void)
{
}

static void nothing_after(bool is_child)
{
    (void)is_child;
}

/* Another allocator has functions of its own, which must never meet a block of ours. One that lies
 * behind us shows in its address. One in front shows only in that calls do not arrive, since the
 * address of malloc may be a stub in the program. */
static bool is_in_charge(void)
{
    static const MPIDO_Malloc_hooks probe = {note_probe, no_bytes, not_ours, nothing_before,
                                             nothing_after};
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (!libc || !has_next() || (void *)next.malloc != dlsym(libc, "malloc"))
        return false;
    if (!attached) {
        void *(*program_malloc)(size_t) = (void *(*)(size_t))dlsym(RTLD_DEFAULT, "malloc");
        void (*program_free)(void *) = (void (*)(void *))dlsym(RTLD_DEFAULT, "free");
        attached = &probe;
        program_free(program_malloc(PROBE_BYTES));
        attached = NULL;
    }
    return probe_arrived;
}

/* Blocks outlive MPI, so the layer must stay loaded. */
static void attach(const MPIDO_Malloc_hooks *hooks)
{
    Dl_info layer;
    if (dladdr(hooks, &layer))
        (void)!dlopen(layer.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    attached = hooks;
}

MPIDO_EXPORTED const MPIDO_Malloc_library MPIDO_malloc_library_1 = {is_in_charge, attach};
