/* Under mpido-run --shared-malloc: long blocks are shared, and malloc is in all else as before. */
#include "harness/harness.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

/* Keeps the compiler from removing an allocation, or assuming what it holds. */
static void *opaque(void *memory)
{
    __asm__ volatile("" : "+r"(memory) : : "memory");
    return memory;
}

/* The kernel's word, and not the layer's. */
static bool is_shared(const void *memory)
{
    char line[512];
    bool shared = false;
    FILE *maps = fopen("/proc/self/maps", "re");
    while (maps && fgets(line, sizeof line, maps)) {
        char *rest;
        const uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if ((uintptr_t)memory >= start && (uintptr_t)memory < end)
            shared = rest[4] == 's';
    }
    if (maps)
        fclose(maps);
    return shared;
}

static bool holds(const void *memory, int value, size_t bytes)
{
    const unsigned char *first = opaque((void *)memory);
    return bytes == 0 || (*first == value && memcmp(first, first + 1, bytes - 1) == 0);
}

static void *filled(size_t bytes, int value)
{
    return opaque(memset(allocate(1, bytes), value, bytes));
}

static long resident_kib(void)
{
    char line[128], *rest = line;
    FILE *sizes = fopen("/proc/self/statm", "re");
    if (!sizes || !fgets(line, sizeof line, sizes))
        job_abort("cannot read this process's size");
    fclose(sizes);
    strtol(line, &rest, 10);
    return strtol(rest, NULL, 10) * (getpagesize() / 1024);
}

static void expect_block(const char *from, void *memory, size_t bytes, size_t alignment,
                         bool shared)
{
    if (!memory)
        job_abort("%s failed", from);
    expect((uintptr_t)memory % alignment == 0, "%s gave %p", from, memory);
    expect(is_shared(memory) == shared, "%zu bytes from %s are %s", bytes, from,
           shared ? "private" : "shared");
    const size_t usable = malloc_usable_size(memory);
    expect(usable >= bytes, "%zu of %zu bytes from %s are usable", usable, bytes, from);
    free(opaque(memset(memory, 1, usable)));
}

static void expect_blocks(size_t bytes, bool shared)
{
    void *aligned = NULL;
    expect_block("malloc", malloc(bytes), bytes, 16, shared);
    expect_block("calloc", calloc(bytes / 8, 8), bytes, 16, shared);
    expect_block("realloc", realloc(opaque(NULL), bytes), bytes, 16, shared);
    expect_block("reallocarray", reallocarray(opaque(NULL), bytes / 8, 8), bytes, 16, shared);
    expect_block("memalign", memalign(256, bytes), bytes, 256, shared);
    expect_block("aligned_alloc", aligned_alloc(4096, bytes), bytes, 4096, shared);
    expect(posix_memalign(&aligned, 64, bytes) == 0, "posix_memalign failed");
    expect_block("posix_memalign", aligned, bytes, 64, shared);
}

static void long_blocks_are_shared(void)
{
    expect_blocks(4 * KiB, false);
    expect_blocks(32 * KiB, true);
    expect_blocks(9 * MiB, true);
    expect_block("memalign", memalign(2 * MiB, MiB), MiB, 2 * MiB, false);
}

static void all_blocks_are_private(void)
{
    expect_blocks(MiB, false);
}

static void bad_requests_fail_as_ever(void)
{
    static volatile size_t huge = SIZE_MAX / 2 - 1;
    void *memory = NULL, *kept = filled(MiB, 7);
    expect(posix_memalign(&memory, 24, MiB) == EINVAL, "an alignment of 24 was accepted");
    errno = 0;
    memory = malloc(huge);
    expect(!opaque(memory) && errno == ENOMEM, "a huge malloc gave errno %d", errno);
    free(memory);
    memory = calloc(huge, 8);
    expect(!opaque(memory), "calloc overflowed");
    free(memory);
    expect(!opaque(realloc(opaque(kept), huge)) && holds(kept, 7, MiB), "realloc lost the block");
    errno = EDOM;
    free(kept);
    expect(errno == EDOM, "free changed errno");
}

