#include "races.h"

#include <stdlib.h>

#include "dependents.h"
#include "memory.h"
#include "types.h"
#include "verdict.h"
#include "world.h"

typedef struct {
    Hull hull;
    MPIDO_Task task;
    bool writes;
} Access;

/* For each task, a bit for every task that follows it, however indirectly. */
typedef struct {
    uint64_t *bits;
    int64_t words;
} Order;

static uint64_t *followers(Order order, MPIDO_Task task)
{
    return order.bits + task * order.words;
}

static Order order_of(const MPIDO_Sched *sched)
{
    Order order = {.words = MPIDO_Divide_up(sched->task_count, 64)};
    order.bits = allocate(sched->task_count * order.words, sizeof *order.bits);
    for (MPIDO_Task task = sched->task_count - 1; task >= 0; task--) {
        uint64_t *all = followers(order, task);
        for (MPIDO_Edge edge = first_dependent(&sched->tasks[task]);
             edge.dependent != MPIDO_NO_TASK; edge = next_dependent(sched->edges, edge)) {
            const uint64_t *further = followers(order, edge.dependent);
            all[edge.dependent / 64] |= UINT64_C(1) << edge.dependent % 64;
            for (int64_t word = edge.dependent / 64; word < order.words; word++)
                all[word] |= further[word];
        }
    }
    return order;
}

static bool are_ordered(Order order, MPIDO_Task a, MPIDO_Task b)
{
    const MPIDO_Task earlier = a < b ? a : b, later = a < b ? b : a;
    return a == b || followers(order, earlier)[later / 64] >> later % 64 & 1;
}

static Access *add_access(Access *end, MPIDO_Task task, MPIDO_Data data, bool writes)
{
    if (data.bytes > 0)
        *end++ = (Access){hull_of(data), task, writes};
    return end;
}

static Access *list_accesses(const MPIDO_Sched *sched, Access *end)
{
    for (MPIDO_Task task = 0; task < sched->task_count; task++) {
        const MPIDO_Node *node = &sched->tasks[task];
        if (node->kind > MPIDO_TASK_REDUCE)
            continue;
        end = add_access(end, task, node->data, node->kind != MPIDO_TASK_SEND);
        end = add_access(end, task, node->left, false);
        end = add_access(end, task, node->right, false);
    }
    return end;
}

static int by_address(const void *one, const void *other)
{
    const Access *a = one, *b = other;
    return (a->hull.low > b->hull.low) - (a->hull.low < b->hull.low);
}

static const char *name_of(const MPIDO_Sched *sched, const Access *access)
{
    static const char *const names[] = {[MPIDO_TASK_SEND] = "send",
                                        [MPIDO_TASK_RECV] = "receive",
                                        [MPIDO_TASK_COPY] = "copy",
                                        [MPIDO_TASK_REDUCE] = "reduce"};
    return names[sched->tasks[access->task].kind];
}

void find_races(const MPIDO_Sched *sched)
{
    const Order order = order_of(sched);
    Access *accesses = allocate(3 * (int64_t)sched->task_count, sizeof *accesses);
    const Access *end = list_accesses(sched, accesses);
    qsort(accesses, (size_t)(end - accesses), sizeof *accesses, by_address);
    for (const Access *a = accesses; a < end; a++)
        for (const Access *b = a + 1; b < end && b->hull.low < a->hull.high; b++)
            if ((a->writes || b->writes) && !are_ordered(order, a->task, b->task))
                convict(RACE, "on rank %d, task %d (%s) and task %d (%s) race for the same bytes",
                        sched->host->number, a->task, name_of(sched, a), b->task,
                        name_of(sched, b));
    free(accesses);
    free(order.bits);
}
