/* Tells the layer in the MPI library, through MPI_T, which protocol to run. */
#ifndef TUNE_STEER_H
#define TUNE_STEER_H

#include "coll/selection/choice.h"

/* Follows bench_protocol_open. Returns NULL, or why this library cannot be tuned. */
const char *steer_open(void);

/* A choice without a protocol leaves it to the rules in force. One that does not fit is passed over
 * in silence. */
void steer_force(MPIDO_Collective collective, const MPIDO_Choice *choice);

#endif
