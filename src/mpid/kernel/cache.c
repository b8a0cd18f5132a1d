#include "kernel/cache.h"

#include <hwloc.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

void MPIDO_Cache_bypass(void *to, const void *from, int64_t bytes)
{
#ifdef __SSE2__
    /* The processor's own prefetcher stops at each page. */
    enum { AHEAD = 2048, VECTORS = MPIDO_CACHE_LINE / sizeof(__m128i) };
    char *target = to;
    const char *source = from;
    int64_t at = MPIDO_Min((int64_t)(-(uintptr_t)to % MPIDO_CACHE_LINE), bytes);
    memcpy(target, source, (size_t)at);
    for (; at + MPIDO_CACHE_LINE <= bytes; at += MPIDO_CACHE_LINE) {
        if (at + AHEAD < bytes)
            __builtin_prefetch(source + at + AHEAD);
        for (int i = 0; i < VECTORS; i++)
            _mm_stream_si128((__m128i *)(void *)(target + at) + i,
                             _mm_loadu_si128((const __m128i *)(const void *)(source + at) + i));
    }
    memcpy(target + at, source + at, (size_t)(bytes - at));
    _mm_sfence();
#else
    memcpy(to, from, (size_t)bytes);
#endif
}

typedef struct {
    int64_t bytes;
    int cores;
} Cache;

/* Endless if hwloc cannot tell. */
static Cache find_last_cache(void)
{
    Cache cache = {INT64_MAX, 1};
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return cache;
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(topology) == 0)
        for (hwloc_obj_t object = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); object;
             object = object->parent)
            if (hwloc_obj_type_is_dcache(object->type) && object->attr->cache.size > 0)
                cache = (Cache){
                    (int64_t)object->attr->cache.size,
                    hwloc_get_nbobjs_inside_cpuset_by_type(topology, object->cpuset,
                                                           HWLOC_OBJ_CORE),
                };
    hwloc_topology_destroy(topology);
    return cache;
}

bool MPIDO_Cache_share_is_below(int64_t bytes, int ranks)
{
    static Cache last;
    if (last.bytes == 0)
        last = find_last_cache();
    return last.bytes / MPIDO_Max(MPIDO_Min(last.cores, ranks), 1) <= bytes;
}
