/* Random trials that keep within what their protocols declare. */
#ifndef CHECKER_DRAW_H
#define CHECKER_DRAW_H

#include "trial.h"

/* The first call is the one asked for. On few ranks, others from the whole registry may follow. */
Trial draw_trial(MPIDO_Collective collective, const MPIDO_Protocol *protocol, int ranks,
                 uint64_t seed);

#endif
