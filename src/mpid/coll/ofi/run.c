#include "coll/ofi/run.h"

#include "coll/request.h"
#include "ofi/offload.h"

typedef struct MPIDO_Ofi_run {
    MPIDO_Activity activity;
    MPIDO_Ofi_wait wait;
    MPIDO_Lease *lease;
    const MPIDO_Ofi_steps *steps;
    MPIDO_Call call, piece;
    int64_t done; /* bytes of each block */
    const char *result;
    uint64_t number;
    struct MPIDO_Ofi_run *next_waiting;
} Run;

static MPIDO_Poll poll_wait(MPIDO_Poller *poller)
{
    MPIDO_Ofi_wait *wait = MPIDO_OWNER(poller, MPIDO_Ofi_wait, poller);
    const MPIDO_Poll result = MPIDO_Errand_look(wait->errand);
    if (result == MPIDO_POLL_DONE)
        wait->then(wait);
    return result;
}

void MPIDO_Ofi_await(MPIDO_Ofi_wait *wait, bool attended)
{
    wait->poller.poll = poll_wait;
    MPIDO_Errand_begin(wait->errand, attended);
    MPIDO_Progress_add(&wait->poller);
}

static void send_piece(Run *run)
{
    run->piece = MPIDO_Call_slice(&run->call, run->done, run->steps->room(&run->call));
    run->result = run->steps->stage(run->lease, &run->piece);
    const MPIDO_Request *oldest = run->call.scope->oldest;
    MPIDO_Ofi_await(&run->wait, oldest && oldest->form == MPIDO_BLOCKING);
}

void MPIDO_Ofi_collect(const MPIDO_Call *piece, const char *result)
{
    const int blocks = piece->collective == MPIDO_ALLGATHER ? piece->size : 1;
    for (int block = 0; result && block < blocks; block++)
        MPIDO_Data_unpack(MPIDO_Block(&piece->recv, block), result + block * piece->span);
}

static void serve_next(MPIDO_Lease *lease)
{
    lease->serving++;
    for (Run **link = &lease->waiting; *link; link = &(*link)->next_waiting) {
        Run *run = *link;
        if (run->number == lease->serving) {
            *link = run->next_waiting;
            send_piece(run);
            return;
        }
    }
}

static void piece_ended(MPIDO_Ofi_wait *wait)
{
    Run *run = MPIDO_OWNER(wait, Run, wait);
    MPIDO_Lease *lease = run->lease;
    const int error = wait->errand->error;
    if (!error) {
        MPIDO_Ofi_collect(&run->piece, run->result);
        run->done += run->piece.span;
        if (run->done < run->call.span) {
            send_piece(run);
            return;
        }
    } else if (error != MPIDO_ALARM_HEARD && !lease->failure_told) {
        lease->failure_told = true;
        MPIDO_Say("rank %d: an offloaded %s failed: %s", MPIDO_offload.world_rank,
                  MPIDO_collective_names[run->call.collective], fi_strerror(-error));
    }
    serve_next(lease);
    MPIDO_Completion_signal(wait->completion, error ? MPIDO_FABRIC_FAILED : MPIDO_OK);
}

static void enlist(MPIDO_Activity *activity)
{
    Run *run = MPIDO_OWNER(activity, Run, activity);
    run->number = run->lease->next_number++;
}

static void start(MPIDO_Activity *activity, MPIDO_Completion *completion)
{
    Run *run = MPIDO_OWNER(activity, Run, activity);
    MPIDO_Lease *lease = run->lease;
    run->wait =
        (MPIDO_Ofi_wait){.errand = lease->errand, .then = piece_ended, .completion = completion};
    run->done = 0;
    if (run->number == lease->serving) {
        send_piece(run);
    } else {
        run->next_waiting = lease->waiting;
        lease->waiting = run;
    }
}

void MPIDO_Ofi_build(MPIDO_Sched *sched, const MPIDO_Call *call, MPIDO_Resource_kind kind,
                     const MPIDO_Ofi_steps *steps)
{
    Run *run = MPIDO_Sched_alloc(sched, sizeof *run);
    if (!run)
        return;
    *run = (Run){.activity = {.enlist = enlist, .start = start},
                 .lease = call->scope->resources[kind].won,
                 .steps = steps,
                 .call = *call};
    MPIDO_Sched_activity(sched, &run->activity, MPIDO_AT_START);
}
