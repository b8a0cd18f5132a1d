/* Turns the options' lists into the cases to measure. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "options.h"

typedef void Visit(const BenchCase *what, void *context);

/* Visits every combination once, sizes innermost. A list that means nothing to a collective, such
 * as the ops to a bcast, does not multiply its cases. */
void plan_each(const Options *options, Visit *visit, void *context);

#endif
