/* The packages, NUMA nodes and caches of the fake nodes, and the messages between them. */
#ifndef CHECKER_LEVELS_H
#define CHECKER_LEVELS_H

#include "world.h"

/* Binds the ranks as the machine says, once the job has started. */
void levels_start(void);
void levels_count(int from, int to, int64_t bytes);

/* For each level below the node, the most that has entered and left any of its objects. */
void levels_most_crossing(Crossing most[MPIDO_LEVEL_NODE]);

void levels_stop(void);

#endif
