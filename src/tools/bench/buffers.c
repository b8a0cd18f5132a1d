#include "buffers.h"

#include <stdlib.h>

enum { PAGE = 4096 };

const char *const bench_memory_names[BENCH_MEMORIES] = {"malloc", "alloc_mem", "window"};

static char *allocate(BenchMemory memory, size_t bytes)
{
    char *buffer = NULL;

    if (memory == BENCH_MALLOC)
        return malloc(bytes);
    return MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &buffer) == MPI_SUCCESS ? buffer : NULL;
}

static void deallocate(BenchMemory memory, char *buffer)
{
    if (memory == BENCH_MALLOC)
        free(buffer);
    else if (buffer)
        MPI_Free_mem(buffer);
}

static void map_window(BenchBuffers *buffers, BenchTeam *team)
{
    size_t stride = 2 * buffers->capacity;
    MPI_Win window;
    char *base = bench_team_share(team, stride * team->size, &window);

    if (!base)
        return;
    buffers->window = window;
    buffers->peer_stride = (ptrdiff_t)stride;
    buffers->send = base + stride * team->rank;
    buffers->recv = buffers->send + buffers->capacity;
}

bool bench_buffers_reserve(BenchBuffers *buffers, BenchTeam *team, BenchMemory memory, size_t bytes)
{
    if (buffers->send && buffers->memory == memory && buffers->capacity >= bytes)
        return true;

    bench_buffers_release(buffers);
    buffers->memory = memory;
    buffers->capacity = (bytes / PAGE + 1) * PAGE;
    if (memory == BENCH_WINDOW) {
        map_window(buffers, team);
    } else {
        buffers->send = allocate(memory, buffers->capacity);
        buffers->recv = allocate(memory, buffers->capacity);
    }
    if (!bench_team_any(team, !buffers->send || !buffers->recv))
        return true;
    bench_buffers_release(buffers);
    return false;
}

void bench_buffers_release(BenchBuffers *buffers)
{
    if (buffers->memory != BENCH_WINDOW) {
        deallocate(buffers->memory, buffers->send);
        deallocate(buffers->memory, buffers->recv);
    } else if (buffers->send) {
        MPI_Win_free(&buffers->window);
    }
    buffers->send = buffers->recv = NULL;
}
