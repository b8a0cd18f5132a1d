/* Recycled memory, so that a repeated call allocates nothing. The host's lock guards it. */
#ifndef MPIDO_POOL_H
#define MPIDO_POOL_H

#include <stdint.h>

/* Aligned to a cache line, and not cleared. NULL: no memory. */
void *MPIDO_Pool_take(int64_t bytes);

/* Accepts NULL. */
void MPIDO_Pool_give(void *memory);

/* Returns what is not in use to the system. */
void MPIDO_Pool_empty(void);

#endif
