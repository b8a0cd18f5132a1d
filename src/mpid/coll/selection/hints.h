/* Info keys, which choose a protocol for one communicator or persistent request:
 * `mpido_allreduce_algorithm` = `ring:segment=64K`. */
#ifndef MPIDO_HINTS_H
#define MPIDO_HINTS_H

#include "coll/selection/choice.h"

/* Stands for a choice for each collective, until finalize. Equal sets have equal numbers. */
typedef int MPIDO_Hints;

enum { MPIDO_NO_HINTS };

/* A key that is not the layer's changes nothing. Nor does a bad one, of which `speaks` tells. */
MPIDO_Hints MPIDO_Hints_with(MPIDO_Hints hints, const char *key, const char *value, bool speaks);

const MPIDO_Choice *MPIDO_Hints_choice(MPIDO_Hints hints, MPIDO_Collective collective);

extern const char *const MPIDO_hint_keys[MPIDO_COLLECTIVES];

void MPIDO_Hints_finalize(void);

#endif
