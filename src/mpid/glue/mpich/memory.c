/* MPI_Alloc_mem and MPI_Free_mem. */
#include "glue/mpich/mpich.h"

#include "transport/shm/heap.h"

/* Hints ask for an alignment or a kind of memory, which only MPICH can give. */
void *MPIDO_mpich_alloc_mem(MPI_Aint size, MPIR_Info *info)
{
    int hints = 0;
    if (info)
        MPIR_Info_get_nkeys_impl(info, &hints);
    void *memory = hints == 0 ? MPIDO_Heap_alloc_mem(size) : NULL;
    return memory ? memory : MPID_Alloc_mem(size, info);
}

int MPIDO_mpich_free_mem(void *memory)
{
    return MPIDO_Heap_free_mem(memory) ? MPI_SUCCESS : MPID_Free_mem(memory);
}
