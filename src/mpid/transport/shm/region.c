#include "transport/shm/region.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

bool MPIDO_Region_init(MPIDO_Region *region)
{
    region->zones = MPIDO_Region_zone(region, region->portion_bytes - 1) + 1;
    region->mapped = calloc((size_t)region->owners * (size_t)region->zones, sizeof(char *));
    return region->mapped;
}

void MPIDO_Region_finalize(MPIDO_Region *region)
{
    for (int owner = 0; region->mapped && owner < region->owners; owner++)
        for (int zone = 0; zone < region->zones; zone++)
            if (MPIDO_Region_mapped(region, owner, zone))
                munmap(MPIDO_Region_mapped(region, owner, zone),
                       (size_t)MPIDO_Region_zone_bytes(region, zone));
    free(region->mapped);
    *region = (MPIDO_Region){0};
}

static int64_t zone_in_file(const MPIDO_Region *region, int owner, int zone)
{
    return MPIDO_Region_in_file(region, owner, MPIDO_Region_zone_start(region, zone));
}

/* After mlockall(MCL_FUTURE), an accessible mapping would have all its pages committed at once. So
 * it starts as PROT_NONE and is unlocked first. */
char *MPIDO_Map_sparse(size_t bytes, int flags, int descriptor, int64_t offset)
{
    void *base = mmap(NULL, bytes, PROT_NONE, flags, descriptor, offset);
    if (base == MAP_FAILED)
        return NULL;
    munlock(base, bytes);
    if (mprotect(base, bytes, PROT_READ | PROT_WRITE) == 0)
        return base;
    munmap(base, bytes);
    return NULL;
}

char *MPIDO_Region_map(MPIDO_Region *region, int owner, int zone)
{
    const size_t bytes = (size_t)MPIDO_Region_zone_bytes(region, zone);
    char *base =
        MPIDO_Map_sparse(bytes, MAP_SHARED, region->descriptor, zone_in_file(region, owner, zone));
    if (!base)
        return NULL;
    madvise(base, bytes, MADV_DONTDUMP); /* a core dump would commit all its pages */
    return region->mapped[(size_t)owner * (size_t)region->zones + (size_t)zone] = base;
}

bool MPIDO_Region_commit(const MPIDO_Region *region, int owner, int zone)
{
    return posix_fallocate(region->descriptor, zone_in_file(region, owner, zone),
                           MPIDO_Region_zone_bytes(region, zone)) == 0;
}
