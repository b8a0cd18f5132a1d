/* A preloaded call comes before the library's own checks of its arguments. So the glue checks those
 * that matter on this rank, and leaves an invalid call to the library, which reports it as it
 * always has. It also widens arrays of int to the 64 bits that the hooks take. */
#ifndef MPIDO_PRELOAD_ARGUMENTS_H
#define MPIDO_PRELOAD_ARGUMENTS_H

#include "glue/preload/preload.h"
#include "util/pool.h"

typedef struct {
    MPIDO_Status status; /* MPIDO_NO_MEMORY if an array could not be copied */
    int count;
    int64_t *arrays[4]; /* counts and displacements, for each side */
} MPIDO_Array_copies;

/* The upper half of a handle that came as an int holds anything. This comes before all else. */
void MPIDO_Arguments_clean_handles(MPIDO_Gate *gate);

/* Whether the hook may be given these arguments. If so, those of their arrays that matter now have
 * 64 bits, and may lie in `copies`, which starts as zero. A neighborhood call needs
 * `comm->neighbors`. */
bool MPIDO_Arguments_accept(MPIDO_Gate *gate, const MPIDO_Comm *comm, MPIDO_Array_copies *copies);

static inline void MPIDO_Array_copies_free(const MPIDO_Array_copies *copies)
{
    for (int i = 0; i < copies->count; i++)
        MPIDO_Pool_give(copies->arrays[i]);
}

#endif