/* The first size is kept for reuse, and the second goes back to the kernel unless it is locked. */
static void calloc_gives_zeros(void)
{
    for (size_t bytes = MiB; bytes <= 70 * MiB; bytes *= 70) {
        for (int round = 0; round < 3; round++) {
            void *memory = allocate(1, bytes);
            expect(holds(memory, 0, bytes), "%zu bytes are not zero in round %d", bytes, round);
            if (round == 1)
                mlock(memory, 4 * KiB);
            free(opaque(memset(memory, 1, bytes)));
        }
    }
    const long before = resident_kib();
    void *untouched = opaque(allocate(1, 200 * MiB));
    expect(resident_kib() - before < 1024, "calloc touched %ld KiB", resident_kib() - before);
    free(untouched);
}

static void realloc_keeps_the_contents(void)
{
    size_t bytes = 100;
    char *memory = filled(bytes, 5);
    int moves = 0;
    for (; bytes < 8 * MiB; bytes += 1000) {
        const uintptr_t old = (uintptr_t)memory;
        if (!(memory = realloc(memory, bytes + 1000)))
            job_abort("realloc failed");
        moves += bytes > 64 * KiB && (uintptr_t)memory != old;
        memset(memory + bytes, 5, 1000);
    }
    expect(is_shared(memory) && moves < 20, "it moved %d times, or is private", moves);
    for (; bytes > 10; bytes /= 3) {
        if (!(memory = realloc(memory, bytes)))
            job_abort("realloc failed");
        expect(holds(memory, 5, bytes), "a block of %zu bytes has changed", bytes);
    }
    expect(!is_shared(memory), "a short block holds on to whole pages");
    free(memory);
}

/* Threads swap blocks through these, so most are freed by another thread than their own. The lock
 * is held across a fork, since what a thread writes during one may be missing in the child. */
static unsigned char *slots[16];
static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int spoilt;
static atomic_bool stop;

static void check_and_free(unsigned char *block)
{
    size_t bytes = 0;
    if (block)
        memcpy(&bytes, block, sizeof bytes);
    spoilt += block && !holds(block + sizeof bytes, (int)(bytes % 251), bytes - sizeof bytes);
    free(block);
}

static unsigned char *swap(size_t slot, unsigned char *block)
{
    pthread_mutex_lock(&slots_lock);
    unsigned char *old = slots[slot];
    slots[slot] = block;
    pthread_mutex_unlock(&slots_lock);
    return old;
}

static void *churn(void *seed)
{
    for (uint64_t step = 0; step < 500 || !stop; step++) {
        const uint64_t random = mix((uintptr_t)seed, step);
        const size_t bytes = 16 + random % (200 * KiB);
        unsigned char *block = filled(bytes, (int)(bytes % 251));
        memcpy(block, &bytes, sizeof bytes);
        check_and_free(swap((random >> 32) % LENGTH(slots), block));
    }
    return NULL;
}

