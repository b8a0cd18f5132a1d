/* Passes a part's buffers to its collective's hook, as MPI's arguments. */
#ifndef CHECKER_HOOK_H
#define CHECKER_HOOK_H

#include "part.h"

/* In place, these use the buffer with the blocks to send. The others use the one to receive. */
#define IN_PLACE_IN_SEND (MPIDO_FOR_SCATTERS | MPIDO_FOR_REDUCE_SCATTERS)

void call_hook(const Part *part);

#endif
