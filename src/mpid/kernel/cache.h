/* Working with the processor's caches, and past them. */
#ifndef MPIDO_CACHE_H
#define MPIDO_CACHE_H

#include "util/base.h"

enum { MPIDO_CACHE_LINE = 64 };

/* Asks for a line that is about to be written. Compilers emit the x86 instruction only on request,
 * though every 64-bit processor runs or ignores it. */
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

bool MPIDO_Cache_share_is_below(int64_t bytes, int ranks);

/* Whether output of this length, with as much input, fills half of a rank's share of the last
 * cache while so many ranks write theirs. Little of it would be left there when the call ends. */
static inline bool MPIDO_Cache_overflows(int64_t bytes, int ranks)
{
    return bytes >= 2 * MPIDO_MIB && MPIDO_Cache_share_is_below(4 * bytes, ranks);
}

#endif
