#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "options.h"

#include <getopt.h>
#include <string.h>

/* Cases */

static bool add_case(Options *options, const char *name)
{
    if (strcmp(name, "init") == 0)
        return options->init = true;
    return subjects_add(&options->subjects, name, options->error);
}

static bool add_cases(Options *options, char *list)
{
    while (list)
        if (!add_case(options, strsep(&list, ",")))
            return false;
    return true;
}

/* Options */

static const char *type_name(int index)
{
    return bench_types[index].name;
}

static const char *op_name(int index)
{
    return bench_ops[index].name;
}

static const char *form_name(int index)
{
    return index < BENCH_FORMS ? bench_form_names[index] : NULL;
}

static const char *memory_name(int index)
{
    return index < BENCH_WINDOW ? bench_memory_names[index] : NULL;
}

static const char *format_name(int index)
{
    return index < FORMATS ? format_names[index] : NULL;
}

/* What getopt_long returns: its own codes, and then our options, clear of all letters. */
enum {
    OPERAND = 1,
    MISSING_VALUE = ':',
    BAD_OPTION = '?',
    SHORT_HELP = 'h',

    SIZES = 256,
    TYPES,
    OPS,
    FORMS,
    MEMORY,
    OUTSTANDING,
    LAST_LIST = OUTSTANDING, /* the options up to here take values with commas between */
    SLEEP,
    TIME,
    SAMPLES,
    AWAIT_LINE,
    FORMAT,
    OUTPUT,
    ADD_GRID,
    IN_PLACE,
    OVERLAP,
    SHOW_VERSION,
    SHOW_HELP,
};

static const struct option LONG_OPTIONS[] = {
    {"sizes", required_argument, NULL, SIZES},
    {"types", required_argument, NULL, TYPES},
    {"ops", required_argument, NULL, OPS},
    {"forms", required_argument, NULL, FORMS},
    {"memory", required_argument, NULL, MEMORY},
    {"outstanding", required_argument, NULL, OUTSTANDING},
    {"sleep", required_argument, NULL, SLEEP},
    {"time", required_argument, NULL, TIME},
    {"samples", required_argument, NULL, SAMPLES},
    {"await-line", required_argument, NULL, AWAIT_LINE},
    {"format", required_argument, NULL, FORMAT},
    {"output", required_argument, NULL, OUTPUT},
    {"grid", optional_argument, NULL, ADD_GRID},
    {"in-place", no_argument, NULL, IN_PLACE},
    {"overlap", no_argument, NULL, OVERLAP},
    {"version", no_argument, NULL, SHOW_VERSION},
    {"help", no_argument, NULL, SHOW_HELP},
    {0},
};

static bool apply(Options *options, int key, const char *value)
{
    char *error = options->error;
    const char *problem;
    int number;

    switch (key) {
    case SIZES:
        problem = bench_sizes_add(&options->sizes, value);
        return !problem || reject(error, "%s", problem);
    case TYPES:
        return choices_add_name(&options->types, value, type_name, error);
    case OPS:
        return choices_add_name(&options->ops, value, op_name, error);
    case FORMS:
        return choices_add_name(&options->forms, value, form_name, error);
    case MEMORY:
        return choices_add_name(&options->memories, value, memory_name, error);
    case OUTSTANDING:
        return read_count(value, 1000000, &number, error) &&
               choices_add(&options->outstanding, number, error);
    case SLEEP:
        return read_positive(value, &options->effort.sleep, error);
    case TIME:
        return read_positive(value, &options->effort.seconds, error);
    case SAMPLES:
        return read_count(value, BENCH_MAX_SAMPLES, &options->effort.samples, error);
    case AWAIT_LINE:
        return read_range(value, &options->awaited_line, error);
    case FORMAT:
        if (!read_name(value, format_name, &number, error))
            return false;
        options->format = number;
        return true;
    case OUTPUT:
        options->output = value;
        return true;
    case ADD_GRID:
        return subjects_add_grid(&options->subjects, value, error);
    case IN_PLACE:
        return options->in_place = true;
    case OVERLAP:
        if (options->effort.sleep == 0)
            options->effort.sleep = 1;
        return true;
    case SHOW_VERSION:
        return options->version = true;
    default:
        return options->help = true;
    }
}

