/* A layout is the flattened type map of a non-contiguous datatype. Any byte range of the packed
 * form can be copied without walking the bytes before it, even one that splits a basic element. */
#ifndef MPIDO_LAYOUT_H
#define MPIDO_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct MPIDO_Layout MPIDO_Layout;

/* An empty layout with one reference, whose elements repeat every `extent` bytes. NULL: no memory.
 */
MPIDO_Layout *MPIDO_Layout_create(int64_t extent);

/* Append `count` blocks, `stride` apart from `displacement` on. A block is `bytes` contiguous
 * bytes, or `repeats` elements of `child`, which is retained if it is needed. False: no memory. */
bool MPIDO_Layout_add_bytes(MPIDO_Layout *layout, int64_t displacement, int64_t count,
                            int64_t stride, int64_t bytes);
bool MPIDO_Layout_add_child(MPIDO_Layout *layout, int64_t displacement, int64_t count,
                            int64_t stride, MPIDO_Layout *child, int64_t repeats);

/* Both accept NULL. */
void MPIDO_Layout_retain(MPIDO_Layout *layout);
void MPIDO_Layout_release(MPIDO_Layout *layout);

/* The packed bytes in one element. */
int64_t MPIDO_Layout_size(const MPIDO_Layout *layout);

/* Whether an array of these elements is contiguous and in order, and so needs no layout. */
bool MPIDO_Layout_is_dense(const MPIDO_Layout *layout);

/* Copies one long contiguous block. */
typedef void MPIDO_Copier(void *to, const void *from, int64_t bytes);

/* Copy bytes [offset, offset + bytes) of the packed form of the elements that start at `base`.
 * `base` may be NULL, as MPI_BOTTOM is. */
void MPIDO_Layout_pack(const MPIDO_Layout *layout, const void *base, int64_t offset, int64_t bytes,
                       void *packed);
void MPIDO_Layout_unpack(const MPIDO_Layout *layout, void *base, int64_t offset, int64_t bytes,
                         const void *packed);

/* One side of MPIDO_Layout_copy: the packed form of the elements at `base`, from `offset` on. */
typedef struct {
    const MPIDO_Layout *layout;
    const void *base;
    int64_t offset;
} MPIDO_Layout_place;

/* The same as to pack and then unpack, but in one pass where the blocks are long or match. A
 * place without a layout is contiguous, and at least one has a layout. `copier` gets the longest
 * blocks, or is NULL. */
void MPIDO_Layout_copy(MPIDO_Layout_place to, MPIDO_Layout_place from, int64_t bytes,
                       MPIDO_Copier *copier);

#endif
