/* 128-bit kernels. Where the processor has no such vectors, the compiler makes plain code. */
#define VECTOR_BYTES 16
#define VECTOR_ATTRIBUTES
#define VECTOR_TABLE MPIDO_baseline_kernels
#include "kernel/vector_kernels.h"
