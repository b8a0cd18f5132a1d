/* Times choices against each other at one size. All of it is collective over the team, and gives
 * every rank the same. */
#ifndef TUNE_RACE_H
#define TUNE_RACE_H

#include "bench/measure.h"
#include "curve.h"

typedef struct {
    BenchTeam *team;
    BenchBuffers *buffers;
    Curve *curve;
    BenchEffort effort;
    double deadline;     /* after which a race runs no more rounds than it must; by bench_now */
    const char *problem; /* why a case could not run at all */
    bool saw_wrong_result;
    int wrong_count;
    const MPIDO_Protocol *wrong[MOST_TIMINGS]; /* those that have given a wrong result */
} Track;

double track_seconds_left(const Track *track);

bool track_distrusts(const Track *track, const MPIDO_Protocol *protocol);

/* Whether the choice runs a call of this size, and rightly. */
bool race_admits(Track *track, int64_t bytes, const MPIDO_Choice *choice);

/* Seconds for a call; infinite if the choice did not run, or gave a wrong result. */
double race_time(Track *track, int64_t bytes, const MPIDO_Choice *choice);

/* Returns its index, or NOBODY if the point is full. */
int race_enter(Point *point, MPIDO_Choice choice);

/* Times all that have entered. With `varies`, the leaders also enter with other parameters. */
void race_run(Track *track, Point *point, bool varies);

/* Reorders the values. Of two in the middle, the lower. */
double median_of(double values[], int count);

#endif
