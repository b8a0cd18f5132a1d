#include "kernel/cache.h"
#include "sched/graph.h"
#include "topology/world.h"
#include "transport/p2p/transfer.h"
#include "util/pool.h"

/* A communicator of one rank, as in an FFT on a grid of 1 by p, still shares the cache with the
 * node's other ranks. */
static MPIDO_Status copy(MPIDO_Data to, MPIDO_Data from)
{
    const bool overflows = MPIDO_Cache_overflows(from.bytes, MPIDO_world.node_size);
    return MPIDO_Data_copy_by(to, from, overflows ? MPIDO_Cache_bypass : MPIDO_Copy_long);
}

/* A task that has started and ends later. */
typedef struct {
    MPIDO_Completion completion;
    MPIDO_Sched *sched;
    MPIDO_Task task;
    MPIDO_Transfer transfer;
} Pending_task;

static void drain(MPIDO_Sched *sched);

/* Inserts a task into the ready queue after `ahead`, or at its front if that is MPIDO_NO_TASK. */
static void queue_behind(MPIDO_Sched *sched, MPIDO_Task ahead, MPIDO_Task task)
{
    MPIDO_Task *link =
        ahead == MPIDO_NO_TASK ? &sched->first_ready : &sched->tasks[ahead].next_ready;
    sched->tasks[task].next_ready = *link;
    if (*link == MPIDO_NO_TASK)
        sched->last_ready = task;
    *link = task;
}

static MPIDO_Task last_queued(const MPIDO_Sched *sched)
{
    return sched->first_ready == MPIDO_NO_TASK ? MPIDO_NO_TASK : sched->last_ready;
}

static void meet_dependency(MPIDO_Sched *sched, MPIDO_Task ahead, MPIDO_Task task)
{
    MPIDO_ASSERT(sched->tasks[task].unmet > 0);
    if (--sched->tasks[task].unmet == 0)
        queue_behind(sched, ahead, task);
}

/* Dependents start in the order in which they were added, so a tree serves its largest subtree
 * first. The edges are listed newest first. */
static void end_task(MPIDO_Sched *sched, MPIDO_Task task, MPIDO_Status status)
{
    const MPIDO_Node *node = &sched->tasks[task];
    MPIDO_Status_merge(node->is_aside ? &sched->status_aside : &sched->status, status);
    sched->unfinished--;
    if (node->successor == MPIDO_NO_TASK)
        return;
    meet_dependency(sched, last_queued(sched), node->successor);
    const MPIDO_Task ahead = last_queued(sched);
    for (int32_t edge = node->other_edges; edge != MPIDO_NO_EDGE; edge = sched->edges[edge].next)
        meet_dependency(sched, ahead, sched->edges[edge].dependent);
}

static void pending_task_ended(MPIDO_Completion *completion, MPIDO_Status status)
{
    Pending_task *pending = MPIDO_OWNER(completion, Pending_task, completion);
    MPIDO_Sched *sched = pending->sched;
    end_task(sched, pending->task, status);
    MPIDO_Pool_give(pending);
    drain(sched);
}

static void start_pending_task(MPIDO_Sched *sched, MPIDO_Task task)
{
    const MPIDO_Node *node = &sched->tasks[task];
    Pending_task *pending = MPIDO_Pool_take(sizeof *pending);
    if (!pending) {
        end_task(sched, task, MPIDO_NO_MEMORY);
        return;
    }
    MPIDO_Completion_expect(&pending->completion, 1, pending_task_ended);
    pending->sched = sched;
    pending->task = task;
    if (node->kind == MPIDO_TASK_ACTIVITY) {
        node->activity->start(node->activity, &pending->completion);
        return;
    }
    const MPIDO_Envelope envelope = {.comm = sched->host,
                                     .peer = node->peer,
                                     .tag = sched->tag,
                                     .sending = node->kind == MPIDO_TASK_SEND,
                                     .data = node->data,
                                     .failed = sched->status != MPIDO_OK,
                                     .lengths = sched->lengths};
    MPIDO_Transfer_start(&pending->transfer, &envelope, &pending->completion);
}

static void run_task(MPIDO_Sched *sched, MPIDO_Task task)
{
    const MPIDO_Node *node = &sched->tasks[task];
    switch (node->kind) {
    case MPIDO_TASK_SEND:
    case MPIDO_TASK_RECV:
    case MPIDO_TASK_ACTIVITY:
        start_pending_task(sched, task);
        break;
    case MPIDO_TASK_COPY:
        end_task(sched, task, copy(node->data, node->left));
        break;
    case MPIDO_TASK_REDUCE:
        end_task(sched, task,
                 MPIDO_Reduce_data(sched->reduction, node->data, node->left, node->right));
        break;
    case MPIDO_TASK_CALLBACK:
        end_task(sched, task, node->function(node->argument));
        break;
    case MPIDO_TASK_JOIN:
        end_task(sched, task, MPIDO_OK);
        break;
    }
}

/* Runs the ready tasks. It is not re-entered: a task that ends meanwhile only queues its
 * dependents. That bounds the stack. It also keeps a second thread from running this schedule's
 * tasks while the host has dropped its lock to call a user's op. */
static void drain(MPIDO_Sched *sched)
{
    if (sched->draining)
        return;
    sched->draining = true;
    while (sched->first_ready != MPIDO_NO_TASK) {
        const MPIDO_Task task = sched->first_ready;
        sched->first_ready = sched->tasks[task].next_ready;
        run_task(sched, task);
    }
    sched->draining = false;
    if (sched->unfinished == 0)
        MPIDO_Completion_signal(sched->completion,
                                sched->status != MPIDO_OK ? sched->status : sched->status_aside);
}

void MPIDO_Sched_start(MPIDO_Sched *sched, int tag, MPIDO_Completion *completion)
{
    sched->tag = tag;
    sched->completion = completion;
    sched->status = sched->build_status;
    sched->status_aside = MPIDO_OK;
    sched->unfinished = sched->build_status == MPIDO_OK ? sched->task_count : 0;
    sched->first_ready = MPIDO_NO_TASK;
    for (MPIDO_Task task = 0; task < sched->unfinished; task++) {
        MPIDO_Node *node = &sched->tasks[task];
        node->unmet = node->dependencies;
        if (node->unmet == 0)
            queue_behind(sched, last_queued(sched), task);
        if (node->kind == MPIDO_TASK_ACTIVITY && node->activity->enlist)
            node->activity->enlist(node->activity);
    }
    drain(sched);
}
