/* Protocols see every buffer as a stream of packed bytes. Ranks therefore agree on where to cut a
 * message, even if their datatypes lay it out differently. */
#ifndef MPIDO_DATA_H
#define MPIDO_DATA_H

#include <string.h>

#include "datatype/layout.h"
#include "util/base.h"

/* Bytes [offset, offset + bytes) of the packed form of what lies at `base`. */
typedef struct {
    char *base;
    MPIDO_Layout *layout; /* NULL: contiguous */
    int64_t offset, bytes;
} MPIDO_Data;

/* A block for each peer. Regular blocks: `data` is block 0, and the others follow `stride` packed
 * bytes apart; with a stride of 0, all indices give the same block. Irregular blocks are listed in
 * `table`, and the offset and bytes of `data` then select the same byte range of each. */
typedef struct {
    MPIDO_Data data;
    int64_t stride;
    const MPIDO_Data *table;
    /* The host's datatype or, in a w collective, its array of them. Valid until the hook
     * returns. */
    intptr_t type;
} MPIDO_Blocks;

/* Assigns field by field, so that the struct stays in registers. GCC would build an initializer on
 * the stack and copy it with loads wider than the stores, which defeats store forwarding. */
static inline MPIDO_Data MPIDO_Data_make(const void *base, MPIDO_Layout *layout, int64_t offset,
                                         int64_t bytes)
{
    MPIDO_Data data;
    data.base = (char *)base;
    data.layout = layout;
    data.offset = offset;
    data.bytes = bytes;
    return data;
}

/* Returns the same value, rebuilt from its fields. Use it to pass a struct to a function on a rare
 * path: passing the original would make the compiler keep it in memory on the fast path too. */
static inline MPIDO_Data MPIDO_Data_by_fields(MPIDO_Data data)
{
    return MPIDO_Data_make(data.base, data.layout, data.offset, data.bytes);
}

static inline MPIDO_Data MPIDO_Data_at(const void *address, int64_t bytes)
{
    return MPIDO_Data_make(address, NULL, 0, bytes);
}

/* For contiguous data only. */
static inline char *MPIDO_Data_address(MPIDO_Data data)
{
    return MPIDO_Displace(data.base, data.offset);
}

/* Bytes [offset, offset + bytes) of `data`, clipped to its end. */
static inline MPIDO_Data MPIDO_Data_slice(MPIDO_Data data, int64_t offset, int64_t bytes)
{
    offset = MPIDO_Min(offset, data.bytes);
    return MPIDO_Data_make(data.base, data.layout, data.offset + offset,
                           MPIDO_Min(bytes, data.bytes - offset));
}

static inline bool MPIDO_Data_same_start(MPIDO_Data a, MPIDO_Data b)
{
    if (a.layout || b.layout)
        return a.layout == b.layout && a.base == b.base && a.offset == b.offset;
    return MPIDO_Data_address(a) == MPIDO_Data_address(b);
}

static inline MPIDO_Data MPIDO_Block(const MPIDO_Blocks *blocks, int index)
{
    if (blocks->table)
        return MPIDO_Data_slice(blocks->table[index], blocks->data.offset, blocks->data.bytes);
    return MPIDO_Data_make(blocks->data.base, blocks->data.layout,
                           blocks->data.offset + index * blocks->stride, blocks->data.bytes);
}

/* The same range of every block. */
static inline MPIDO_Blocks MPIDO_Blocks_slice(MPIDO_Blocks blocks, int64_t offset, int64_t bytes)
{
    blocks.data = MPIDO_Data_slice(blocks.data, offset, bytes);
    return blocks;
}

enum { MPIDO_LONGEST_PLAIN_COPY = 2048 };

MPIDO_Copier MPIDO_Copy_long;

/* A call to memcpy costs more than moving one or two words. */
static inline void MPIDO_Copy_bytes(void *to, const void *from, int64_t bytes)
{
    if (bytes >= 8 && bytes <= 16) {
        memcpy(to, from, 8);
        memcpy((char *)to + bytes - 8, (const char *)from + bytes - 8, 8);
    } else if (bytes > MPIDO_LONGEST_PLAIN_COPY) {
        MPIDO_Copy_long(to, from, bytes);
    } else if (bytes > 0) {
        memcpy(to, from, (size_t)bytes);
    }
}

static inline void MPIDO_Data_pack(MPIDO_Data data, void *packed)
{
    if (data.layout)
        MPIDO_Layout_pack(data.layout, data.base, data.offset, data.bytes, packed);
    else
        MPIDO_Copy_bytes(packed, MPIDO_Data_address(data), data.bytes);
}

static inline void MPIDO_Data_unpack(MPIDO_Data data, const void *packed)
{
    if (data.layout)
        MPIDO_Layout_unpack(data.layout, data.base, data.offset, data.bytes, packed);
    else
        MPIDO_Copy_bytes(MPIDO_Data_address(data), packed, data.bytes);
}

/* Copies what fits, and returns MPIDO_TRUNCATED if `from` is longer. The two must not overlap,
 * unless they start at the same address, in which case nothing is copied. Long blocks go
 * through `copier`. */
MPIDO_Status MPIDO_Data_copy_by(MPIDO_Data to, MPIDO_Data from, MPIDO_Copier *copier);

static inline MPIDO_Status MPIDO_Data_copy(MPIDO_Data to, MPIDO_Data from)
{
    return MPIDO_Data_copy_by(to, from, MPIDO_Copy_long);
}

#endif
