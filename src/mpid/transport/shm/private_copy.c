#include "transport/shm/private_copy.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "transport/shm/region.h"

/* All ranks share the file's position, so only what lseek returns is used. */
static bool read_data(int descriptor, int64_t start, int64_t bytes, char *copy)
{
    const int64_t end = start + bytes;
    for (int64_t at = start; at < end;) {
        const int64_t data = lseek(descriptor, at, SEEK_DATA);
        if (data < 0 || data >= end)
            return data >= 0 || errno == ENXIO;
        const int64_t hole = MPIDO_Min(lseek(descriptor, data, SEEK_HOLE), end);
        if (hole <= data)
            return false;
        for (at = data; at < hole;) {
            const ssize_t got = pread(descriptor, copy + (at - start), (size_t)(hole - at), at);
            if (got <= 0)
                return false;
            at += got;
        }
    }
    return true;
}

char *MPIDO_Private_copy_make(int descriptor, int64_t start, int64_t bytes)
{
    char *copy =
        MPIDO_Map_sparse((size_t)bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy && read_data(descriptor, start, bytes, copy))
        return copy;
    MPIDO_Private_copy_drop(copy, bytes);
    return NULL;
}

bool MPIDO_Private_copy_install(char *copy, char *mapping, int64_t bytes)
{
    return copy && mremap(copy, (size_t)bytes, (size_t)bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                          mapping) == mapping;
}

void MPIDO_Private_copy_drop(char *copy, int64_t bytes)
{
    if (copy)
        munmap(copy, (size_t)bytes);
}
