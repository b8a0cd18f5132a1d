/* MPI_Alloc_mem and MPI_Free_mem. */
#include "glue/preload/preload.h"

#include "transport/shm/heap.h"

/* Hints ask for an alignment or a kind of memory, which only the library can give. */
MPIDO_EXPORTED int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *address)
{
    int hints = 0;
    void *memory = NULL;
    if (MPIDO_preload_running && info != MPI_INFO_NULL)
        MPIDO_pmpi.Info_get_nkeys(info, &hints);
    if (MPIDO_preload_running && address && hints == 0) {
        MPIDO_preload_lock();
        memory = MPIDO_Heap_alloc_mem(size);
        MPIDO_preload_unlock();
    }
    if (!memory)
        return MPIDO_NEXT(MPI_Alloc_mem)(size, info, address);
    *(void **)address = memory;
    return MPI_SUCCESS;
}

MPIDO_EXPORTED int MPI_Free_mem(void *memory)
{
    MPIDO_preload_lock();
    const bool freed = MPIDO_Heap_free_mem(memory);
    MPIDO_preload_unlock();
    return freed ? MPI_SUCCESS : MPIDO_NEXT(MPI_Free_mem)(memory);
}
