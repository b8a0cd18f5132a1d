/* Long runs: --cases calls of every kind, and the counters that wrap around. */
#include "harness/harness.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>

enum { TRIALS = 12, ROUNDS = 40, GROWTH_ALLOWED = 2 * 1024 * 1024 };

static long heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

static long most_resident_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
}

/* One communicator's life. Returns the number of calls. */
static int live(uint64_t seed)
{
    MPI_Comm comm = comm_create((CommKind)(FIRST_TOPOLOGY + seed % (COMM_KINDS - FIRST_TOPOLOGY)));
    Trial *trials[TRIALS];
    for (int i = 0; i < TRIALS; i++) {
        seed = mix(seed, i);
        trials[i] = trial_create(
            (Case){(Collective)(mix(seed, 1) % COLLECTIVES), (Form)(mix(seed, 2) % FORMS), comm,
                   (ElementKind)(mix(seed, 3) % ELEMENT_KINDS), .bytes = 1 << mix(seed, 4) % 11,
                   .root = i, .shapes = i % 2 ? CHEAP_SHAPES : 0, .seed = seed});
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < TRIALS; i++)
            trial_start(trials[i]);
        for (int i = 0; i < TRIALS; i++)
            trial_finish(trials[i]);
    }
    expect_layer(comm);
    for (int i = 0; i < TRIALS; i++)
        trial_free(trials[i]);
    MPI_Comm_free(&comm);
    return TRIALS * ROUNDS;
}

static void memory_stays_flat(void)
{
    int calls = 0;
    while (calls < options.cases / 4)
        calls += live(mix(options.seed, calls));
    const long heap = heap_bytes(), resident = most_resident_bytes();
    while (calls < options.cases)
        calls += live(mix(options.seed, calls));
    const long heap_growth = heap_bytes() - heap,
               resident_growth = most_resident_bytes() - resident;
    if (world_rank == 0)
        printf("# over the last three quarters of %d calls, the heap grew by %ld bytes and the "
               "resident set by %ld\n",
               calls, heap_growth, resident_growth);
    expect(heap_growth < GROWTH_ALLOWED, "the heap grew by %ld bytes", heap_growth);
#ifndef __SANITIZE_ADDRESS__ /* which holds on to what is freed */
    expect(resident_growth < 2L * GROWTH_ALLOWED, "the resident set grew by %ld bytes",
           resident_growth);
#endif
}

/* Ordinary calls have a sixteenth of the tags, and each draws nine. Messages are always in flight.
 */
static void tags_wrap_around(void)
{
    enum { BARRIERS = 7 };
    int *tag_ub, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &tag_ub, &found);
    MPI_Comm comm = comm_create(TORUS);
    Trial *trials[2];
    for (int i = 0; i < LENGTH(trials); i++) {
        trials[i] =
            trial_create((Case){NEIGHBOR_ALLTOALL, NONBLOCKING, comm, .bytes = 8, .seed = i});
        trial_start(trials[i]);
    }
    for (int calls = 0, turn = 0; calls < *tag_ub / 16 / 9 + 1000;
         calls += BARRIERS + 1, turn ^= 1) {
        for (int i = 0; i < BARRIERS; i++)
            MPI_Barrier(comm);
        trial_finish(trials[turn]);
        trial_start(trials[turn]);
    }
    for (int i = 0; i < LENGTH(trials); i++) {
        trial_finish(trials[i]);
        trial_free(trials[i]);
    }
    MPI_Comm_free(&comm);
}

/* A flag in shared memory has 16 bits for the number of a post. */
static void posts_wrap_around(void)
{
    layer_force(BCAST, "shm_staged", ":segment=16");
    case_run((Case){BCAST, BLOCKING, MPI_COMM_WORLD, .bytes = MiB + 64 * KiB});
    expect(layer_ran(MPI_COMM_WORLD, "shm_staged"), "another protocol ran");
    layer_force(BCAST, "auto", "");
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {SCENARIO(memory_stays_flat), SCENARIO(tags_wrap_around),
                                         SCENARIO(posts_wrap_around)};
    return job_main(argc, argv, MPI_THREAD_SINGLE, scenarios, LENGTH(scenarios));
}
