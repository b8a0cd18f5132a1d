#include "kernel/cache.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "topology/world.h"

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

bool MPIDO_Cache_share_is_below(int64_t bytes, int ranks)
{
    const MPIDO_Caches caches = MPIDO_World_caches();
    return caches.last_bytes / MPIDO_Max(MPIDO_Min(caches.last_cores, ranks), 1) <= bytes;
}
