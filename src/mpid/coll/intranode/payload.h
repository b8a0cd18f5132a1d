/* Copying and reducing into and out of a channel's payloads. Short data takes the shortest inline
 * code. Long data gets ordinary or non-temporal stores, as suits its destination. */
#ifndef MPIDO_SHM_PAYLOAD_H
#define MPIDO_SHM_PAYLOAD_H

#include "coll/intranode/run.h"

/* Whether an output of `bytes` gets non-temporal stores. In place it does not, since its lines have
 * just been read. A bcast's receiver has no input to share the cache with, so its output may be
 * twice as long. */
static inline bool MPIDO_Shm_output_overflows(const MPIDO_Call *call, int64_t bytes)
{
    if (call->collective == MPIDO_BCAST)
        return MPIDO_Cache_overflows(bytes / 2, call->size);
    return MPIDO_Cache_overflows(bytes, call->size) && (call->traits & MPIDO_SEPARATE_BUFFERS) &&
           !(call->reduction.type && MPIDO_Data_same_start(call->send.data, call->recv.data));
}

/* From a rank's buffer into the payload that it reserved last. A shuttle's lines are in this rank's
 * cache, so ordinary stores are always the faster there. */
static inline void MPIDO_Shm_stage(MPIDO_Shm_run *run, char *payload, MPIDO_Data data)
{
    if (data.bytes < MPIDO_LONG_PAYLOAD || data.layout || run->channel->reserved_shuttle)
        MPIDO_Data_pack(data, payload);
    else
        MPIDO_Adaptive_copy_run(&run->channel->copier, payload, MPIDO_Data_address(data),
                                data.bytes);
}

/* From packed bytes into a rank's output. */
static inline void MPIDO_Shm_deliver(const MPIDO_Shm_run *run, MPIDO_Data data, const char *packed)
{
    if (run->at.non_temporal_output)
        MPIDO_Data_copy_by(MPIDO_Data_by_fields(data), MPIDO_Data_at(packed, data.bytes),
                           MPIDO_Cache_bypass);
    else
        MPIDO_Data_unpack(data, packed);
}

/* From a rank's input into its own output. */
static inline void MPIDO_Shm_copy(MPIDO_Shm_run *run, MPIDO_Data to, MPIDO_Data from)
{
    if (from.layout || from.bytes != to.bytes)
        MPIDO_Status_merge(
            &run->status,
            MPIDO_Data_copy_by(MPIDO_Data_by_fields(to), MPIDO_Data_by_fields(from),
                               run->at.non_temporal_output ? MPIDO_Cache_bypass : MPIDO_Copy_long));
    else if (!MPIDO_Data_same_start(to, from))
        MPIDO_Shm_deliver(run, to, MPIDO_Data_address(from));
}

/* Reserves, fills and publishes a post. `length` is data.bytes, or the result of
 * MPIDO_Shm_length_to_post. False while the control line's previous post is still being read. */
static inline bool MPIDO_Shm_post(MPIDO_Shm_run *run, int64_t post, int reader, MPIDO_Data data,
                                  int64_t length)
{
    char *payload = MPIDO_Channel_reserve(run->channel, post, data.bytes);
    if (!payload)
        return false;
    MPIDO_Shm_stage(run, payload, data);
    MPIDO_Channel_post(run->channel, post, reader, length, 0);
    return true;
}

/* The operands of one piece of a reduction, as for MPIDO_Reduce_with_own, and the two places where
 * the result may go. */
typedef struct {
    const void **operands;
    int count, own_index;
    MPIDO_Data own;
    MPIDO_Data output; /* in this rank's receive buffer; may be empty */
    char *payload;     /* reserved for a post; may be NULL */
} MPIDO_Shm_reduce_args;

void MPIDO_Shm_reduce_and_copy(MPIDO_Shm_run *run, const MPIDO_Shm_reduce_args *args);

static inline void MPIDO_Shm_reduce(MPIDO_Shm_run *run, const MPIDO_Shm_reduce_args *args)
{
    if (args->payload || run->at.non_temporal_output)
        MPIDO_Shm_reduce_and_copy(run, args);
    else if (args->own.bytes > 0)
        MPIDO_Status_merge(&run->status, MPIDO_Reduce_with_own(&run->call->reduction, args->output,
                                                               args->operands, args->count,
                                                               args->own, args->own_index));
}

#endif
