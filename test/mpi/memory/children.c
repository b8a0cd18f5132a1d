/* A duplicate or a split gets its channel through its parent's. */
#include "harness/harness.h"

static MPI_Comm split(MPI_Comm parent, int color, int key)
{
    MPI_Comm child;
    MPI_Comm_split(parent, color, key, &child);
    return child;
}

static MPI_Comm duplicate(MPI_Comm parent)
{
    MPI_Comm child;
    MPI_Comm_dup(parent, &child);
    return child;
}

/* An agreement would hold the root of the first call back until the others have entered it. Frees
 * the communicator. */
static void expect_first_call(MPI_Comm comm, bool needs_agreement)
{
    if (comm == MPI_COMM_NULL)
        return;
    const bool is_root = rank_in(comm) == 0;
    int value = is_root ? 42 : 0, done = 0;
    MPI_Request request;
    if (!is_root)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Ibcast(&value, 1, MPI_INT, 0, comm, &request);
    if (is_root) {
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
        expect(done != needs_agreement, "the root's first call has %s", done ? "ended" : "waited");
        for (int rank = 1; rank < size_of(comm); rank++)
            MPI_Send(NULL, 0, MPI_INT, rank, 0, comm);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(value == 42 && layer_ran(comm, "shm_staged"), "it gave %d", value);
    case_run((Case){ALLTOALL, .comm = comm, .bytes = 100});
    layer_force(ALLTOALL, "linear", ""); /* messages, which need the ranks' contexts */
    case_run((Case){ALLTOALL, .comm = comm, .bytes = 100});
    layer_force(ALLTOALL, "auto", "");
    MPI_Comm_free(&comm);
}

/* It must come first in its job. */
static void agree_by_themselves_while_the_parent_is_unused(void)
{
    expect_first_call(duplicate(MPI_COMM_WORLD), true);
}

static void need_no_agreement(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm child = duplicate(MPI_COMM_WORLD);
    expect_first_call(duplicate(child), false);
    expect_first_call(child, false);
    expect_first_call(split(MPI_COMM_WORLD, 0, -world_rank), false);
    expect_first_call(split(MPI_COMM_WORLD, world_rank % 2, (int)(mix(1, world_rank) % 9)), false);
    expect_first_call(split(MPI_COMM_WORLD, world_rank == 1 ? MPI_UNDEFINED : 0, 0), false);
}

static void are_made_beside_open_calls_and_count_as_none(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    Trial *open = trial_create((Case){ALLTOALL, NONBLOCKING, MPI_COMM_WORLD, .bytes = 300 * KiB});
    trial_start(open);
    Counter flat = layer_counter("mpido_allreduce_shm_flat_calls"),
            staged = layer_counter("mpido_allgather_shm_staged_calls");
    MPI_Comm child = duplicate(MPI_COMM_WORLD);
    expect(layer_count(&flat) + layer_count(&staged) == 0, "the duplicate counts as a call");
    expect(layer_ran(MPI_COMM_WORLD, "shm_staged") || layer_ran(MPI_COMM_WORLD, "shm_direct"),
           "the parent's last protocol has changed");
    expect_first_call(child, false);
    trial_finish(open);
    trial_free(open);
}

static int fail_once_on_rank_0(MPI_Comm comm, int key, void *tries, void *value, void *copy,
                               int *keep)
{
    (void)comm, (void)key, (void)value, (void)copy;
    *keep = 0;
    return world_rank == 0 && (*(int *)tries)++ == 0 ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static void can_be_tried_again_after_a_callback_fails(void)
{
    int key, tries = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm parent = duplicate(MPI_COMM_WORLD), child;
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    MPI_Comm_create_keyval(fail_once_on_rank_0, MPI_COMM_NULL_DELETE_FN, &key, &tries);
    MPI_Comm_set_attr(parent, key, NULL);
    if (world_rank == 0)
        expect(MPI_Comm_dup(parent, &child) != MPI_SUCCESS, "the first try has not failed");
    if (expect(MPI_Comm_dup(parent, &child) == MPI_SUCCESS, "the duplicate has failed"))
        expect_first_call(child, false);
    MPI_Comm_free(&parent);
    MPI_Comm_free_keyval(&key);
}

static void can_be_tried_again_after_a_bad_argument(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm parent = duplicate(MPI_COMM_WORLD);
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    if (world_rank == 0)
        expect(MPI_Comm_dup(parent, NULL) != MPI_SUCCESS &&
                   MPI_Comm_split(parent, 0, 0, NULL) != MPI_SUCCESS,
               "a null result was accepted");
    expect_first_call(split(parent, 0, 0), false);
    MPI_Comm_free(&parent);
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {
        SCENARIO(agree_by_themselves_while_the_parent_is_unused),
        SCENARIO(need_no_agreement),
        SCENARIO(can_be_tried_again_after_a_callback_fails),
        SCENARIO(can_be_tried_again_after_a_bad_argument),
        SCENARIO(are_made_beside_open_calls_and_count_as_none),
    };
    return job_main(argc, argv, MPI_THREAD_SINGLE, scenarios, LENGTH(scenarios));
}
