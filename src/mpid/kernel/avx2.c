/* 256-bit kernels. */
#include "kernel/tables.h"

#ifdef MPIDO_HAVE_WIDE_KERNELS
#define VECTOR_BYTES 32
#define VECTOR_ATTRIBUTES __attribute__((target("avx2")))
#define VECTOR_TABLE MPIDO_avx2_kernels
#include "kernel/vector_kernels.h"
#endif
