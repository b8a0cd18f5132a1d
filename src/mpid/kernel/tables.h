/* The kernels that each file of this folder provides, by op and element. */
#ifndef MPIDO_KERNEL_TABLES_H
#define MPIDO_KERNEL_TABLES_H

#include "kernel/kernel.h"

#if defined(__x86_64__)
#define MPIDO_HAVE_WIDE_KERNELS 1
#endif

typedef MPIDO_Kernel *const MPIDO_Kernel_table[MPIDO_ELEMENT_OTHER][MPIDO_OP_USER];

extern MPIDO_Kernel_table MPIDO_scalar_kernels;
extern MPIDO_Kernel_table MPIDO_baseline_kernels;
#ifdef MPIDO_HAVE_WIDE_KERNELS
extern MPIDO_Kernel_table MPIDO_avx2_kernels;
extern MPIDO_Kernel_table MPIDO_avx512_kernels;
#endif

/* Parts of a table's row. A kernel is named after its op and its type: sum_f64. */
#define ARITHMETIC_OPS(type) [MPIDO_OP_SUM] = sum_##type, [MPIDO_OP_PROD] = prod_##type
#define ORDER_OPS(type) [MPIDO_OP_MAX] = max_##type, [MPIDO_OP_MIN] = min_##type
#define LOGICAL_OPS(type) \
    [MPIDO_OP_LAND] = land_##type, [MPIDO_OP_LOR] = lor_##type, [MPIDO_OP_LXOR] = lxor_##type
#define REAL_OPS(type) ARITHMETIC_OPS(type), ORDER_OPS(type), LOGICAL_OPS(type)

#endif
