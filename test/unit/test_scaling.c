/* What two cores cannot measure, counted instead: a rank's work on a node of 128, and the bytes
 * that cross between nodes. */
#include "expect.h"

enum { RANKS = 128, LINE = 64, WORD_BYTES = 8 };

#define ROOTED (MPIDO_FOR(BCAST) | MPIDO_FOR(REDUCE) | MPIDO_FOR_GATHERS | MPIDO_FOR_SCATTERS)
#define MANY_BLOCKS (QUADRATIC | MPIDO_FOR_GATHERS | MPIDO_FOR_SCATTERS)

static void expect_at_most(const Trial *trial, const char *what, int64_t found, int64_t bound)
{
    if (found > bound) {
        print_trial(trial);
        fail_msg("%s: %lld, but the bound is %lld", what, (long long)found, (long long)bound);
    }
}

/* On one node, with a vector or a row of blocks of `bytes` in all. */
static Trial node_trial(MPIDO_Collective collective, int64_t bytes)
{
    const int blocks = MPIDO_Collective_in(collective, MANY_BLOCKS) ? RANKS : 1;
    return plain_trial(collective, RANKS, 1, MPIDO_Max(bytes / blocks / WORD_BYTES, 1));
}

/* Beyond its data, a rank may spend a few cache lines on each peer. */
static void expect_linear_work(MPIDO_Collective collective, const MPIDO_Protocol *protocol)
{
    const int64_t bytes = protocol->max_bytes ? protocol->max_bytes : 16 * MPIDO_KIB;
    Trial trial = node_trial(collective, bytes);
    trial.calls[0].choice.protocol = protocol;
    trial.calls[0].op = SUM;
    const Outcome outcome = expect_verdict(&trial, NO_FAULT);
    assert_ptr_equal(outcome.ran[0], protocol);
    assert_true(outcome.total.flags >= RANKS);
    expect_at_most(&trial, "flags", outcome.most.flags, 2 * (int64_t)RANKS);
    expect_at_most(&trial, "bytes staged", outcome.most.staged_bytes,
                   bytes + (int64_t)LINE * RANKS);
    expect_at_most(&trial, "bytes copied across", outcome.most.copied_bytes, 2 * bytes);
}

static void shared_memory_protocols_move_their_data_once(void **state)
{
    (void)state;
    for (int i = 0; i < MPIDO_protocol_count; i++)
        for (MPIDO_Collective collective = 0; collective < MPIDO_COLLECTIVES; collective++)
            if (MPIDO_protocols[i]->step &&
                MPIDO_Collective_in(collective, MPIDO_protocols[i]->collectives))
                expect_linear_work(collective, MPIDO_protocols[i]);
}

static void short_calls_touch_few_cache_lines(void **state)
{
    (void)state;
    const uint32_t by_trees =
        MPIDO_FOR(BARRIER) | MPIDO_FOR(ALLREDUCE) | MPIDO_FOR(BCAST) | MPIDO_FOR_SCATTERS;
    for (MPIDO_Collective collective = 0; collective < MPIDO_COLLECTIVES; collective++) {
        if (!MPIDO_Collective_in(collective, by_trees | ROOTED))
            continue;
        const Trial trial = node_trial(collective, WORD_BYTES);
        const Outcome outcome = expect_verdict(&trial, NO_FAULT);
        assert_non_null(outcome.ran[0]->step);
        expect_at_most(&trial, "flags on all ranks", outcome.total.flags, 3 * (int64_t)RANKS);
        if (MPIDO_Collective_in(collective, by_trees))
            expect_at_most(&trial, "flags", outcome.most.flags, 24);
    }
}

static void long_reductions_are_shared_evenly(void **state)
{
    (void)state;
    const int64_t bytes = 16 * MPIDO_KIB;
    for (MPIDO_Collective collective = 0; collective < MPIDO_COLLECTIVES; collective++) {
        if (!MPIDO_Collective_in(collective, MPIDO_FOR_REDUCTIONS))
            continue;
        const Trial trial = node_trial(collective, bytes);
        const Outcome outcome = expect_verdict(&trial, NO_FAULT);
        assert_in_range(outcome.most.reduced_bytes, bytes / 2, bytes);
    }
}

static Crossing crossing_of_chain(Placement placement)
{
    Trial trial = plain_trial(MPIDO_BCAST, 64, 8, 1000 / WORD_BYTES);
    trial.machine.placement = placement;
    choose(&trial.calls[0], "chain");
    return expect_verdict(&trial, NO_FAULT).most_crossing;
}

static void a_chain_enters_a_node_once_for_each_run_of_ranks(void **state)
{
    (void)state;
    const Crossing in_blocks = crossing_of_chain(IN_BLOCKS),
                   round_robin = crossing_of_chain(ROUND_ROBIN);
    assert_int_equal(in_blocks.in, 1000);
    assert_int_equal(in_blocks.out, 1000);
    assert_int_equal(round_robin.in, 8000);
    assert_int_equal(round_robin.out, 8000);
}

static void a_bcast_enters_each_of_64_nodes_of_64_ranks_once(void **state)
{
    (void)state;
    const Trial trial = plain_trial(MPIDO_BCAST, 64 * 64, 64, 1000 / WORD_BYTES);
    assert_int_equal(expect_verdict(&trial, NO_FAULT).most_crossing.in, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_memory_protocols_move_their_data_once),
        cmocka_unit_test(short_calls_touch_few_cache_lines),
        cmocka_unit_test(long_reductions_are_shared_evenly),
        cmocka_unit_test(a_chain_enters_a_node_once_for_each_run_of_ranks),
        cmocka_unit_test(a_bcast_enters_each_of_64_nodes_of_64_ranks_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
