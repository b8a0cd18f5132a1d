/* An ordered list of rules. The first that matches a call, and whose protocol fits it, wins. */
#ifndef MPIDO_RULES_H
#define MPIDO_RULES_H

#include "coll/protocol.h"

typedef struct {
    uint32_t collectives;
    const char *protocol;
    int min_ranks, max_ranks; /* a maximum of 0 is none */
    int64_t max_bytes;
    MPIDO_Tuning tuning;
} MPIDO_Rule;

extern const MPIDO_Rule MPIDO_built_in_rules[];
extern const int MPIDO_built_in_rule_count;

#endif
