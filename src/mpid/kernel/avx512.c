/* 512-bit kernels. */
#include "kernel/tables.h"

#ifdef MPIDO_HAVE_WIDE_KERNELS
#define VECTOR_BYTES 64
#define VECTOR_ATTRIBUTES __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))
#define VECTOR_TABLE MPIDO_avx512_kernels
#include "kernel/vector_kernels.h"
#endif
