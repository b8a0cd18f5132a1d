/* The heap is the memory behind MPI_Alloc_mem and a shared malloc. It is a sparse region, so that
 * peers can read and write a buffer in place. A rank maps only the zones in which it allocates, or
 * accesses a peer's buffer.
 *
 * Any thread may allocate, free and fork without the host's lock. */
#ifndef MPIDO_HEAP_H
#define MPIDO_HEAP_H

#include "transport/shm/file.h"

/* A freed buffer keeps its pages for the next allocation, within these limits for each rank. */
enum { MPIDO_HEAP_CACHE_BUFFERS = 64, MPIDO_HEAP_CACHE_BYTES = 64 * 1024 * 1024 };

/* The length of the file, or 0 if this process should do without a heap. */
int64_t MPIDO_Heap_file_bytes(int owners);

/* To be created or opened before init. */
MPIDO_Shm_file *MPIDO_Heap_file(void);

/* False if this process cannot use the heap. */
bool MPIDO_Heap_init(int owner, int owners);

/* After start-up the answer is the same on all ranks of a node, so a protocol may branch on it. */
bool MPIDO_Heap_exists(void);

/* Buffers that the application has not freed stay valid. */
void MPIDO_Heap_finalize(void);

/* Aligned to a page. NULL if the buffer is too short to gain from zero copy, or there is no
 * room. */
void *MPIDO_Heap_alloc(int64_t bytes, bool zeroed);

/* At least what was asked for; 0 if the memory is not from the heap. */
int64_t MPIDO_Heap_usable_bytes(const void *memory);

/* Does nothing, and returns false, if the memory is not from the heap. */
bool MPIDO_Heap_free(void *memory);

/* The same two for MPI_Alloc_mem and MPI_Free_mem. The second frees only what the first gave. */
void *MPIDO_Heap_alloc_mem(int64_t bytes);
bool MPIDO_Heap_free_mem(void *memory);

/* Where a buffer of this rank lies in the file; 0 if it is not in the heap. */
int64_t MPIDO_Heap_offset(const void *address);

/* The reverse, for any rank's buffer. Maps its zone if need be. NULL if that fails. */
char *MPIDO_Heap_address(int64_t offset);

/* Whether that has ever failed. Such a buffer is read and written through the file. */
bool MPIDO_Heap_failed_to_map(void);

/* Around a fork, these give the child private copies of all this rank's buffers. It can free them,
 * but gets no new ones. The first is false if the child cannot live, and the second in a child that
 * still shares some. */
bool MPIDO_Heap_before_fork(void);
bool MPIDO_Heap_after_fork(bool is_child);

#endif
