/* A call with the arguments of an earlier one skips its hook, but only if they mean the same. */
#include "harness/harness.h"

#include <string.h>

static int input[32], output[32];

static void expect_sum(MPI_Comm comm, int index, int value)
{
    input[index] = value;
    MPI_Allreduce(&input[index], output, 1, MPI_INT, MPI_SUM, comm);
    expect(output[0] == value * size_of(comm), "the sum of %d is %d", value, output[0]);
}

static void expect_repeated(Counter *counter, long calls)
{
    const long repeated = layer_count(counter);
    expect(repeated == calls, "%ld calls were repeated, and not %ld", repeated, calls);
}

static void carry_new_data_and_are_counted(void)
{
    expect_sum(MPI_COMM_WORLD, 0, 1);
    Counter repeated = layer_counter("mpido_calls_repeated"),
            calls = layer_counter("mpido_allreduce_shm_flat_calls");
    for (int value = 2; value < 12; value++)
        expect_sum(MPI_COMM_WORLD, 0, value);
    expect_repeated(&repeated, 10);
    expect(layer_count(&calls) == 10, "the protocol's count has missed some");
}

/* The scan goes by messages, and so needs the same tags on all ranks. */
static void keep_in_step_with_ranks_that_do_not_repeat(void)
{
    layer_force(SCAN, "recursive_doubling", "");
    for (int index = 0; index < LENGTH(input); index++) {
        expect_sum(MPI_COMM_WORLD, world_rank == 0 ? index : 0, index);
        case_run((Case){SCAN, .comm = MPI_COMM_WORLD, .bytes = 8});
    }
    layer_force(SCAN, "auto", "");
}

static void may_be_open_together(void)
{
    MPI_Request requests[3];
    MPI_Status statuses[3];
    Counter repeated = layer_counter("mpido_calls_repeated");
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < LENGTH(requests); i++)
            MPI_Ibarrier(MPI_COMM_WORLD, &requests[i]);
        MPI_Waitall(LENGTH(requests), requests, statuses);
    }
    expect(layer_count(&repeated) >= 9, "nonblocking calls are not repeated");
}

/* In this and the next two, a library gives the freed object's handle to the next. */
static void see_a_new_type(void)
{
    for (int stride = 1; stride < 5; stride++) {
        MPI_Datatype type;
        MPI_Type_vector(2, 1, stride, MPI_INT, &type);
        MPI_Type_commit(&type);
        Counter repeated = layer_counter("mpido_calls_repeated");
        for (int call = 0; call < 2; call++) {
            memset(output, 0, sizeof output);
            output[stride] = world_rank == 0;
            MPI_Bcast(output, 1, type, 0, MPI_COMM_WORLD);
            expect(output[stride] == 1, "a stride of %d was not followed", stride);
        }
        expect_repeated(&repeated, 1);
        MPI_Type_free(&type);
    }
}

static void see_a_new_communicator(void)
{
    for (int parts = 1; parts < 5; parts++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, world_rank % (1 + parts % 2), 0, &comm);
        expect_sum(comm, 0, 1);
        expect_sum(comm, 0, 2);
        MPI_Comm_free(&comm);
    }
}

static void keep_left(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    memcpy(right, left, (size_t)*count * sizeof(int));
}

static void see_a_new_op(void)
{
    layer_set_fallback(FALLBACK_SILENT);
    layer_force(ALLREDUCE, "ring", "");
    for (int commutes = 0; commutes < 2; commutes++) {
        MPI_Op op;
        MPI_Op_create(keep_left, commutes, &op);
        MPI_Allreduce(input, output, LENGTH(input), MPI_INT, op, MPI_COMM_WORLD);
        expect(layer_ran(MPI_COMM_WORLD, "ring") == commutes, "the ring is for ops that commute");
        MPI_Op_free(&op);
    }
    layer_force(ALLREDUCE, "auto", "");
}

static void expect_twice(MPI_Comm comm, const char *protocol)
{
    for (int value = 1; value <= 2; value++) {
        expect_sum(comm, 0, value);
        expect(layer_ran(comm, protocol), "it ran %s, and not %s", layer_last_protocol(comm).text,
               protocol);
    }
}

static void see_new_settings_and_info_keys(void)
{
    MPI_Comm comm = comm_create(DUPLICATE);
    expect_twice(comm, "shm_flat");
    layer_force(ALLREDUCE, "mpir", "");
    Counter repeated = layer_counter("mpido_calls_repeated");
    expect_twice(comm, "mpir");
    expect_repeated(&repeated, 1);
    layer_force(ALLREDUCE, "auto", "");
    expect_twice(comm, "shm_flat");
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpido_allreduce_algorithm", "shm_tree");
    MPI_Comm_set_info(comm, info);
    MPI_Info_free(&info);
    expect_twice(comm, "shm_tree");
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {
        SCENARIO(carry_new_data_and_are_counted),
        SCENARIO(keep_in_step_with_ranks_that_do_not_repeat),
        SCENARIO(may_be_open_together),
        SCENARIO(see_a_new_type),
        SCENARIO(see_a_new_communicator),
        SCENARIO(see_a_new_op),
        SCENARIO(see_new_settings_and_info_keys),
    };
    return job_main(argc, argv, MPI_THREAD_SINGLE, scenarios, LENGTH(scenarios));
}
