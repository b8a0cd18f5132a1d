/* Choosing a kernel at run time. */
#include "kernel/kernel.h"

#include <stddef.h>

#include "kernel/tables.h"

MPIDO_Width MPIDO_Kernel_width(void)
{
#ifdef MPIDO_HAVE_WIDE_KERNELS
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return MPIDO_WIDTH_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return MPIDO_WIDTH_AVX2;
#endif
    return MPIDO_WIDTH_BASELINE;
}

static MPIDO_Kernel_table *vector_kernels(MPIDO_Width width)
{
    switch (width) {
#ifdef MPIDO_HAVE_WIDE_KERNELS
    case MPIDO_WIDTH_AVX512:
        return &MPIDO_avx512_kernels;
    case MPIDO_WIDTH_AVX2:
        return &MPIDO_avx2_kernels;
#endif
    default:
        return &MPIDO_baseline_kernels;
    }
}

MPIDO_Kernel *MPIDO_Kernel_find(MPIDO_Width width, MPIDO_Op op, MPIDO_Element element)
{
    if (op >= MPIDO_OP_USER || element >= MPIDO_ELEMENT_OTHER)
        return NULL;
    MPIDO_Kernel *vector = (*vector_kernels(width))[element][op];
    return vector ? vector : MPIDO_scalar_kernels[element][op];
}
