/* Two tasks that touch the same byte, one of them writing it, must be ordered by the graph. That
 * holds for every order of running it. What a callback or an activity touches cannot be seen. */
#ifndef CHECKER_RACES_H
#define CHECKER_RACES_H

#include "sched/sched.h"

void find_races(const MPIDO_Sched *sched);

#endif
