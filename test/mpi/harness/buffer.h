/* One side of a call: blocks of known contents, with guard bytes everywhere else. */
#ifndef TEST_BUFFER_H
#define TEST_BUFFER_H

#include "layout.h"

/* Every rank has an endless stream of elements per channel, which any rank can compute. A block
 * holds the streams of some ranks, reduced in rank order; with no ranks it holds guard bytes. */
typedef struct {
    int first_rank, ranks;
    int channel;
    ptrdiff_t skip; /* elements of the stream that precede the block */
} Content;

typedef struct {
    int units; /* its length, in multiples of the case's size */
    Content before, after;
    bool ends_undefined;

    /* Set when the buffer is arranged. */
    const Layout *layout;
    ptrdiff_t items;
    ptrdiff_t offset;       /* in bytes, from the origin */
    ptrdiff_t displacement; /* as MPI wants it: in items, or in bytes with a type per block */
} Block;

typedef struct {
    bool used; /* false where MPI ignores this side */
    Block *blocks;
    int block_count;
    Layout *layouts; /* one, or one per block */
    int layout_count;
    char *memory, *origin;
    size_t bytes;
    bool from_mpi;
} Buffer;

/* Gives memory to a buffer whose blocks lie between these offsets from its origin. */
void buffer_allocate(Buffer *buffer, ptrdiff_t begin, ptrdiff_t end, uint64_t random);
void buffer_free(Buffer *buffer);

void buffer_fill(const Buffer *buffer, uint64_t seed);

/* Checks every byte, and leaves only guard bytes behind. */
void buffer_check(const Buffer *buffer, uint64_t seed, const char *side);

#endif
