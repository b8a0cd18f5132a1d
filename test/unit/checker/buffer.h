/* One side of a rank's call: its blocks, the arrays that describe them to MPI, and guard bytes in
 * every place between and around them. */
#ifndef CHECKER_BUFFER_H
#define CHECKER_BUFFER_H

#include "call.h"

typedef enum { SEND, RECV } Side;

typedef struct {
    char *base; /* NULL if there are no blocks */
    int blocks;
    int64_t *counts, *displacements;
    const Type **types;
    bool displaces_bytes;
    unsigned char *memory;
    int64_t memory_bytes;
} Buffer;

typedef struct {
    char *base;
    const Type *type;
    int64_t count;
} Block;

enum { GUARD = 0xa5 };

/* It holds nothing but guard bytes. The arrays have a first entry even if there are no blocks. */
Buffer buffer_create(const Call *call, const Rank *rank, Side side);
void buffer_destroy(Buffer *buffer);

Block buffer_block(const Buffer *buffer, int index);

/* Turns the blocks into guard bytes again. False if any other byte has changed. */
bool buffer_wipe(const Buffer *buffer);

#endif
