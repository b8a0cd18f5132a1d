/* Copying by layouts. One walk over a layout's pieces serves for both packing and unpacking. */
#include "datatype/layout.h"

#include <string.h>

#include "datatype/layout_pieces.h"
#include "util/base.h"

enum {
    SMALL_ELEMENT_BYTES = 128, /* up to here, whole elements are copied column by column */
    BATCH_ELEMENTS = 64,       /* and this many at a time, which stay in the cache meanwhile */
};

/* Non-temporal stores end with a fence, which is too slow for a shorter block. */
enum { SHORTEST_FOR_COPIER = 16 * 1024 };

/* The packed side of a copy, which only ever moves forward. */
typedef struct {
    MPIDO_Address next;
    bool packing;
    MPIDO_Copier *copier; /* may be NULL */
} Stream;

typedef struct {
    MPIDO_Address first;
    MPIDO_Address stride;
} Blocks;

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline void copy_each(Blocks to, Blocks from, int64_t count, int64_t bytes)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        memcpy((void *)(to.first + i * to.stride), (const void *)(from.first + i * from.stride),
               bytes);
}

static inline void copy_blocks(Blocks spread, Blocks packed, const Stream *stream, int64_t count,
                               int64_t bytes)
{
    Blocks to = stream->packing ? packed : spread;
    Blocks from = stream->packing ? spread : packed;

    /* With a constant size, memcpy is a move or two rather than a call. */
    switch (bytes) {
    case 1:
        copy_each(to, from, count, 1);
        break;
    case 2:
        copy_each(to, from, count, 2);
        break;
    case 4:
        copy_each(to, from, count, 4);
        break;
    case 8:
        copy_each(to, from, count, 8);
        break;
    case 12:
        copy_each(to, from, count, 12);
        break;
    case 16:
        copy_each(to, from, count, 16);
        break;
    default:
        if (bytes < SHORTEST_FOR_COPIER || !stream->copier) {
            copy_each(to, from, count, bytes);
            break;
        }
        for (int64_t i = 0; i < count; i++)
            stream->copier((void *)(to.first + i * to.stride),
                           (const void *)(from.first + i * from.stride), bytes);
    }
}

static inline void stream_blocks(Stream *stream, Blocks spread, int64_t count, int64_t bytes)
{
    copy_blocks(spread, (Blocks){stream->next, bytes}, stream, count, bytes);
    stream->next += count * bytes;
}

static void copy_range(Stream *stream, const MPIDO_Layout *layout, MPIDO_Address base,
                       int64_t offset, int64_t bytes);

static void copy_within_block(Stream *stream, const MPIDO_Piece *piece, MPIDO_Address block,
                              int64_t offset, int64_t bytes)
{
    if (piece->child)
        copy_range(stream, piece->child, block, offset, bytes);
    else
        stream_blocks(stream, (Blocks){.first = block + offset}, 1, bytes);
}

static inline void copy_whole_blocks(Stream *stream, const MPIDO_Piece *piece, MPIDO_Address block,
                                     int64_t count)
{
    if (!piece->child) {
        stream_blocks(stream, (Blocks){block, piece->stride}, count, piece->block_bytes);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        copy_range(stream, piece->child, block + i * piece->stride, 0, piece->block_bytes);
}

/* Copies the rest of a partial block, then whole blocks, then the start of another. It may run past
 * the piece's count, which copy_range uses for a piece that continues through all elements. */
static void copy_within_piece(Stream *stream, const MPIDO_Piece *piece, MPIDO_Address element,
                              int64_t offset, int64_t bytes)
{
    MPIDO_Address block =
        element + piece->displacement + offset / piece->block_bytes * piece->stride;
    int64_t skipped = offset % piece->block_bytes;
    if (skipped > 0) {
        int64_t head = smaller(bytes, piece->block_bytes - skipped);
        copy_within_block(stream, piece, block, skipped, head);
        block += piece->stride;
        bytes -= head;
    }
    int64_t whole = bytes / piece->block_bytes, tail = bytes % piece->block_bytes;
    copy_whole_blocks(stream, piece, block, whole);
    if (tail > 0)
        copy_within_block(stream, piece, block + whole * piece->stride, 0, tail);
}

static const MPIDO_Piece *piece_holding(const MPIDO_Layout *layout, int64_t offset)
{
    int64_t low = 0, high = offset > 0 ? layout->piece_count : 1;
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        if (layout->pieces[middle].start <= offset)
            low = middle;
        else
            high = middle;
    }
    return &layout->pieces[low];
}

