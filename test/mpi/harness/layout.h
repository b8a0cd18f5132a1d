/* Where elements lie in memory: a datatype, and the same map as plain arithmetic.
 *
 * A datatype describes one item, which is a group of elements. Element e of item i lies at
 *     shift + i * extent + e * stride.
 */
#ifndef TEST_LAYOUT_H
#define TEST_LAYOUT_H

#include "element.h"

/* Bits, so that a case can offer a set. */
typedef enum {
    DENSE = 1 << 0,    /* a C array */
    TIGHT = 1 << 1,    /* without the padding of a C struct */
    STRIDED = 1 << 2,  /* a gap after each element */
    REVERSED = 1 << 3, /* no gaps, but an item runs backwards from its address */
    COLUMN = 1 << 4,   /* items interleave: the extent is below the true extent */
    SHIFTED = 1 << 5,  /* a lower bound above 0 */
    BOTTOM = 1 << 6,   /* absolute addresses, from MPI_BOTTOM */
    WIDE = 1 << 7,     /* spread over megabytes, however few the elements */
    CHEAP_SHAPES = WIDE - 1,
} Shape;

typedef struct {
    const Element *element;
    Shape shape;
    ptrdiff_t group;
    ptrdiff_t second, width; /* within an element: the second field's offset, and its end */
    ptrdiff_t shift, extent, stride;
    MPI_Aint anchor;
    MPI_Datatype type;
} Layout;

/* `items` is how many the buffer has room for; columns and wide layouts depend on it. */
Layout layout_make(const Element *element, Shape shape, ptrdiff_t group, ptrdiff_t items);

/* Builds the datatype, displaced by `anchor`. The layout must not move afterwards. */
void layout_commit(Layout *layout, MPI_Aint anchor);
void layout_free_type(Layout *layout);

/* The offsets of the first byte of `items` items, and of the byte after their last. */
ptrdiff_t layout_begin(const Layout *layout);
ptrdiff_t layout_end(const Layout *layout, ptrdiff_t items);

bool layout_is_packed(const Layout *layout);

/* The user-defined op for every committed layout. */
void layout_reduce(void *in, void *inout, int *items, MPI_Datatype *type);

#endif
