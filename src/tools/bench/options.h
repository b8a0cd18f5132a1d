/* mpido-bench's command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "measure.h"
#include "output.h"
#include "sizes.h"
#include "subjects.h"
#include "values.h"

#include <stdio.h>

typedef struct {
    Subjects subjects;
    bool init; /* also report the time of MPI_Init */

    BenchSizes sizes; /* if there are none, each subject has its own */
    Choices forms, types, ops, memories, outstanding;
    bool in_place;
    BenchEffort effort;
    Range awaited_line; /* microseconds; all zero if any will do */

    Format format;
    const char *output;
    bool help, version;
    char error[ERROR_MAX];
} Options;

/* False leaves a message in options->error. Cuts lists in argv at their commas. */
bool options_parse(Options *options, int argc, char **argv);
void options_help(FILE *stream);
void options_version(FILE *stream);

#endif
