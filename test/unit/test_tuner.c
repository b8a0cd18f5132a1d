/* How the tuner gets from times to rules, on times that are made up. */
#include <math.h>
#include <stdlib.h>

#include "tune/curve.h"
#include "unit.h"

static const char *const NAMES[] = {"recursive_exchange", "ring", "rabenseifner"};

static Curve curve;
static MPIDO_Rules rules;

static void begin(MPIDO_Collective collective, int nodes)
{
    curve = (Curve){.shape = {.ranks = 4 * nodes, .nodes = nodes, .ranks_per_node = 4},
                    .collective = collective};
}

/* The first protocol is the built-in choice. */
static void add(int64_t bytes, double noise, double first, double second, double third)
{
    const double seconds[] = {first, second, third};
    Point point = {.bytes = bytes, .noise = noise, .built_in = 0, .count = 3};
    for (int i = 0; i < point.count; i++)
        point.timings[i] =
            (Timing){{.protocol = MPIDO_Protocol_find(MPIDO_ALLREDUCE, NAMES[i])}, seconds[i]};
    curve_insert(&curve, &point);
}

static void merge(void)
{
    curve_decide(&curve);
    assert_true(curve_merge(&curve, &rules));
}

/* Each as `PROTOCOL MOST-NODES BYTES;`. Leaves no rules. */
static void expect_rules(const char *expected)
{
    MPIDO_Text text = {0};
    for (const MPIDO_Rule *rule = rules.at; rule < rules.at + rules.count; rule++) {
        const MPIDO_Interval bytes = rule->limits[MPIDO_LIMIT_BYTES];
        MPIDO_Text_add(&text, "%s %d %d..%d;", rule->protocol,
                       (int)MPIDO_Min(rule->limits[MPIDO_LIMIT_NODES].max, 99), (int)bytes.min,
                       bytes.max == INT64_MAX ? -1 : (int)bytes.max);
    }
    MPIDO_Rules_free(&rules);
    assert_string_equal(text.chars, expected);
}

static void a_crossover_gives_two_rules(void **state)
{
    (void)state;
    begin(MPIDO_ALLREDUCE, 1);
    for (int64_t bytes = 8 << 20; bytes >= 8; bytes /= 4)
        add(bytes, 0, 1 + (double)bytes / 1024, 3 + (double)bytes / 2048, 1e9);
    merge();
    expect_rules("recursive_exchange 1 0..4095;ring 1 4096..-1;");
}

static void differences_within_noise_change_nothing(void **state)
{
    (void)state;
    begin(MPIDO_ALLREDUCE, 1);
    add(8, 0, 1, 0.98, 1);
    add(32, 0.2, 1, 1, 0.85);
    add(128, 0, 1, 0.95, 1);
    add(512, 0, 1, 1.1, 0.99);
    merge();
    expect_rules("recursive_exchange 1 0..1024;");
}

static void rules_keep_near_the_sizes_that_were_measured(void **state)
{
    (void)state;
    begin(MPIDO_ALLREDUCE, 1);
    add(100, 0, INFINITY, 1, 2);
    add(100000, 0, INFINITY, 1, 2);
    merge();
    expect_rules("ring 1 50..200;ring 1 50000..200000;");
}

static void a_collective_without_a_common_size_gets_one_choice(void **state)
{
    (void)state;
    begin(MPIDO_ALLTOALLV, 1);
    add(8, 0, 1, 9, 1.5);
    add(64, 0, 9, 1, 1.5);
    merge();
    expect_rules("rabenseifner 1 0..-1;");
}

static void tune(int nodes, double ring)
{
    begin(MPIDO_ALLREDUCE, nodes);
    add(8, 0, 1, ring, 9);
    merge();
}

static void merging_replaces_a_shape_and_keeps_the_others(void **state)
{
    (void)state;
    MPIDO_Rule by_hand = MPIDO_Rule_for_all();
    by_hand.protocol = "mpir";
    assert_true(MPIDO_Rules_add(&rules, &by_hand));
    tune(4, 2);
    tune(6, 2); /* it reaches down to 4 nodes, but must not take those over */
    tune(4, 0.5);
    expect_rules("ring 4 0..16;recursive_exchange 6 0..16;mpir 99 0..-1;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crossover_gives_two_rules),
        cmocka_unit_test(differences_within_noise_change_nothing),
        cmocka_unit_test(rules_keep_near_the_sizes_that_were_measured),
        cmocka_unit_test(a_collective_without_a_common_size_gets_one_choice),
        cmocka_unit_test(merging_replaces_a_shape_and_keeps_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
