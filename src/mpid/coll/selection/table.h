/* The settings and rules, resolved for one shape of communicator: byte range -> candidates. */
#ifndef MPIDO_TABLE_H
#define MPIDO_TABLE_H

#include "coll/protocol.h"

typedef enum {
    MPIDO_BY_STOCK_SETTING,
    MPIDO_BY_FORCE,
    MPIDO_BY_BUILT_IN_RULE,
    MPIDO_BY_DEFAULT, /* no rule fits; every list ends with this, and MPIDO_mpir */
} MPIDO_Origin;

typedef struct {
    const MPIDO_Protocol *protocol;
    MPIDO_Tuning tuning;
    MPIDO_Origin origin;
    int rule;            /* its number, from 1 */
    const char *refusal; /* of the shape; only a forced protocol stays listed with one */
    bool announced, warned;
    struct MPIDO_Tally *tally;
} MPIDO_Candidate;

typedef struct {
    int64_t max_bytes; /* rising; INT64_MAX in the last */
    MPIDO_Candidate *candidates;
} MPIDO_Range;

typedef struct MPIDO_Tables {
    MPIDO_Shape shape;
    MPIDO_Range *ranges[MPIDO_COLLECTIVES][MPIDO_FORMS]; /* made at first use */
    struct MPIDO_Tables *next;
} MPIDO_Tables;

/* NULL: no memory, here and below. */
MPIDO_Tables *MPIDO_Tables_for(const MPIDO_Shape *shape);

const MPIDO_Range *MPIDO_Tables_resolve(MPIDO_Tables *tables, MPIDO_Collective collective,
                                        MPIDO_Form form);

static inline MPIDO_Candidate *MPIDO_Tables_lookup(MPIDO_Tables *tables,
                                                   MPIDO_Collective collective, MPIDO_Form form,
                                                   int64_t bytes)
{
    const MPIDO_Range *range = tables->ranges[collective][form];
    if (!range && !(range = MPIDO_Tables_resolve(tables, collective, form)))
        return NULL;
    while (bytes > range->max_bytes)
        range++;
    return range->candidates;
}

/* After a setting has changed. Requests point at candidates, so the old ones are freed only if
 * there is none. */
void MPIDO_Tables_forget(bool requests_exist);

void MPIDO_Tables_finalize(void);

/* The first from `candidate` on that can run the call. If a forced one cannot, and the user has
 * made that an error, `misfit` gets the reason. */
MPIDO_Candidate *MPIDO_Candidate_first_fit(MPIDO_Candidate *candidate, const MPIDO_Call *call,
                                           const char **misfit);

/* The next, when the ranks have lost this one's resource. By then it is too late to decline. */
MPIDO_Candidate *MPIDO_Candidate_after_loss(MPIDO_Candidate *candidate, const MPIDO_Call *call,
                                            const char **misfit);

#endif
