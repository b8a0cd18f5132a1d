/* Walks the tasks that directly follow one. */
#ifndef CHECKER_DEPENDENTS_H
#define CHECKER_DEPENDENTS_H

#include "sched/graph.h"

static inline MPIDO_Edge first_dependent(const MPIDO_Node *node)
{
    return (MPIDO_Edge){node->successor, node->other_edges};
}

/* After the last, `dependent` is MPIDO_NO_TASK. */
static inline MPIDO_Edge next_dependent(const MPIDO_Edge edges[], MPIDO_Edge edge)
{
    return edge.next == MPIDO_NO_EDGE ? (MPIDO_Edge){MPIDO_NO_TASK, MPIDO_NO_EDGE}
                                      : edges[edge.next];
}

#endif
