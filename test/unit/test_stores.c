/* Stores past the cache, and the choice between them and ordinary ones. */
#include <stdlib.h>
#include <string.h>

#include "checker/random.h"
#include "kernel/cache.h"
#include "topology/world.h"
#include "transport/shm/adaptive_copy.h"
#include "unit.h"

enum { ROOM = 8192, GUARD = 0xa5 };

static _Alignas(4096) unsigned char source[ROOM], target[ROOM], wanted[ROOM];

/* With no copier, the copy goes past the cache. */
static void copy_at_random(Random *random, MPIDO_Adaptive_copy *copier, int longest)
{
    const int from = random_below(random, 130), to = random_below(random, 130);
    const int bytes = random_between(random, copier != NULL, longest);
    for (int i = 0; i < bytes; i++)
        source[from + i] = (unsigned char)random_below(random, 256);
    memset(target, GUARD, ROOM);
    memset(wanted, GUARD, ROOM);
    memcpy(wanted + to, source + from, (size_t)bytes);
    if (copier)
        MPIDO_Adaptive_copy_run(copier, target + to, source + from, bytes);
    else
        MPIDO_Cache_bypass(target + to, source + from, bytes);
    assert_true(memcmp(target, wanted, ROOM) == 0);
}

static void any_length_and_alignment_is_copied_exactly(void **state)
{
    (void)state;
    Random random = {1};
    MPIDO_Adaptive_copy copier = {0};
    for (int turn = 0; turn < 2000; turn++) {
        copy_at_random(&random, NULL, turn % 2 ? 200 : 2 * MPIDO_LONG_PAYLOAD);
        copy_at_random(&random, &copier, 2 * MPIDO_LONG_PAYLOAD);
    }
}

static void it_takes_two_wins_in_a_row_to_change_the_way(void **state)
{
    (void)state;
    const struct {
        double other_cost;
        bool non_temporal;
    } trials[] = {{1, false}, {3, false}, {1, false}, {1, true},
                  {1, true},  {3, true},  {1, true},  {1, false}};
    MPIDO_Adaptive_copy copier = {.cost = 2};
    for (int i = 0; i < MPIDO_LENGTH(trials); i++) {
        MPIDO_Adaptive_copy_end_trial(&copier, trials[i].other_cost);
        assert_int_equal(copier.non_temporal, trials[i].non_temporal);
    }
}

static void trials_grow_rare_but_never_stop(void **state)
{
    (void)state;
    MPIDO_Adaptive_copy copier = {.cost = 2};
    for (int trial = 0; trial < 100; trial++)
        MPIDO_Adaptive_copy_end_trial(&copier, 3);
    assert_in_range(copier.interval, 30, 100);
    MPIDO_Adaptive_copy_end_trial(&copier, 1);
    assert_int_equal(copier.interval, 1);
}

static void only_long_output_overflows(void **state)
{
    (void)state;
    assert_false(MPIDO_Cache_overflows(MPIDO_MIB, 1000));
    setenv("HWLOC_SYNTHETIC", "package:2 l3:1(size=67108864) core:4 pu:2", 1);
    MPIDO_Node_topology *topology = MPIDO_Node_topology_load();
    MPIDO_world.caches = topology->caches;
    free(topology);
    assert_false(MPIDO_Cache_overflows(32 * MPIDO_MIB - 1, 2));
    assert_true(MPIDO_Cache_overflows(32 * MPIDO_MIB, 2));
    assert_false(MPIDO_Cache_overflows(16 * MPIDO_MIB - 1, 8));
    assert_true(MPIDO_Cache_overflows(16 * MPIDO_MIB, 8));
}

static void the_l2_cache_is_found(void **state)
{
    (void)state;
    setenv("HWLOC_SYNTHETIC", "l3:1(size=67108864) l2:4(size=524288) l1d:1 core:1 pu:2", 1);
    MPIDO_Node_topology *topology = MPIDO_Node_topology_load();
    assert_int_equal(topology->caches.l2_bytes, 512 * MPIDO_KIB);
    free(topology);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_length_and_alignment_is_copied_exactly),
        cmocka_unit_test(it_takes_two_wins_in_a_row_to_change_the_way),
        cmocka_unit_test(trials_grow_rare_but_never_stop),
        cmocka_unit_test(the_l2_cache_is_found),
        cmocka_unit_test(only_long_output_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
