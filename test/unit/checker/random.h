/* Seeded random numbers, so that a trial can be repeated. */
#ifndef CHECKER_RANDOM_H
#define CHECKER_RANDOM_H

#include "util/base.h"

typedef struct {
    uint64_t state;
} Random;

/* A hash of both. */
static inline uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t bits = (a ^ a >> 29) * 0xbf58476d1ce4e5b9 + (b + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline uint64_t random_bits(Random *random)
{
    return random->state = mix(random->state, 0);
}

static inline int random_below(Random *random, int64_t limit)
{
    return (int)((random_bits(random) >> 32) * (uint64_t)limit >> 32);
}

static inline int random_between(Random *random, int low, int64_t high)
{
    return low + random_below(random, high - low + 1);
}

static inline bool one_in(Random *random, int chances)
{
    return random_below(random, chances) == 0;
}

#endif
