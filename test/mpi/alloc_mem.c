/* Buffers from MPI_Alloc_mem: collectives use them where they lie, and freeing gives them back. */
#include "harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    long mapped, attached; /* bytes of peers' buffers, over all ranks */
} Reach;

static Reach reach_of(Case c)
{
    Counter mapped = layer_counter("mpido_bytes_mapped"),
            attached = layer_counter("mpido_bytes_attached");
    case_run(c);
    expect_layer(c.comm);
    return (Reach){job_sum(layer_count(&mapped)), job_sum(layer_count(&attached))};
}

static const Collective in_place_ones[] = {BCAST,   REDUCE,    ALLREDUCE, GATHER,
                                           SCATTER, ALLGATHER, ALLTOALL};

static void expect_mapped(int percentage, bool wanted)
{
    options.alloc_mem = percentage;
    for (int i = 0; i < LENGTH(in_place_ones); i++) {
        for (Form form = 0; form < FORMS; form++) {
            for (size_t bytes = 64 * KiB; bytes <= MiB; bytes *= 16) {
                Reach reach = reach_of((Case){.collective = in_place_ones[i],
                                              .form = form,
                                              .comm = MPI_COMM_WORLD,
                                              .bytes = bytes,
                                              .root = form});
                if (wanted)
                    expect(reach.mapped >= (long)bytes * (world_size - 1) && reach.attached == 0,
                           "%ld bytes were mapped, and %ld took a system call", reach.mapped,
                           reach.attached);
                else
                    expect(reach.mapped == 0, "%ld bytes were mapped", reach.mapped);
            }
        }
    }
}

static void need_no_staging_and_no_system_call(void)
{
    expect_mapped(100, true);
}

static void ordinary_buffers_are_not_mapped(void)
{
    expect_mapped(0, false);
}

static void stay_private_on_request(void)
{
    expect_mapped(100, false);
}

static long shared_kib(void)
{
    static const char field[] = "RssShmem:";
    char line[256];
    long kib = -1;
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, field, sizeof field - 1) == 0)
            kib = strtol(line + sizeof field, NULL, 10);
    if (status)
        fclose(status);
    return kib;
}

static void are_given_back(void)
{
    const size_t bytes = 32 * MiB;
    const long before = shared_kib(), kib = (long)(bytes / KiB);
    char *memory;
    MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &memory);
    memset(memory, world_rank, bytes);
    expect(shared_kib() - before > kib * 3 / 4, "it is not in shared memory");
    job_sum(0);
    expect(memory[0] == world_rank && memcmp(memory, memory + 1, bytes - 1) == 0,
           "another rank was given the same memory");
    MPI_Free_mem(memory);
    expect(shared_kib() - before < kib / 4, "%ld KiB remain", shared_kib() - before);
}

static void keep_to_an_alignment_hint(void)
{
    MPI_Info info;
    void *memory;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "1048576");
    MPI_Alloc_mem((MPI_Aint)MiB, info, &memory);
    expect((uintptr_t)memory % MiB == 0, "it lies at %p", memory);
    MPI_Free_mem(memory);
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {
        SCENARIO(need_no_staging_and_no_system_call),
        SCENARIO(ordinary_buffers_are_not_mapped),
        SCENARIO(stay_private_on_request),
        SCENARIO(are_given_back),
        SCENARIO(keep_to_an_alignment_hint),
    };
    return job_main(argc, argv, MPI_THREAD_SINGLE, scenarios, LENGTH(scenarios));
}
