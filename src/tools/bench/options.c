#include "options.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static const char *const GRID[] = {
    "bcast",      "reduce",         "allreduce", "allgather", "alltoall",
    "alltoallv",  "gather",         "scatter",   "scan",      "reduce_scatter_block",
    "iallreduce", "allreduce_init", "barrier",   "dup",
};
static const char *const GRID_SIZES[] = {"8", "1K", "64K", "1M", "16M"};

static const char HELP[] =
    "Usage: mpiexec -n RANKS mpido-bench [OPTION]... [CASE]...\n"
    "Checks and times MPI collectives, and names the protocol that mpido chose.\n"
    "\n"
    "Cases (default: allreduce):\n"
    "  barrier bcast gather gatherv scatter scatterv allgather allgatherv alltoall\n"
    "  alltoallv alltoallw reduce allreduce reduce_scatter reduce_scatter_block scan\n"
    "  exscan neighbor_allgather neighbor_allgatherv neighbor_alltoall\n"
    "  neighbor_alltoallv neighbor_alltoallw\n"
    "  iNAME, NAME_init    one of those in its nonblocking or persistent form\n"
    "  all                 those 22\n"
    "  dup                 MPI_Comm_dup, an 8-byte allreduce and MPI_Comm_free\n"
    "  init                MPI_Init\n"
    "  floor_line          a bare exchange of cache lines\n"
    "  floor_copy          a bcast between buffers that all ranks map, without MPI\n"
    "  floor_sum           an allreduce likewise\n"
    "\n"
    "Options (a LIST has commas; every combination is measured):\n"
    "  --grid              add the cases of the standard grid: 62 points\n"
    "  --sizes LIST        bytes per block (default: 8,1K,64K,1M,16M); each is a size\n"
    "                      or a range: 8:1M doubles, 8:1M:x4, 1K:8K:+512, and\n"
    "                      8:1M:fine has three odd sizes in each doubling\n"
    "  --types LIST        double (default), float, int32, int64, byte, strided\n"
    "  --ops LIST          sum (default), prod, min, max, band, bor, bxor, user\n"
    "  --forms LIST        blocking (default), nonblocking, persistent\n"
    "  --memory LIST       buffers from malloc (default) or alloc_mem\n"
    "  --in-place          pass MPI_IN_PLACE where the collective accepts it\n"
    "  --outstanding LIST  start this many calls, then wait; gives the time per call\n"
    "  --overlap           also sleep between start and wait; gives the share hidden\n"
    "  --sleep FACTOR      --overlap, sleeping FACTOR times the call's time, not once\n"
    "  --time SECONDS      sampling time for each point (default: 0.02)\n"
    "  --samples N         fewest samples for each point (default: 5)\n"
    "  --format NAME       table (default), csv or json\n"
    "  --output FILE       write there, not to standard output\n"
    "  --help              print this text\n"
    "\n"
    "--outstanding and --overlap make nonblocking the default form.\n"
    "Exit status: 0, 1 if a result was wrong or a point could not run, 2 for bad usage.\n";

void options_help(FILE *stream)
{
    fputs(HELP, stream);
}

__attribute__((format(printf, 2, 3))) static bool fail(Options *options, const char *format, ...)
{
    size_t used = strlen(options->error);
    va_list arguments;

    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it loses va_start between files */
    vsnprintf(options->error + used, sizeof options->error - used, format, arguments);
    va_end(arguments);
    return false;
}

/* Cases */

static bool add_subject(Options *options, const BenchCollective *collective, BenchForm form)
{
    if (options->subject_count == MOST_CHOICES)
        return fail(options, "too many cases");
    options->subjects[options->subject_count++] = (Subject){collective, form};
    return true;
}

static bool add_case(Options *options, const char *name)
{
    bool all = strcmp(name, "all") == 0;

    if (strcmp(name, "init") == 0)
        return options->init = true;

    for (const BenchCollective *collective = bench_collectives; collective->name; collective++) {
        size_t length = strlen(collective->name);

        if (strcmp(name, collective->name) == 0)
            return add_subject(options, collective, BENCH_FORMS);
        if (collective->traits & BENCH_SPECIAL)
            continue;
        if (name[0] == 'i' && strcmp(name + 1, collective->name) == 0)
            return add_subject(options, collective, BENCH_NONBLOCKING);
        if (strncmp(name, collective->name, length) == 0 && strcmp(name + length, "_init") == 0)
            return add_subject(options, collective, BENCH_PERSISTENT);
        if (all && !add_subject(options, collective, BENCH_FORMS))
            return false;
    }
    return all || fail(options, "unknown case '%s'", name);
}