static bool read_option(Options *options, const struct option *option, char *value)
{
    if (option->has_arg == no_argument)
        return apply(options, option->val, "");
    if (option->val == ADD_GRID && !value)
        return apply(options, ADD_GRID, "standard");
    while (value) {
        const char *item = strsep(&value, option->val <= LAST_LIST ? "," : "");
        /* If the item is bad, the reason is appended to this. */
        snprintf(options->error, sizeof options->error, "--%s '%.100s': ", option->name, item);
        if (!apply(options, option->val, item))
            return false;
    }
    options->error[0] = '\0';
    return true;
}

/* Reads argv[optind], and the word after it if that is an option's value. */
static bool read_argument(Options *options, int argc, char **argv)
{
    const char *word = argv[optind];
    const int flag_length = (int)strcspn(word, "=");
    int index;

    /* With "-", the cases come in their place among the options. --grid adds cases too, and they
     * are measured in the order given. */
    switch (getopt_long(argc, argv, "-:h", LONG_OPTIONS, &index)) {
    case OPERAND:
        return add_cases(options, optarg);
    case SHORT_HELP:
        return options->help = true;
    case MISSING_VALUE:
        return reject(options->error, "%s needs a value", word);
    case BAD_OPTION:
        if (optopt >= SIZES)
            return reject(options->error, "%.*s takes no value", flag_length, word);
        return reject(options->error, "unknown option '%.*s'", flag_length, word);
    case -1: /* "--", which is of no use here: no case starts with a dash */
        return reject(options->error, "unknown option '%s'", word);
    default:
        return read_option(options, &LONG_OPTIONS[index], optarg);
    }
}

/* Defaults, and options that depend on each other */

static void default_to(Choices *choices, int value)
{
    if (choices->count == 0)
        choices->values[choices->count++] = value;
}

/* Without --ops, each type has the first op that suits it. */
static void default_ops(Options *options)
{
    for (int i = 0; i < options->types.count; i++) {
        int op = 0;
        while (!bench_op_suits(&bench_ops[op], &bench_types[options->types.values[i]]))
            op++;
        choices_add(&options->ops, op, options->error);
    }
}

static const char *unsuited_reason(const BenchOp *op, const BenchType *type)
{
    if (op->kinds == BENCH_INTEGER)
        return "needs an integer type in --types";
    if (op->kinds == BENCH_PAIR)
        return "needs double_int in --types";
    return type->kind == BENCH_PAIR ? "the double_int type has only maxloc"
                                    : "the strided type has only sum and user";
}

/* A pair that MPI does not define is left out, but an op that suits no type is a mistake. */
static bool check_op(Options *options, const BenchOp *op)
{
    const int *types = options->types.values;

    for (int i = 0; i < options->types.count; i++)
        if (bench_op_suits(op, &bench_types[types[i]]))
            return true;
    return reject(options->error, "--ops '%s': %s", op->name,
                  unsuited_reason(op, &bench_types[types[0]]));
}

static bool complete(Options *options)
{
    bool needs_requests = options->outstanding.count > 0 || options->effort.sleep > 0;

    if (options->subjects.count == 0 && !options->init)
        add_case(options, "allreduce");
    default_to(&options->forms, needs_requests ? BENCH_NONBLOCKING : BENCH_BLOCKING);
    default_to(&options->types, 0);
    if (options->ops.count == 0)
        default_ops(options);
    default_to(&options->memories, BENCH_MALLOC);
    default_to(&options->outstanding, 1);

    if (needs_requests && options->forms.count == 1 && options->forms.values[0] == BENCH_BLOCKING)
        return reject(options->error,
                      "--outstanding and --overlap need a nonblocking or persistent form");

    for (int i = 0; i < options->ops.count; i++)
        if (!check_op(options, &bench_ops[options->ops.values[i]]))
            return false;
    return true;
}

bool options_parse(Options *options, int argc, char **argv)
{
    *options = (Options){.effort = {.seconds = 0.02, .samples = 5}};

    while (optind < argc && !options->help && !options->version)
        if (!read_argument(options, argc, argv))
            return false;
    return options->help || options->version || complete(options);
}
