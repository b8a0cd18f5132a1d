/* Measures one curve: its sizes, then the crossovers between them, then the gain. */
#ifndef TUNE_SWEEP_H
#define TUNE_SWEEP_H

#include "race.h"

/* Collective over the team; takes about `seconds`. The curve is left without points if the layer
 * runs none of its calls. False if any result was wrong. */
bool sweep_curve(BenchTeam *team, BenchBuffers *buffers, Curve *curve, double seconds);

#endif
