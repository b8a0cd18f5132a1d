/* Two ranks take turns to write the same staging buffers. For an even number of ranks. */
#include "harness/harness.h"

static MPI_Comm pair_of(int one, int other)
{
    MPI_Comm pair;
    MPI_Comm_split(MPI_COMM_WORLD, one < other ? one : other, 0, &pair);
    return pair;
}

/* The bytes that this rank posts in shuttles. Each call is checked. */
static long shuttled_by(Case c, int calls)
{
    Counter shuttled = layer_counter("mpido_bytes_shuttled");
    for (; calls > 0; calls--, c.seed++)
        case_run(c);
    return layer_count(&shuttled);
}

static void carry_all_of_an_exchange(void)
{
    static const Collective exchanges[] = {ALLREDUCE, ALLGATHER, ALLTOALL, REDUCE_SCATTER_BLOCK};
    MPI_Comm pair = pair_of(world_rank, world_rank ^ 1);
    for (int i = 0; i < LENGTH(exchanges); i++) {
        for (size_t bytes = 256; bytes <= MiB; bytes *= 16) {
            const Case c = {exchanges[i], i % FORMS, pair, .bytes = bytes};
            const long shuttled = shuttled_by(c, 10);
            expect(shuttled >= 10 * (long)bytes, "only %ld bytes went in shuttles", shuttled);
        }
    }
    MPI_Comm_free(&pair);
}

static void come_back_after_data_has_flowed_one_way(void)
{
    MPI_Comm pair = pair_of(world_rank, world_rank ^ 1);
    const Case one_way = {BCAST, .comm = pair, .bytes = 2 * MiB};
    const Case both_ways = {ALLTOALL, .comm = pair, .bytes = 20 * KiB};
    shuttled_by(one_way, 1);
    expect(shuttled_by(one_way, 2) == 0, "the root still holds a shuttle");
    shuttled_by(both_ways, 1);
    expect(shuttled_by(both_ways, 10) >= 10 * (long)both_ways.bytes, "they have not come back");
    MPI_Comm_free(&pair);
}

static void serve_several_channels_at_once(void)
{
    enum { CHANNELS = 8 };
    MPI_Comm pairs[CHANNELS];
    Trial *trials[CHANNELS];
    for (int i = 0; i < CHANNELS; i++)
        pairs[i] = pair_of(world_rank, world_rank ^ 1);
    Counter shuttled = layer_counter("mpido_bytes_shuttled");
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < CHANNELS; i++)
            trials[i] = trial_create((Case){i % 2 ? ALLREDUCE : ALLTOALL, NONBLOCKING, pairs[i],
                                            .bytes = 300 * KiB, .seed = mix(round, i)});
        for (int i = 0; i < CHANNELS; i++)
            trial_start(trials[world_rank % 2 ? i : CHANNELS - 1 - i]);
        for (int i = 0; i < CHANNELS; i++) {
            trial_finish(trials[i]);
            trial_free(trials[i]);
        }
    }
    expect(layer_count(&shuttled) > 0, "nothing went in a shuttle");
    for (int i = 0; i < CHANNELS; i++)
        MPI_Comm_free(&pairs[i]);
}

/* A round-robin tournament. On six ranks, that is one partner more than a rank has room for. */
static void are_not_needed_by_a_rank_with_many_partners(void)
{
    const int last = world_size - 1;
    for (int round = 0; round < last; round++) {
        int partner = world_rank == last ? round : (2 * round + last - world_rank) % last;
        partner = partner == world_rank ? last : partner;
        MPI_Comm pair = pair_of(world_rank, partner);
        shuttled_by((Case){ALLREDUCE, .comm = pair, .bytes = MiB}, 3);
        expect(layer_ran(pair, "shm_sliced"), "it ran %s", layer_last_protocol(pair).text);
        MPI_Comm_free(&pair);
    }
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {
        SCENARIO(carry_all_of_an_exchange),
        SCENARIO(come_back_after_data_has_flowed_one_way),
        SCENARIO(serve_several_channels_at_once),
        SCENARIO(are_not_needed_by_a_rank_with_many_partners),
    };
    return job_main(argc, argv, MPI_THREAD_SINGLE, scenarios, LENGTH(scenarios));
}
