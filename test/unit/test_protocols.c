/* Every protocol in the registry, for each of its collectives, under the schedule checker.
 *
 *   test_protocols [COLLECTIVE [PROTOCOL [RANKS [SEED]]]]       where `all` stands for any
 *
 * MPIDO_TEST_FULL=1 adds more seeds, and the quadratic and hier_* protocols on thousands of ranks.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "checker/draw.h"
#include "checker/memory.h"
#include "unit.h"
#include "util/size.h"

typedef struct {
    MPIDO_Collective collective;
    const MPIDO_Protocol *protocol;
    MPIDO_Text name;
    int trials_run; /* in which the protocol was not passed over */
    bool in_trial;
    int ranks, seed;
} Subject;

static const char *program, *wanted[4]; /* the arguments; NULL for `all` */
enum { COLLECTIVE, PROTOCOL, RANKS, SEED };

static Trial trial_of(const Subject *subject)
{
    return draw_trial(subject->collective, subject->protocol, subject->ranks,
                      (uint64_t)subject->seed);
}

/* Only a protocol with limits beyond those that it declares may refuse a drawn call. */
static void try_seed(Subject *subject, int ranks, int seed)
{
    const MPIDO_Protocol *protocol = subject->protocol;
    subject->ranks = ranks;
    subject->seed = seed;
    subject->in_trial = true;
    const Trial trial = trial_of(subject);
    if (wanted[RANKS])
        print_trial(&trial);
    const Outcome outcome = run_trial(&trial);
    if (outcome.verdict.fault != NO_FAULT)
        fail_msg("%s", outcome.verdict.text);
    if (outcome.ran[0] && outcome.ran[0] != protocol && !protocol->query && !protocol->check_fn)
        fail_msg("%s ran instead", outcome.ran[0]->name);
    subject->trials_run += outcome.ran[0] == protocol;
    subject->in_trial = false;
}

static void try_size(Subject *subject, int ranks)
{
    const int quick_seeds = ranks <= 9 ? 12 : ranks <= 17 ? 2 : 1;
    const int seeds = quick_seeds * (is_full() && ranks < 1000 ? 10 : 1);
    for (int seed = 0; seed < seeds; seed++)
        try_seed(subject, ranks, seed);
}

/* Found by trying, so that a new protocol needs no entry here. */
static bool is_quadratic(const Subject *subject)
{
    enum { SAMPLE = 128 };
    Trial trial = plain_trial(subject->collective, SAMPLE, SAMPLE / 2, SAMPLE);
    trial.calls[0].choice.protocol = subject->protocol;
    return is(&trial.calls[0], QUADRATIC) || run_trial(&trial).total.tasks > SAMPLE * SAMPLE / 2;
}

/* Every rank's schedule is in this process at once: about a kilobyte for each pair of ranks. */
static bool fits_in_memory(const Subject *subject, int64_t ranks)
{
    const int64_t wanted_bytes = 2 * MPIDO_KIB * ranks * ranks;
    if (!MPIDO_Collective_in(subject->collective, QUADRATIC) ||
        sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >= wanted_bytes)
        return true;
    printf("# %s: %" PRId64 " ranks are left out, as they want %s of memory\n", subject->name.chars,
           ranks, MPIDO_Size_format(wanted_bytes).text);
    return false;
}

static void try_every_size(Subject *subject)
{
    for (int ranks = 1; ranks <= 129; ranks = ranks == 70 ? 127 : ranks + 1)
        try_size(subject, ranks);
    const MPIDO_Protocol *protocol = subject->protocol;
    if (!(protocol->needs & MPIDO_ONE_NODE) &&
        (is_full() || (!protocol->resource && !is_quadratic(subject)))) {
        try_size(subject, 1000);
        if (fits_in_memory(subject, 4096))
            try_size(subject, 4096);
    }
    assert_true(subject->trials_run > 0);
}

static int number(int argument)
{
    return (int)strtol(wanted[argument], NULL, 10);
}

static void test_subject(void **state)
{
    if (!wanted[RANKS])
        try_every_size(*state);
    else if (!wanted[SEED])
        try_size(*state, number(RANKS));
    else
        try_seed(*state, number(RANKS), number(SEED));
}

/* Also runs after a crash. */
static int say_how_to_repeat(void **state)
{
    const Subject *subject = *state;
    if (subject->in_trial && !wanted[SEED]) {
        const Trial trial = trial_of(subject);
        print_trial(&trial);
        printf("# to repeat: %s %s %d %d\n", program, subject->name.chars, subject->ranks,
               subject->seed);
    }
    return 0;
}

static bool is_wanted(int argument, const char *name)
{
    return !wanted[argument] || strcmp(wanted[argument], name) == 0;
}

static size_t list_subjects(Subject subjects[], struct CMUnitTest tests[])
{
    size_t count = 0;
    for (MPIDO_Collective collective = 0; collective < MPIDO_COLLECTIVES; collective++) {
        for (int i = 0; i < MPIDO_protocol_count; i++) {
            const MPIDO_Protocol *protocol = MPIDO_protocols[i];
            const char *name = MPIDO_collective_names[collective];
            /* The checker has no fabric; test_triggers has. */
            if (!MPIDO_Collective_in(collective, protocol->collectives) ||
                (protocol->needs & MPIDO_OFFLOAD) || !is_wanted(COLLECTIVE, name) ||
                !is_wanted(PROTOCOL, protocol->name))
                continue;
            Subject *subject = &subjects[count];
            *subject = (Subject){.collective = collective, .protocol = protocol};
            MPIDO_Text_add(&subject->name, "%s %s", name, protocol->name);
            tests[count++] = (struct CMUnitTest){subject->name.chars, test_subject, NULL,
                                                 say_how_to_repeat, subject};
        }
    }
    return count;
}

int main(int argc, char *argv[])
{
    program = argv[0];
    for (int i = 0; i + 1 < argc && i < MPIDO_LENGTH(wanted); i++)
        wanted[i] = strcmp(argv[i + 1], "all") == 0 ? NULL : argv[i + 1];
    const int64_t most = (int64_t)MPIDO_COLLECTIVES * MPIDO_protocol_count;
    Subject *subjects = allocate(most, sizeof *subjects);
    struct CMUnitTest *tests = allocate(most, sizeof *tests);
    const size_t count = list_subjects(subjects, tests);
    int failures = 1;
    if (count == 0 || (wanted[RANKS] && number(RANKS) < 1))
        fprintf(stderr, "usage: %s [COLLECTIVE [PROTOCOL [RANKS [SEED]]]]\n", program);
    else
        failures = _cmocka_run_group_tests("protocols", tests, count, NULL, NULL);
    free(subjects);
    free(tests);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
