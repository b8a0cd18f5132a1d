#include "coll/intranode/payload.h"

#include "util/pool.h"

/* Kernels use ordinary stores, so the result is computed in a place that is to get those: at best a
 * shuttle, whose lines this rank holds. NULL if neither destination is such a place. */
static char *place_for_result(const MPIDO_Shm_run *run, const MPIDO_Shm_reduce_args *args,
                              char *output)
{
    const MPIDO_Channel *channel = run->channel;
    const bool is_long = args->own.bytes >= MPIDO_LONG_PAYLOAD;
    if (args->payload && is_long && channel->reserved_shuttle)
        return args->payload;
    if (output && !run->at.non_temporal_output)
        return output;
    return is_long && channel->copier.non_temporal ? NULL : args->payload;
}

void MPIDO_Shm_reduce_and_copy(MPIDO_Shm_run *run, const MPIDO_Shm_reduce_args *args)
{
    const int64_t bytes = args->own.bytes;
    if (bytes == 0)
        return;
    char *output =
        args->output.bytes > 0 && !args->output.layout ? MPIDO_Data_address(args->output) : NULL;
    char *scratch = NULL, *result = place_for_result(run, args, output);
    if (!result && !(result = scratch = MPIDO_Pool_take(bytes))) {
        MPIDO_Status_merge(&run->status, MPIDO_NO_MEMORY);
        return;
    }
    MPIDO_Status_merge(&run->status, MPIDO_Reduce_with_own(
                                         &run->call->reduction, MPIDO_Data_at(result, bytes),
                                         args->operands, args->count, args->own, args->own_index));
    if (args->payload && result != args->payload)
        MPIDO_Shm_stage(run, args->payload, MPIDO_Data_at(result, bytes));
    if (result != output)
        MPIDO_Shm_deliver(run, args->output, result);
    MPIDO_Pool_give(scratch);
}
