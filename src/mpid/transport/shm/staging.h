/* A rank's staging: shared memory for the payloads that it posts, on all of its channels. Only this
 * rank allocates from it and, but for its shuttles (shuttle.h), writes it.
 *
 * Buffers are taken at a cursor that cycles through the start of it, as far as suits the
 * processor's caches. The rest is used only when that part is full.
 *
 * A holder need not give its buffer back. When the cursor comes round to one that is idle, it is
 * taken from its holder, so a channel that has gone quiet keeps nothing from the others. */
#ifndef MPIDO_STAGING_H
#define MPIDO_STAGING_H

#include "util/base.h"

/* Lies in its holder. */
typedef struct MPIDO_Staging_buffer {
    int32_t offset, bytes; /* no bytes: the holder has none at present */
    struct MPIDO_Staging_buffer *below, *above;
} MPIDO_Staging_buffer;

typedef struct {
    char *base; /* NULL until it is first needed */
    MPIDO_Staging_buffer *lowest;
    MPIDO_Staging_buffer *behind_cursor; /* the highest that lies below the cursor */
    int64_t cursor;
    int64_t faulted_in; /* the bytes from the start that have their pages */
    int64_t set_aside;  /* the bytes at the end that are not for buffers any more */
} MPIDO_Staging;

extern MPIDO_Staging MPIDO_staging;

/* Gives an empty `buffer` at least `bytes`, or returns false. `is_idle` says whether nobody needs
 * what another buffer holds. */
bool MPIDO_Staging_take(MPIDO_Staging_buffer *buffer, int64_t bytes,
                        bool (*is_idle)(MPIDO_Staging_buffer *other));

/* Accepts an empty buffer. */
void MPIDO_Staging_give(MPIDO_Staging_buffer *buffer);

/* Takes `bytes` out of staging for good, up to half of it in all. Returns their offset, or -1. */
int64_t MPIDO_Staging_set_aside(int64_t bytes);

void MPIDO_Staging_finalize(void);

#endif
