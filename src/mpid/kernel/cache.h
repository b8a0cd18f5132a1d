/* Prefetching, and non-temporal stores. */
#ifndef MPIDO_CACHE_H
#define MPIDO_CACHE_H

#include "util/base.h"

enum { MPIDO_CACHE_LINE = 64 };

/* Prefetches a line for writing. On x86, compilers emit prefetchw only under a -m flag, though
 * every 64-bit processor runs or ignores it. */
static inline void MPIDO_Cache_claim(const void *line)
{
#ifdef __x86_64__
    __asm__("prefetchw %0" : : "m"(*(const char *)line));
#else
    __builtin_prefetch(line, 1);
#endif
}

/* Copies with non-temporal stores where the processor has them. They are ordered before any store
 * that follows the call. */
void MPIDO_Cache_bypass(void *to, const void *from, int64_t bytes);

/* Whether each of `ranks` ranks on this node gets at most `bytes` of the last-level cache. */
bool MPIDO_Cache_share_is_below(int64_t bytes, int ranks);

/* Whether an output of `bytes` would mostly have left the last-level cache by the end of the call,
 * and so is better written with non-temporal stores. They start to gain once it alone fills this
 * rank's part of the cache. */
static inline bool MPIDO_Cache_overflows(int64_t bytes, int ranks)
{
    return bytes >= 2 * MPIDO_MIB && MPIDO_Cache_share_is_below(bytes, ranks);
}

#endif
