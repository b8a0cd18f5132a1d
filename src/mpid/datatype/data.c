#include "datatype/data.h"

/* For long copies glibc may use `rep movsb`, which is the fastest way by far on lines that another
 * core holds. On AMD it stops doing so at the size of the L2 cache, so a copy is cut below that.
 *
 * But some processors run it a byte at a time if, modulo the page size, the target lies just past
 * the source, as is common with blocks of an odd length. Such a copy is cut into pieces too short
 * for glibc to use that instruction. */
void MPIDO_Copy_long(void *to, const void *from, int64_t bytes)
{
    enum { PAGE = 4096, TOO_CLOSE = 32, LONGEST = 256 * 1024 };
    const uintptr_t ahead = ((uintptr_t)to - (uintptr_t)from) % PAGE;
    const int64_t piece = ahead > 0 && ahead < TOO_CLOSE ? MPIDO_LONGEST_PLAIN_COPY : LONGEST;
    for (int64_t at = 0; at < bytes; at += piece)
        memcpy((char *)to + at, (const char *)from + at, (size_t)MPIDO_Min(piece, bytes - at));
}

MPIDO_Status MPIDO_Data_copy_by(MPIDO_Data to, MPIDO_Data from, MPIDO_Copier *copier)
{
    const MPIDO_Status status = from.bytes > to.bytes ? MPIDO_TRUNCATED : MPIDO_OK;
    const int64_t bytes = MPIDO_Min(to.bytes, from.bytes);
    if (MPIDO_Data_same_start(to, from))
        return status;
    if (to.layout || from.layout)
        MPIDO_Layout_copy((MPIDO_Layout_place){to.layout, to.base, to.offset},
                          (MPIDO_Layout_place){from.layout, from.base, from.offset}, bytes, copier);
    else if (bytes > MPIDO_LONGEST_PLAIN_COPY)
        copier(MPIDO_Data_address(to), MPIDO_Data_address(from), bytes);
    else
        MPIDO_Copy_bytes(MPIDO_Data_address(to), MPIDO_Data_address(from), bytes);
    return status;
}
