/* A region is a part of a shared file in which each rank of the node owns an equal portion. Only
 * the owner allocates from a portion, so that needs no lock.
 *
 *   | portion of node rank 0               | of node rank 1 | ...
 *   | zone 0 | 1 | 2   | 3       | 4 ...   |
 *
 * A rank maps a zone, its own or a peer's, when it first uses it. Each zone is as long as all
 * before it together. So a rank's address space grows with what is in use, in few mappings. Nothing
 * that is allocated may lie across two zones. */
#ifndef MPIDO_REGION_H
#define MPIDO_REGION_H

#include "transport/shm/file.h"

typedef struct {
    int descriptor, owners;
    int64_t start, portion_bytes, first_zone_bytes; /* in the file; all are whole pages */

    /* ---- Set by init ---- */
    int zones;
    char **mapped; /* by owner, then by zone */
} MPIDO_Region;

/* False: no memory. */
bool MPIDO_Region_init(MPIDO_Region *region);

/* Also accepts a region that is all zero, and leaves it so. */
void MPIDO_Region_finalize(MPIDO_Region *region);

/* Offsets count from the start of a portion. */
static inline int MPIDO_Region_zone(const MPIDO_Region *region, int64_t offset)
{
    return offset < region->first_zone_bytes
               ? 0
               : 64 - __builtin_clzll((uint64_t)(offset / region->first_zone_bytes));
}

/* Where a zone starts, which is where the one before it ends. */
static inline int64_t MPIDO_Region_zone_start(const MPIDO_Region *region, int zone)
{
    return zone ? MPIDO_Min(region->first_zone_bytes << (zone - 1), region->portion_bytes) : 0;
}

static inline int64_t MPIDO_Region_zone_bytes(const MPIDO_Region *region, int zone)
{
    return MPIDO_Region_zone_start(region, zone + 1) - MPIDO_Region_zone_start(region, zone);
}

static inline int64_t MPIDO_Region_in_file(const MPIDO_Region *region, int owner, int64_t offset)
{
    return region->start + owner * region->portion_bytes + offset;
}

/* NULL if this process has not mapped the zone. */
static inline char *MPIDO_Region_mapped(const MPIDO_Region *region, int owner, int zone)
{
    MPIDO_ASSERT(owner >= 0 && owner < region->owners && zone < region->zones);
    return region->mapped[(size_t)owner * (size_t)region->zones + (size_t)zone];
}

/* As mmap, for reading and writing, but pages are committed only once they are touched. NULL if it
 * fails. */
char *MPIDO_Map_sparse(size_t bytes, int flags, int descriptor, int64_t offset);

/* The slow path of MPIDO_Region_address. */
char *MPIDO_Region_map(MPIDO_Region *region, int owner, int zone);

/* Maps the zone if need be. NULL if that fails. */
static inline char *MPIDO_Region_address(MPIDO_Region *region, int owner, int64_t offset)
{
    MPIDO_ASSERT(offset >= 0 && offset < region->portion_bytes);
    const int zone = MPIDO_Region_zone(region, offset);
    char *base = MPIDO_Region_mapped(region, owner, zone);
    if (!base && !(base = MPIDO_Region_map(region, owner, zone)))
        return NULL;
    return base + (offset - MPIDO_Region_zone_start(region, zone));
}

/* Has the kernel set memory aside for a zone, which its owner needs where overcommit is off. */
bool MPIDO_Region_commit(const MPIDO_Region *region, int owner, int zone);

#endif
