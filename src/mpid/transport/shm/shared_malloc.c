#include "transport/shm/shared_malloc.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "transport/shm/heap.h"
#include "transport/shm/malloc_hooks.h"

static struct {
    const MPIDO_Malloc_library *library;
    bool is_on;
} shared_malloc;

/* Programs rely on `free` to keep errno, and some on a malloc that succeeds. */
static void *allocate(int64_t bytes, bool zeroed)
{
    const int error = errno;
    void *memory = MPIDO_Heap_alloc(bytes, zeroed);
    errno = error;
    return memory;
}

static bool free_block(void *memory)
{
    const int error = errno;
    const bool freed = MPIDO_Heap_free(memory);
    errno = error;
    return freed;
}

static void before_fork(void)
{
    static const char MESSAGE[] = "mpido: a forked child ends, as it would run on a stack that "
                                  "--shared-malloc shares with its parent\n";
    if (!MPIDO_Heap_before_fork())
        (void)!write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
}

/* A handler cannot make the fork fail, and a child that went on would write into its parent. */
static void after_fork(bool is_child)
{
    static const char MESSAGE[] = "mpido: a forked child ends, as it cannot be given a copy of the "
                                  "blocks that --shared-malloc shares\n";
    const int error = errno;
    if (!MPIDO_Heap_after_fork(is_child)) {
        (void)!write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
        _exit(127);
    }
    errno = error;
}

MPIDO_Malloc_kind MPIDO_Shared_malloc_probe(void)
{
    shared_malloc.library = dlsym(RTLD_DEFAULT, MPIDO_MALLOC_LIBRARY_SYMBOL);
    if (!shared_malloc.library) {
        dlerror(); /* or the program would find our failure there */
        return MPIDO_MALLOC_PRIVATE;
    }
    return shared_malloc.library->is_in_charge() ? MPIDO_MALLOC_SHARED : MPIDO_MALLOC_FOREIGN;
}

void MPIDO_Shared_malloc_init(void)
{
    static const MPIDO_Malloc_hooks hooks = {allocate, MPIDO_Heap_usable_bytes, free_block,
                                             before_fork, after_fork};
    shared_malloc.library->attach(&hooks);
    shared_malloc.is_on = true;
}

/* The hooks stay, for the blocks that are freed later. */
void MPIDO_Shared_malloc_finalize(void)
{
    shared_malloc.is_on = false;
}

bool MPIDO_Shared_malloc_is_on(void)
{
    return shared_malloc.is_on;
}
