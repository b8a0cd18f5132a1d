/* The loops that every vector kernel shares; a part of the template vector_kernels.h. */
#ifndef MPIDO_KERNEL_VECTOR_FOLD_H
#define MPIDO_KERNEL_VECTOR_FOLD_H

#include <string.h>

#include "kernel/cache.h"
#include "kernel/tiles.h"

#define VECTOR_OF(type) type __attribute__((vector_size(VECTOR_BYTES)))
#define VECTOR_FUNCTION VECTOR_ATTRIBUTES static

/* Inlined into each kernel, where `combine` and the sizes are constants. */
#ifndef VECTOR_INLINE
#define VECTOR_INLINE VECTOR_FUNCTION inline __attribute__((always_inline))
#endif

/* Untyped bits: only a Combine function knows the element type. */
typedef VECTOR_OF(uint64_t) Vector;
typedef Vector Combine(Vector left, Vector right);

enum { WORD_BYTES = 8, TWO_WORDS_BYTES = 16, FOUR_VECTORS_BYTES = 4 * VECTOR_BYTES };
enum { PREFETCH_BYTES = 8192 }; /* in flight, over all inputs */

/* Loads a whole vector, or up to two words padded with zeros. No op raises a floating-point
 * exception on the zeros. */
VECTOR_INLINE Vector load(const void *buffer, int64_t offset, int bytes)
{
    const char *from = (const char *)buffer + offset;
    if (bytes == VECTOR_BYTES) {
        Vector whole;
        memcpy(&whole, from, VECTOR_BYTES);
        return whole;
    }
    uint64_t first = 0, second = 0;
    memcpy(&first, from, bytes < WORD_BYTES ? bytes : WORD_BYTES);
    if (bytes > WORD_BYTES)
        memcpy(&second, from + WORD_BYTES, WORD_BYTES);
    return (Vector){first, second};
}

VECTOR_INLINE void store(void *buffer, int64_t offset, int bytes, Vector value)
{
    memcpy((char *)buffer + offset, &value, bytes);
}

/* An input often lies in another core's cache, from where the processor's own prefetcher fetches
 * too little at a time. Nothing past the end is fetched, since a peer may be about to write there.
 */
VECTOR_INLINE void prefetch(const void *const in[], int inputs, int64_t from, int64_t to)
{
    for (int64_t at = from; at < to; at += MPIDO_CACHE_LINE)
        for (int i = 0; i < inputs; i++)
            __builtin_prefetch((const char *)in[i] + at);
}

/* Four independent accumulators hide the op's latency. Returns the offset reached. */
VECTOR_INLINE int64_t fold_by_four_vectors(Combine *combine, void *out, const void *const in[],
                                           int inputs, int64_t bytes)
{
    const int64_t step = VECTOR_BYTES;
    int64_t at = 0;
    const int64_t ahead = PREFETCH_BYTES / inputs;
    prefetch(in, inputs, FOUR_VECTORS_BYTES, MPIDO_Min(ahead, bytes));
    for (; at + FOUR_VECTORS_BYTES <= bytes; at += FOUR_VECTORS_BYTES) {
        if (at + ahead + FOUR_VECTORS_BYTES <= bytes)
            prefetch(in, inputs, at + ahead, at + ahead + FOUR_VECTORS_BYTES);
        Vector a = load(in[0], at, VECTOR_BYTES);
        Vector b = load(in[0], at + step, VECTOR_BYTES);
        Vector c = load(in[0], at + 2 * step, VECTOR_BYTES);
        Vector d = load(in[0], at + 3 * step, VECTOR_BYTES);
        for (int i = 1; i < inputs; i++) {
            a = combine(a, load(in[i], at, VECTOR_BYTES));
            b = combine(b, load(in[i], at + step, VECTOR_BYTES));
            c = combine(c, load(in[i], at + 2 * step, VECTOR_BYTES));
            d = combine(d, load(in[i], at + 3 * step, VECTOR_BYTES));
        }
        store(out, at, VECTOR_BYTES, a);
        store(out, at + step, VECTOR_BYTES, b);
        store(out, at + 2 * step, VECTOR_BYTES, c);
        store(out, at + 3 * step, VECTOR_BYTES, d);
    }
    return at;
}

/* Reduces `step` bytes at a time, from offset `at` for as long as a whole step fits. Returns the
 * offset reached. */
VECTOR_INLINE int64_t fold_by(int step, Combine *combine, void *out, const void *const in[],
                              int inputs, int64_t at, int64_t bytes)
{
    for (; at + step <= bytes; at += step) {
        Vector result = load(in[0], at, step);
        for (int i = 1; i < inputs; i++)
            result = combine(result, load(in[i], at, step));
        store(out, at, step, result);
    }
    return at;
}

/* The tail goes through the same `combine` in ever shorter steps, instead of through scalar code,
 * so that an element's result does not depend on its position. Each step reads all inputs before it
 * writes, so `out` may be one of them. */
VECTOR_INLINE void fold(Combine *combine, int element_bytes, void *out, const void *const in[],
                        int inputs, int64_t bytes)
{
    int64_t at = 0;
    if (bytes >= TWO_WORDS_BYTES) {
        at = fold_by_four_vectors(combine, out, in, inputs, bytes);
        at = fold_by(VECTOR_BYTES, combine, out, in, inputs, at, bytes);
        if (VECTOR_BYTES > TWO_WORDS_BYTES)
            at = fold_by(TWO_WORDS_BYTES, combine, out, in, inputs, at, bytes);
    }
    if (element_bytes <= WORD_BYTES)
        at = fold_by(WORD_BYTES, combine, out, in, inputs, at, bytes);
    if (element_bytes < WORD_BYTES)
        fold_by(element_bytes, combine, out, in, inputs, at, bytes);
}

/* Defines the kernel `name` from combine_`name`. Two inputs, the commonest case, get loops of their
 * own, which keep both addresses in registers and need no stack frame. */
#define VECTOR_KERNEL(name, element_bytes)                                                  \
    VECTOR_FUNCTION __attribute__((noinline)) void name##_of_many(                          \
        void *out, const void *const in[], int inputs, int64_t bytes)                       \
    {                                                                                       \
        if (MPIDO_Tiles_worthwhile(inputs, bytes))                                          \
            MPIDO_Tiles_fold(name##_of_many, out, in, inputs, bytes);                       \
        else                                                                                \
            fold(combine_##name, element_bytes, out, in, inputs, bytes);                    \
    }                                                                                       \
    VECTOR_FUNCTION void name(void *out, const void *const in[], int inputs, int64_t bytes) \
    {                                                                                       \
        const void *const both[] = {in[0], in[1]};                                          \
        if (inputs == 2)                                                                    \
            fold(combine_##name, element_bytes, out, both, 2, bytes);                       \
        else                                                                                \
            name##_of_many(out, in, inputs, bytes);                                         \
    }

#endif
