#include "floors.h"

#include <string.h>

/* In doubles: a cache line, and a piece of the sum that stays in L1 until it is handed out. */
enum { LINE = 8, CHUNK = 512 };

/* A floor must not lose to a library for want of wide vectors. */
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

/* Where a rank's slice begins. Slices meet at cache lines, so that no line has two writers. */
static size_t slice_start(const BenchCall *call, int rank)
{
    size_t count = call->count, lines = (count + LINE - 1) / LINE;
    size_t start = lines * rank / call->team->size * LINE;

    return start < count ? start : count;
}

/* The counterpart of one of this rank's buffers. */
static double *at_peer(const BenchCall *call, const void *buffer, int peer)
{
    return (double *)((const char *)buffer + (peer - call->team->rank) * call->peer_stride);
}

/* Copies part of the owner's receive buffer into everybody else's. */
static void hand_out(const BenchCall *call, int owner, size_t start, size_t count)
{
    const double *from = at_peer(call, call->recv, owner) + start;

    for (int peer = 0; peer < call->team->size; peer++)
        if (peer != owner)
            memcpy(at_peer(call, call->recv, peer) + start, from, count * sizeof *from);
}

WIDEST_VECTORS static void add(double *sum, const double *a, const double *b, size_t count)
{
    size_t i = 0;

    /* Whole lines through a temporary: compilers vectorise this at -O2, though sum may be a. */
    for (; i + LINE <= count; i += LINE) {
        double line[LINE];
#pragma GCC unroll 8
        for (size_t k = 0; k < LINE; k++)
            line[k] = a[i + k] + b[i + k];
#pragma GCC unroll 8
        for (size_t k = 0; k < LINE; k++)
            sum[i + k] = line[k];
    }
    for (; i < count; i++)
        sum[i] = a[i] + b[i];
}

void bench_floor_line(const BenchCall *call, BenchForm form, MPI_Request *request)
{
    (void)form;
    (void)request;
    bench_team_max(call->team, 0);
}

void bench_floor_copy(const BenchCall *call, BenchForm form, MPI_Request *request)
{
    size_t start = slice_start(call, call->team->rank);

    hand_out(call, call->root, start, slice_start(call, call->team->rank + 1) - start);
    bench_floor_line(call, form, request);
}

void bench_floor_sum(const BenchCall *call, BenchForm form, MPI_Request *request)
{
    int rank = call->team->rank;
    size_t end = slice_start(call, rank + 1);

    for (size_t at = slice_start(call, rank); at < end; at += CHUNK) {
        size_t count = end - at < CHUNK ? end - at : CHUNK;
        const double *so_far = at_peer(call, call->send, 0) + at;
        double *sum = (double *)call->recv + at;

        for (int peer = 1; peer < call->team->size; peer++) {
            add(sum, so_far, at_peer(call, call->send, peer) + at, count);
            so_far = sum;
        }
        hand_out(call, rank, at, count);
    }
    bench_floor_line(call, form, request);
}