static int status_of(pid_t child)
{
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

static void threads_allocate_beside_collectives_and_forks(void)
{
    pthread_t threads[3];
    for (int i = 0; i < LENGTH(threads); i++)
        pthread_create(&threads[i], NULL, churn, &slots[i]);
    for (int i = 0; i < 5; i++) {
        case_run((Case){ALLREDUCE, .comm = MPI_COMM_WORLD, .bytes = 256 * KiB, .seed = i});
        pthread_mutex_lock(&slots_lock);
        const pid_t child = fork();
        pthread_mutex_unlock(&slots_lock);
        if (child == 0) {
            for (int slot = 0; slot < LENGTH(slots); slot++)
                check_and_free(slots[slot]);
            _exit(spoilt);
        }
        expect(status_of(child) == 0, "a child found its blocks spoilt");
    }
    stop = true;
    for (int i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    for (int slot = 0; slot < LENGTH(slots); slot++)
        check_and_free(swap(slot, NULL));
    expect(spoilt == 0, "%d blocks were spoilt", spoilt);
}

static char *written_by_handler;

static void write_in_child(void)
{
    if (written_by_handler)
        *written_by_handler = 9;
}

/* The exit status has a bit for each fault. */
static int be_the_child(char *block, char *sparse, int parent_has_written)
{
    char byte;
    int faults = read(parent_has_written, &byte, 1) != 1;
    faults |= !holds(block, 1, 5 * MiB) << 1;
    faults |= (sparse[50 * MiB] != 4 || sparse[20 * MiB] != 0) << 2;
    memset(block, 3, 5 * MiB);
    const pid_t grandchild = fork();
    if (grandchild == 0)
        _exit(!holds(block, 3, 5 * MiB));
    faults |= (status_of(grandchild) != 0) << 3;
    free(opaque(block));
    free(sparse);
    free(filled(5 * MiB, 6));
    return faults;
}

static void fork_parts_parent_and_child(void)
{
    char *block = filled(5 * MiB, 1), *sparse = opaque(allocate(1, 100 * MiB));
    int ends[2];
    written_by_handler = filled(MiB, 8);
    sparse[50 * MiB] = 4;
    if (pipe(ends) != 0)
        job_abort("no pipe");
    const long before = resident_kib();
    const pid_t child = fork();
    if (child == 0)
        _exit(be_the_child(block, sparse, ends[0]));
    expect(resident_kib() - before < 1024, "the fork left %ld KiB", resident_kib() - before);
    memset(opaque(block), 2, 5 * MiB);
    expect(write(ends[1], opaque(block), 1) == 1, "cannot wake the child");
    const int status = status_of(child);
    expect(status == 0, "the child ended with status %#x", status);
    expect(holds(block, 2, 5 * MiB) && sparse[50 * MiB] == 4, "the child changed the parent");
    expect(holds(written_by_handler, 8, MiB), "a handler in the child changed the parent");
    expect(is_shared(block), "the parent's block has become private");
    free(written_by_handler);
    written_by_handler = NULL;
    free(block);
    free(sparse);
    close(ends[0]);
    close(ends[1]);
}

static void *read_long_lines(void *text)
{
    while (!stop) {
        char *line = NULL;
        FILE *stream = fmemopen(text, MiB, "r");
        spoilt += !stream || getline(&line, &(size_t){0}, stream) != MiB;
        free(line);
        if (stream)
            fclose(stream);
    }
    return NULL;
}

static void *flush_all(void *unused)
{
    while (!stop)
        fflush(NULL);
    return unused;
}

/* One thread holds a stream while it allocates, and another the list of streams while it waits for
 * that one. */
static void forks_beside_stdio(void)
{
    pthread_t reader, flusher;
    char *text = filled(MiB, 'x');
    stop = false;
    pthread_create(&reader, NULL, read_long_lines, text);
    pthread_create(&flusher, NULL, flush_all, NULL);
    for (int i = 0; i < 40; i++) {
        const pid_t child = fork();
        if (child == 0)
            _exit(!fopen("/dev/null", "re"));
        expect(status_of(child) == 0, "a child cannot open a stream");
    }
    stop = true;
    pthread_join(reader, NULL);
    pthread_join(flusher, NULL);
    expect(spoilt == 0, "%d lines were cut short", spoilt);
    free(text);
}

static void fork_and_expect_a_fault(void)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    expect(WIFSIGNALED(status_of(child)), "a child ran on its parent's stack");
}

static void a_fork_on_a_shared_stack_spares_the_parent(void)
{
    ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = filled(MiB, 0), .ss_size = MiB};
    inner.uc_link = &outer;
    makecontext(&inner, fork_and_expect_a_fault, 0);
    swapcontext(&outer, &inner);
    const pid_t child = fork();
    if (child == 0)
        _exit(!holds(inner.uc_stack.ss_sp, 0, KiB));
    expect(status_of(child) == 0, "a later child has no copy of that block");
    free(inner.uc_stack.ss_sp);
}