static void copy_within_element(Stream *stream, const MPIDO_Layout *layout, MPIDO_Address element,
                                int64_t offset, int64_t bytes)
{
    const MPIDO_Piece *piece = piece_holding(layout, offset);
    for (int64_t skipped = offset - piece->start; bytes > 0; piece++, skipped = 0) {
        MPIDO_ASSERT(piece < layout->pieces + layout->piece_count);
        int64_t part = smaller(bytes, MPIDO_Piece_bytes(piece) - skipped);
        if (part == MPIDO_Piece_bytes(piece))
            copy_whole_blocks(stream, piece, element + piece->displacement, piece->count);
        else
            copy_within_piece(stream, piece, element, skipped, part);
        bytes -= part;
    }
}

static bool is_small_and_flat(const MPIDO_Layout *layout)
{
    if (layout->size > SMALL_ELEMENT_BYTES)
        return false;
    for (int64_t i = 0; i < layout->piece_count; i++) {
        if (layout->pieces[i].child)
            return false;
    }
    return true;
}

/* A column is the same block of successive elements. Copying by columns picks the size of the copy
 * once for a whole loop, where going by elements would pick it again every few bytes. */
static void copy_columns(Stream *stream, const MPIDO_Layout *layout, MPIDO_Address element,
                         int64_t elements)
{
    Blocks packed = {stream->next, layout->size};
    for (int64_t i = 0; i < layout->piece_count; i++) {
        const MPIDO_Piece *piece = &layout->pieces[i];
        Blocks spread = {element + piece->displacement, layout->extent};
        for (int64_t block = 0; block < piece->count; block++) {
            copy_blocks(spread, packed, stream, elements, piece->block_bytes);
            spread.first += piece->stride;
            packed.first += piece->block_bytes;
        }
    }
    stream->next += elements * layout->size;
}

static void copy_elements(Stream *stream, const MPIDO_Layout *layout, MPIDO_Address base,
                          int64_t offset, int64_t bytes)
{
    MPIDO_ASSERT(layout->size > 0);
    MPIDO_Address element = base + offset / layout->size * layout->extent;
    bool by_columns = bytes > 2 * layout->size && is_small_and_flat(layout);

    for (int64_t skipped = offset % layout->size; bytes > 0; skipped = 0) {
        int64_t elements = 1, part = smaller(bytes, layout->size - skipped);
        if (by_columns && part == layout->size) {
            elements = smaller(bytes / layout->size, BATCH_ELEMENTS);
            copy_columns(stream, layout, element, elements);
        } else {
            copy_within_element(stream, layout, element, skipped, part);
        }
        element += elements * layout->extent;
        bytes -= elements * part;
    }
}

static void copy_range(Stream *stream, const MPIDO_Layout *layout, MPIDO_Address base,
                       int64_t offset, int64_t bytes)
{
    MPIDO_Piece continued;
    if (layout->piece_count > 1 ||
        !MPIDO_Piece_continues(layout->pieces, layout->extent, &continued))
        copy_elements(stream, layout, base, offset, bytes);
    else if (!continued.child &&
             continued.stride == (MPIDO_Address)continued.block_bytes) /* no gaps at all */
        copy_within_block(stream, &continued, base + continued.displacement, offset, bytes);
    else
        copy_within_piece(stream, &continued, base, offset, bytes);
}

/* Between a place and contiguous memory. */
static void copy_place(MPIDO_Layout_place place, MPIDO_Address contiguous, bool packing,
                       int64_t bytes, MPIDO_Copier *copier)
{
    Stream stream = {contiguous, packing, copier};
    if (bytes > 0)
        copy_range(&stream, place.layout, (MPIDO_Address)place.base, place.offset, bytes);
}

void MPIDO_Layout_pack(const MPIDO_Layout *layout, const void *base, int64_t offset, int64_t bytes,
                       void *packed)
{
    copy_place((MPIDO_Layout_place){layout, base, offset}, (MPIDO_Address)packed, true, bytes,
               NULL);
}