/* Values */

/* The name in a row of some table; NULL after the last. */
typedef const char *NameOf(int row);

static const char *type_name(int row)
{
    return bench_types[row].name;
}

static const char *op_name(int row)
{
    return bench_ops[row].name;
}

static const char *form_name(int row)
{
    return row < BENCH_FORMS ? bench_form_names[row] : NULL;
}

static const char *memory_name(int row)
{
    return row < BENCH_WINDOW ? bench_memory_names[row] : NULL;
}

static const char *format_name(int row)
{
    return row < FORMATS ? format_names[row] : NULL;
}

static bool read_name(Options *options, const char *text, NameOf *name_of, int *row)
{
    for (*row = 0; name_of(*row); ++*row)
        if (strcmp(text, name_of(*row)) == 0)
            return true;
    for (int i = 0; name_of(i); i++)
        fail(options, "%s%s", i == 0 ? "expected " : name_of(i + 1) ? ", " : " or ", name_of(i));
    return false;
}

static bool read_count(Options *options, const char *text, int most, int *count)
{
    char *end;
    long value = strtol(text, &end, 10);

    *count = (int)value;
    if (*end || value < 1 || value > most)
        return fail(options, "expected a whole number from 1 to %d", most);
    return true;
}

static bool read_positive(Options *options, const char *text, double *value)
{
    char *end;

    *value = strtod(text, &end);
    if (*end || !(*value > 0 && *value <= 1000))
        return fail(options, "expected a number above 0, up to 1000");
    return true;
}

static bool add_choice(Options *options, Choices *choices, int value)
{
    for (int i = 0; i < choices->count; i++)
        if (choices->values[i] == value)
            return true;
    if (choices->count == MOST_CHOICES)
        return fail(options, "too many values");
    choices->values[choices->count++] = value;
    return true;
}

static bool add_name(Options *options, Choices *choices, const char *text, NameOf *name_of)
{
    int row;

    return read_name(options, text, name_of, &row) && add_choice(options, choices, row);
}

/* Options */

typedef enum {
    SIZES,
    TYPES,
    OPS,
    FORMS,
    MEMORY,
    OUTSTANDING,
    SLEEP,
    TIME,
    SAMPLES,
    FORMAT,
    OUTPUT,
    ADD_GRID,
    IN_PLACE,
    OVERLAP,
    SHOW_HELP,
    KEYS
} Key;

static const struct {
    const char *name;
    enum { NOTHING, VALUE, LIST } takes;
} FLAGS[KEYS] = {
    [SIZES] = {"--sizes", LIST},
    [TYPES] = {"--types", LIST},
    [OPS] = {"--ops", LIST},
    [FORMS] = {"--forms", LIST},
    [MEMORY] = {"--memory", LIST},
    [OUTSTANDING] = {"--outstanding", LIST},
    [SLEEP] = {"--sleep", VALUE},
    [TIME] = {"--time", VALUE},
    [SAMPLES] = {"--samples", VALUE},
    [FORMAT] = {"--format", VALUE},
    [OUTPUT] = {"--output", VALUE},
    [ADD_GRID] = {"--grid", NOTHING},
    [IN_PLACE] = {"--in-place", NOTHING},
    [OVERLAP] = {"--overlap", NOTHING},
    [SHOW_HELP] = {"--help", NOTHING},
};

