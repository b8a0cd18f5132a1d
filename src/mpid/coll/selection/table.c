#include "coll/selection/table.h"

#include <stdlib.h>

#include "coll/report.h"
#include "coll/selection/fit.h"
#include "coll/selection/rules.h"
#include "coll/settings.h"

/* One collective's ranges and their candidates, in one allocation. */
typedef struct Resolved {
    struct Resolved *next;
    MPIDO_Range ranges[];
} Resolved;

static MPIDO_Tables *all_tables;
static Resolved *all_resolved;

MPIDO_Tables *MPIDO_Tables_for(const MPIDO_Shape *shape)
{
    for (MPIDO_Tables *tables = all_tables; tables; tables = tables->next) {
        const MPIDO_Shape *known = &tables->shape;
        if (known->ranks == shape->ranks && known->nodes == shape->nodes &&
            known->ranks_per_node == shape->ranks_per_node && known->traits == shape->traits &&
            known->inter == shape->inter)
            return tables;
    }
    MPIDO_Tables *tables = calloc(1, sizeof *tables);
    if (tables) {
        tables->shape = *shape;
        tables->next = all_tables;
        all_tables = tables;
    }
    return tables;
}

static int64_t max_bytes_of(const MPIDO_Rule *rule)
{
    return rule->max_bytes ? rule->max_bytes : INT64_MAX;
}

/* NULL unless the rule matches, and its protocol fits, some call on this shape. */
static const MPIDO_Protocol *protocol_of(const MPIDO_Rule *rule, MPIDO_Collective collective,
                                         const MPIDO_Shape *shape)
{
    if (!MPIDO_Collective_in(collective, rule->collectives) || shape->ranks < rule->min_ranks ||
        (rule->max_ranks && shape->ranks > rule->max_ranks))
        return NULL;
    const MPIDO_Protocol *protocol = MPIDO_Protocol_find(collective, rule->protocol);
    return protocol && !MPIDO_Refusal_of_shape(protocol, collective, shape) ? protocol : NULL;
}

static MPIDO_Candidate candidate_for(MPIDO_Collective collective, const MPIDO_Protocol *protocol,
                                     MPIDO_Tuning tuning, MPIDO_Origin origin)
{
    return (MPIDO_Candidate){
        .protocol = protocol,
        .tuning = MPIDO_Protocol_tuning(protocol, tuning),
        .origin = origin,
        .tally = MPIDO_Tally_of(collective, protocol),
    };
}

/* Lists the candidates for calls from `bytes` up, and returns how far up they are the same. */
static int64_t list_candidates(const MPIDO_Shape *shape, MPIDO_Collective collective,
                               MPIDO_Form form, int64_t bytes, MPIDO_Candidate *list)
{
    const MPIDO_Choice *forced = &MPIDO_settings.forced[collective];
    if (MPIDO_settings.stock_setting[collective][form]) {
        *list++ = candidate_for(collective, &MPIDO_mpir, (MPIDO_Tuning){0}, MPIDO_BY_STOCK_SETTING);
    } else if (forced->protocol && (!shape->inter || collective == MPIDO_ALLTOALLW)) {
        *list = candidate_for(collective, forced->protocol, forced->tuning, MPIDO_BY_FORCE);
        list++->refusal = MPIDO_Refusal_of_shape(forced->protocol, collective, shape);
    }
    int64_t max_bytes = INT64_MAX;
    for (int i = 0; i < MPIDO_built_in_rule_count; i++) {
        const MPIDO_Rule *rule = &MPIDO_built_in_rules[i];
        const MPIDO_Protocol *protocol = protocol_of(rule, collective, shape);
        if (!protocol || bytes > max_bytes_of(rule))
            continue;
        max_bytes = MPIDO_Min(max_bytes, max_bytes_of(rule));
        *list = candidate_for(collective, protocol, rule->tuning, MPIDO_BY_BUILT_IN_RULE);
        list++->rule = i + 1;
    }
    *list = candidate_for(collective, &MPIDO_mpir, (MPIDO_Tuning){0}, MPIDO_BY_DEFAULT);
    return max_bytes;
}

const MPIDO_Range *MPIDO_Tables_resolve(MPIDO_Tables *tables, MPIDO_Collective collective,
                                        MPIDO_Form form)
{
    size_t rules = 0;
    for (int i = 0; i < MPIDO_built_in_rule_count; i++)
        rules += protocol_of(&MPIDO_built_in_rules[i], collective, &tables->shape) != NULL;
    const size_t most_ranges = rules + 1, most_candidates = rules + 2;
    Resolved *resolved =
        malloc(sizeof *resolved +
               most_ranges * (sizeof(MPIDO_Range) + most_candidates * sizeof(MPIDO_Candidate)));
    if (!resolved)
        return NULL;
    MPIDO_Candidate *list = (MPIDO_Candidate *)(void *)&resolved->ranges[most_ranges];
    int64_t covered = -1;
    for (MPIDO_Range *range = resolved->ranges; covered < INT64_MAX; range++) {
        covered = list_candidates(&tables->shape, collective, form, covered + 1, list);
        *range = (MPIDO_Range){covered, list};
        list += most_candidates;
    }
    resolved->next = all_resolved;
    all_resolved = resolved;
    return tables->ranges[collective][form] = resolved->ranges;
}

void MPIDO_Tables_forget(bool requests_exist)
{
    for (MPIDO_Tables *tables = all_tables; tables; tables = tables->next)
        memset(tables->ranges, 0, sizeof tables->ranges);
    while (all_resolved && !requests_exist) {
        Resolved *resolved = all_resolved;
        all_resolved = resolved->next;
        free(resolved);
    }
}

void MPIDO_Tables_finalize(void)
{
    MPIDO_Tables_forget(false);
    while (all_tables) {
        MPIDO_Tables *tables = all_tables;
        all_tables = tables->next;
        free(tables);
    }
}
