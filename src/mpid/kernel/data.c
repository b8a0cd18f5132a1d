#include "kernel/data.h"

static void copy_between_layouts(MPIDO_Data to, MPIDO_Data from)
{
    char packed[8 * MPIDO_KIB];
    for (int64_t done = 0; done < from.bytes; done += (int64_t)sizeof packed) {
        MPIDO_Data_pack(MPIDO_Data_slice(from, done, sizeof packed), packed);
        MPIDO_Data_unpack(MPIDO_Data_slice(to, done, sizeof packed), packed);
    }
}

MPIDO_Status MPIDO_Data_copy(MPIDO_Data to, MPIDO_Data from)
{
    const MPIDO_Status status = from.bytes > to.bytes ? MPIDO_TRUNCATED : MPIDO_OK;
    to.bytes = from.bytes = MPIDO_Min(to.bytes, from.bytes);
    if (MPIDO_Data_same_start(to, from))
        return status;
    if (!from.layout)
        MPIDO_Data_unpack(to, MPIDO_Data_address(from));
    else if (!to.layout)
        MPIDO_Data_pack(from, MPIDO_Data_address(to));
    else
        copy_between_layouts(to, from);
    return status;
}