void MPIDO_Layout_unpack(const MPIDO_Layout *layout, void *base, int64_t offset, int64_t bytes,
                         const void *packed)
{
    copy_place((MPIDO_Layout_place){layout, base, offset}, (MPIDO_Address)packed, false, bytes,
               NULL);
}

/* ---- From one layout to another ---- */

/* Equal blocks, equally spaced, that hold the next bytes of a packed form. */
typedef struct {
    Blocks blocks;
    int64_t count, bytes;
} Strided;

/* As many of those as one piece gives from this place on. From the middle of a block, it is just
 * the rest of that block. */
static Strided strided_at(MPIDO_Layout_place place)
{
    const MPIDO_Layout *layout = place.layout;
    MPIDO_Address address = (MPIDO_Address)place.base;
    int64_t offset = place.offset;
    MPIDO_Piece piece;
    if (layout->piece_count == 1 && MPIDO_Piece_continues(layout->pieces, layout->extent, &piece)) {
        piece.count = INT64_MAX;
    } else {
        address += offset / layout->size * layout->extent;
        piece = *piece_holding(layout, offset % layout->size);
        offset = offset % layout->size - piece.start;
    }
    const int64_t block = offset / piece.block_bytes, skipped = offset % piece.block_bytes;
    const int64_t rest = piece.block_bytes - skipped;
    address += piece.displacement + block * piece.stride;
    if (!piece.child)
        return (Strided){
            {address + skipped, piece.stride}, skipped ? 1 : piece.count - block, rest};
    /* The child does not know where this block of its elements ends. */
    const Strided inner =
        strided_at((MPIDO_Layout_place){piece.child, (const void *)address, skipped});
    return (Strided){inner.blocks, smaller(inner.count, rest / inner.bytes), inner.bytes};
}

/* Copies some of the next `bytes`, and returns how many. Finding the blocks takes about as long as
 * to copy SHORTEST_STEP bytes, so where they are shorter the data goes through a buffer. */
static int64_t copy_step(MPIDO_Layout_place to, MPIDO_Layout_place from, int64_t bytes,
                         MPIDO_Copier *copier)
{
    enum { SHORTEST_STEP = 512 };
    const Strided target = strided_at(to), source = strided_at(from);
    if (target.bytes == source.bytes) {
        const int64_t count = smaller(smaller(target.count, source.count), bytes / source.bytes);
        if (count * source.bytes >= SHORTEST_STEP) {
            copy_blocks(source.blocks, target.blocks, &(Stream){0, true, copier}, count,
                        source.bytes);
            return count * source.bytes;
        }
    }
    /* A long block is a packed form, as far as the other side is concerned. */
    if (target.bytes >= SHORTEST_STEP && target.bytes >= source.bytes) {
        bytes = smaller(bytes, target.bytes);
        copy_place(from, target.blocks.first, true, bytes, copier);
    } else if (source.bytes >= SHORTEST_STEP) {
        bytes = smaller(bytes, source.bytes);
        copy_place(to, source.blocks.first, false, bytes, copier);
    } else {
        /* Ending with a block of the source lets the next step find whole blocks. */
        char packed[8 * MPIDO_KIB];
        const int64_t half = (int64_t)sizeof packed / 2;
        const Strided next =
            strided_at((MPIDO_Layout_place){from.layout, from.base, from.offset + half});
        bytes = smaller(bytes, half + smaller(next.bytes, half));
        MPIDO_Layout_pack(from.layout, from.base, from.offset, bytes, packed);
        MPIDO_Layout_unpack(to.layout, (void *)to.base, to.offset, bytes, packed);
    }
    return bytes;
}

void MPIDO_Layout_copy(MPIDO_Layout_place to, MPIDO_Layout_place from, int64_t bytes,
                       MPIDO_Copier *copier)
{
    if (!to.layout || !from.layout) {
        const MPIDO_Layout_place spread = to.layout ? to : from, flat = to.layout ? from : to;
        copy_place(spread, (MPIDO_Address)flat.base + flat.offset, !to.layout, bytes, copier);
        return;
    }
    for (int64_t step; bytes > 0; bytes -= step) {
        step = copy_step(to, from, bytes, copier);
        to.offset += step;
        from.offset += step;
    }
}
