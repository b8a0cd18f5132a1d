/* Programs make the same few calls again and again, and describing and selecting a short one takes
 * about as long as to run it. So a finished request is remembered with its arguments, and a call
 * that has the very same ones takes it up again, past its hook:
 *
 *   request = MPIDO_Repeat_find(...)            -> MPIDO_Resubmit
 *   or else create, MPIDO_Repeat_note(...)      -> the hook -> MPIDO_Submit
 *
 * One rank may find a call where another does not, so both ways must lead to the same protocol and
 * draw the same tags. submit.c marks the requests for which that holds. */
#ifndef MPIDO_REPEAT_H
#define MPIDO_REPEAT_H

#include "runtime/request.h"

enum { MPIDO_REMEMBERED_BITS = 4 };

typedef struct {
    /* By a hash of the key. They hold nothing but their own memory. */
    MPIDO_Request *requests[1 << MPIDO_REMEMBERED_BITS];
    uint64_t era;             /* only a request that was noted in this era is valid */
    unsigned long long found; /* an MPI_T counter */
} MPIDO_Repeats;

extern MPIDO_Repeats MPIDO_repeats;

/* The collectives whose arguments are all plain values. An array may have changed in place. */
#define MPIDO_FOR_REPEATABLE                                                               \
    (MPIDO_FOR(BARRIER) | MPIDO_FOR(BCAST) | MPIDO_FOR(REDUCE) | MPIDO_FOR(ALLREDUCE) |    \
     MPIDO_FOR(GATHER) | MPIDO_FOR(SCATTER) | MPIDO_FOR(ALLGATHER) | MPIDO_FOR(ALLTOALL) | \
     MPIDO_FOR(REDUCE_SCATTER_BLOCK) | MPIDO_FOR_SCANS | MPIDO_FOR(NEIGHBOR_ALLGATHER) |   \
     MPIDO_FOR(NEIGHBOR_ALLTOALL))

/* What tells one call from another. */
typedef struct {
    MPIDO_Collective collective;
    MPIDO_Form form;
    const intptr_t *words; /* the communicator's MPIDO_Comm, and then MPI's arguments */
    int count;
} MPIDO_Repeat_key;

/* For a P of host/signatures.h, to make the words. */
#define MPIDO_WORD(KIND, name) , (intptr_t)(name)

/* The era, the collective and the form in one number. */
static inline uint64_t MPIDO_Repeat_stamp(MPIDO_Repeat_key key)
{
    return (MPIDO_repeats.era * MPIDO_FORMS + key.form) * MPIDO_COLLECTIVES + key.collective;
}

static inline unsigned MPIDO_Repeat_slot(MPIDO_Repeat_key key)
{
    uint64_t hash = (uint64_t)key.collective + MPIDO_COLLECTIVES * (uint64_t)key.form;
    for (int i = 0; i < key.count; i++)
        hash = 5 * hash + (uint64_t)key.words[i];
    return (unsigned)(hash * UINT64_C(0x9e3779b97f4a7c15) >> (64 - MPIDO_REMEMBERED_BITS));
}

/* The request of an earlier call with this key, which now belongs to the caller; or NULL. */
static inline MPIDO_Request *MPIDO_Repeat_find(MPIDO_Repeat_key key)
{
    if (!MPIDO_Collective_in(key.collective, MPIDO_FOR_REPEATABLE))
        return NULL;
    MPIDO_Request **slot = &MPIDO_repeats.requests[MPIDO_Repeat_slot(key)], *request = *slot;
    if (!request || request->repeat.stamp != MPIDO_Repeat_stamp(key))
        return NULL;
    for (int i = 0; i < key.count; i++)
        if (request->repeat.words[i] != key.words[i])
            return NULL;
    *slot = NULL;
    MPIDO_repeats.found++;
    MPIDO_Request_make_live(request);
    return request;
}

/* For a new request, before its hook. */
static inline void MPIDO_Repeat_note(MPIDO_Request *request, MPIDO_Repeat_key key)
{
    if (!MPIDO_Collective_in(key.collective, MPIDO_FOR_REPEATABLE))
        return;
    MPIDO_ASSERT(key.count <= MPIDO_REPEAT_WORDS);
    for (int i = 0; i < key.count; i++)
        request->repeat.words[i] = key.words[i];
    request->repeat.slot = (int)MPIDO_Repeat_slot(key);
    request->repeat.stamp = MPIDO_Repeat_stamp(key);
}

/* To be called when the same arguments may come to mean another call: a communicator or a datatype
 * is freed, or a setting or an info key changes. It covers the requests that are in use too. */
static inline void MPIDO_Repeats_forget(void)
{
    MPIDO_repeats.era++;
}

#endif
