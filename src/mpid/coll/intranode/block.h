/* How one block travels in the protocols that only move data. Its sender alone decides whether it
 * is staged or goes by zero copy, and says so in a header. */
#ifndef MPIDO_SHM_BLOCK_H
#define MPIDO_SHM_BLOCK_H

#include "coll/intranode/payload.h"

typedef struct {
    int64_t bytes;
    uint64_t address; /* 0: the block is staged */
} MPIDO_Shm_header;

enum { MPIDO_LONGEST_ALWAYS_STAGED = 1024, MPIDO_SHORTEST_MAPPED = 8 * 1024 };

bool MPIDO_Shm_long_goes_by_zero_copy(const MPIDO_Shm_run *run, MPIDO_Data block);

static inline bool MPIDO_Shm_goes_by_zero_copy(const MPIDO_Shm_run *run, MPIDO_Data block)
{
    return block.bytes > MPIDO_LONGEST_ALWAYS_STAGED && !block.layout &&
           MPIDO_Shm_long_goes_by_zero_copy(run, MPIDO_Data_by_fields(block));
}

/* The address for the header of such a block. */
uint64_t MPIDO_Shm_export(const MPIDO_Shm_run *run, MPIDO_Data block);

/* Copies what fits of the block that a header points to. */
void MPIDO_Shm_read_from_sender(MPIDO_Shm_run *run, int source, MPIDO_Shm_header header,
                                MPIDO_Data to);

#endif