static bool apply(Options *options, Key key, const char *value)
{
    const char *problem;
    int number;

    switch (key) {
    case SIZES:
        problem = bench_sizes_add(&options->sizes, value);
        return !problem || fail(options, "%s", problem);
    case TYPES:
        return add_name(options, &options->types, value, type_name);
    case OPS:
        return add_name(options, &options->ops, value, op_name);
    case FORMS:
        return add_name(options, &options->forms, value, form_name);
    case MEMORY:
        return add_name(options, &options->memories, value, memory_name);
    case OUTSTANDING:
        return read_count(options, value, 1000000, &number) &&
               add_choice(options, &options->outstanding, number);
    case SLEEP:
        return read_positive(options, value, &options->effort.sleep);
    case TIME:
        return read_positive(options, value, &options->effort.seconds);
    case SAMPLES:
        return read_count(options, value, BENCH_MOST_SAMPLES, &options->effort.samples);
    case FORMAT:
        if (!read_name(options, value, format_name, &number))
            return false;
        options->format = number;
        return true;
    case OUTPUT:
        options->output = value;
        return true;
    case ADD_GRID:
        for (int i = 0; i < COUNT(GRID); i++)
            if (!add_case(options, GRID[i]))
                return false;
        return true;
    case IN_PLACE:
        return options->in_place = true;
    case OVERLAP:
        if (options->effort.sleep == 0)
            options->effort.sleep = 1;
        return true;
    default:
        return options->help = true;
    }
}

/* Cuts the text at the first separator. Returns the rest, or NULL if there is none. */
static char *cut(char *text, char separator)
{
    char *rest = strchr(text, separator);

    if (rest)
        *rest++ = '\0';
    return rest;
}

/* Reads the option at argv[*at], as "--flag", "--flag value" or "--flag=value". */
static bool read_option(Options *options, char **argv, int *at)
{
    char *flag = argv[*at], *value = cut(flag, '=');
    Key key = 0;

    if (strcmp(flag, "-h") == 0)
        return options->help = true;
    while (key < KEYS && strcmp(flag, FLAGS[key].name) != 0)
        key++;
    if (key == KEYS)
        return fail(options, "unknown option '%s'", flag);
    if (FLAGS[key].takes == NOTHING)
        return value ? fail(options, "%s takes no value", flag) : apply(options, key, "");

    if (!value && !(value = argv[++*at]))
        return fail(options, "%s needs a value", flag);
    for (char *rest; value; value = rest) {
        rest = FLAGS[key].takes == LIST ? cut(value, ',') : NULL;
        snprintf(options->error, sizeof options->error, "%s '%.100s': ", flag, value);
        if (!apply(options, key, value))
            return false;
    }
    options->error[0] = '\0';
    return true;
}

/* The whole */

static void default_to(Choices *choices, int value)
{
    if (choices->count == 0)
        choices->values[choices->count++] = value;
}

static bool complete(Options *options)
{
    bool needs_requests = options->outstanding.count > 0 || options->effort.sleep > 0;

    if (options->subject_count == 0 && !options->init)
        add_case(options, "allreduce");
    if (options->sizes.count == 0)
        for (int i = 0; i < COUNT(GRID_SIZES); i++)
            bench_sizes_add(&options->sizes, GRID_SIZES[i]);
    default_to(&options->forms, needs_requests ? BENCH_NONBLOCKING : BENCH_BLOCKING);
    default_to(&options->types, 0);
    default_to(&options->ops, 0);
    default_to(&options->memories, BENCH_MALLOC);
    default_to(&options->outstanding, 1);

    if (needs_requests && options->forms.count == 1 && options->forms.values[0] == BENCH_BLOCKING)
        return fail(options, "--outstanding and --overlap need a nonblocking or persistent form");

    /* A pair that MPI does not define is left out, but an op that suits no type is a mistake. */
    for (int i = 0; i < options->ops.count; i++) {
        const BenchOp *op = &bench_ops[options->ops.values[i]];
        bool suited = false;
        for (int k = 0; k < options->types.count; k++)
            suited |= bench_op_suits(op, &bench_types[options->types.values[k]]);
        if (!suited)
            return fail(options, "--ops '%s': %s", op->name,
                        op->bitwise ? "needs an integer type in --types"
                                    : "the strided type has only sum and user");
    }
    return true;
}

bool options_parse(Options *options, int argc, char **argv)
{
    *options = (Options){.effort = {.seconds = 0.02, .samples = 5}};

    for (int at = 1; at < argc && !options->help; at++) {
        if (argv[at][0] == '-') {
            if (!read_option(options, argv, &at))
                return false;
            continue;
        }
        for (char *name = argv[at], *rest; name; name = rest) {
            rest = cut(name, ',');
            if (!add_case(options, name))
                return false;
        }
    }
    return options->help || complete(options);
}