/* With a hint, the library allocates by malloc and may return any address within the block. */
static void the_librarys_alloc_mem_is_freed_by_the_library(void)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "4096");
    char *neighbor = NULL;
    const long before = resident_kib();
    for (int i = 0; i < 100; i++) {
        void *memory;
        free(filled(MiB, 1));
        MPI_Alloc_mem(MiB, info, &memory);
        neighbor = neighbor ? neighbor : filled(MiB, 3);
        MPI_Free_mem(memset(memory, 1, MiB));
    }
    expect(holds(neighbor, 3, MiB), "another block has changed");
    expect(resident_kib() - before < 20000, "%ld KiB have leaked", resident_kib() - before);
    free(neighbor);
    MPI_Info_free(&info);
}

/* It must come last in its job. */
static void a_later_limit_keeps_the_address_space(void)
{
    setrlimit(RLIMIT_AS, &(struct rlimit){512 * GiB, RLIM_INFINITY});
    expect_block("malloc", malloc(300 * MiB), 300 * MiB, 16, false);
}

static long mapped_by(Case c)
{
    Counter mapped = layer_counter("mpido_bytes_mapped");
    case_run(c);
    expect_layer(c.comm);
    return job_sum(layer_count(&mapped));
}

static void every_collective_goes_by_zero_copy(void)
{
    static const Collective also_in_place[] = {REDUCE,    ALLREDUCE, GATHER, SCATTER,
                                               ALLGATHER, ALLTOALL,  SCAN,   EXSCAN};
    int count;
    const Protocol *protocols = protocol_list(&count);
    for (const Protocol *protocol = protocols; protocol < protocols + count; protocol++) {
        if (strcmp(protocol->name, "shm_staged") != 0 &&
            strcmp(protocol->name, "shm_sliced") != 0 && strcmp(protocol->name, "shm_chain") != 0)
            continue;
        Case c = {protocol->collective, .comm = protocol_comm(protocol, 0), .bytes = 100 * KiB + 8};
        for (c.form = 0; c.form < FORMS; c.form++) {
            c.root = c.form;
            long mapped = 0; /* with one seed, all blocks of a v collective may be empty */
            for (c.seed = 0; c.seed < 4 && mapped == 0; c.seed++)
                mapped = mapped_by(c);
            expect(mapped > 0, "nothing was mapped");
        }
    }
    for (int i = 0; i < LENGTH(also_in_place); i++)
        expect(mapped_by((Case){also_in_place[i], .comm = MPI_COMM_WORLD, .bytes = 100 * KiB + 8,
                                .in_place = true}) > 0,
               "nothing was mapped");
}

static void *from_during_mpi;

static void a_block_outlives_mpi(void)
{
    from_during_mpi = filled(MiB, 2);
    expect(is_shared(from_during_mpi), "it is private");
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {
        SCENARIO(long_blocks_are_shared),
        SCENARIO(all_blocks_are_private),
        SCENARIO(bad_requests_fail_as_ever),
        SCENARIO(calloc_gives_zeros),
        SCENARIO(realloc_keeps_the_contents),
        SCENARIO(threads_allocate_beside_collectives_and_forks),
        SCENARIO(fork_parts_parent_and_child),
        SCENARIO(forks_beside_stdio),
        SCENARIO(a_fork_on_a_shared_stack_spares_the_parent),
        SCENARIO(the_librarys_alloc_mem_is_freed_by_the_library),
        SCENARIO(a_later_limit_keeps_the_address_space),
        SCENARIO(every_collective_goes_by_zero_copy),
        SCENARIO(a_block_outlives_mpi),
    };
    pthread_atfork(NULL, NULL, write_in_child);
    free(filled(MiB, 1));
    void *from_before_mpi = filled(MiB, 1);
    const int status = job_main(argc, argv, MPI_THREAD_FUNNELED, scenarios, LENGTH(scenarios));

    bool intact = holds(from_before_mpi, 1, MiB);
    free(from_before_mpi);
    if (from_during_mpi) {
        void *longer = realloc(from_during_mpi, 9 * MiB);
        intact &= longer && holds(longer, 2, MiB);
        free(longer);
    }
    return intact ? status : EXIT_FAILURE;
}
