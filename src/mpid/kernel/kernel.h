/* Reduction kernels for the predefined ops, on packed elements. */
#ifndef MPIDO_KERNEL_H
#define MPIDO_KERNEL_H

#include <stdint.h>

typedef enum {
    MPIDO_OP_SUM,
    MPIDO_OP_PROD,
    MPIDO_OP_MAX,
    MPIDO_OP_MIN,
    MPIDO_OP_LAND,
    MPIDO_OP_LOR,
    MPIDO_OP_LXOR,
    MPIDO_OP_BAND,
    MPIDO_OP_BOR,
    MPIDO_OP_BXOR,
    MPIDO_OP_MAXLOC,
    MPIDO_OP_MINLOC,
    MPIDO_OP_USER, /* or any other that only the host can apply */
} MPIDO_Op;

/* A pair is packed: its index follows its value with no padding, so MPI_DOUBLE_INT is 12 bytes. */
typedef enum {
    MPIDO_INT8,
    MPIDO_INT16,
    MPIDO_INT32,
    MPIDO_INT64,
    MPIDO_UINT8,
    MPIDO_UINT16,
    MPIDO_UINT32,
    MPIDO_UINT64,
    MPIDO_FLOAT,
    MPIDO_DOUBLE,
    MPIDO_LONG_DOUBLE,
    MPIDO_FLOAT128,
    MPIDO_FLOAT_COMPLEX,
    MPIDO_DOUBLE_COMPLEX,
    MPIDO_LONG_DOUBLE_COMPLEX,
    MPIDO_INT16_INT,
    MPIDO_INT32_INT,
    MPIDO_INT64_INT,
    MPIDO_FLOAT_INT,
    MPIDO_DOUBLE_INT,
    MPIDO_LONG_DOUBLE_INT,
    MPIDO_FLOAT_FLOAT,
    MPIDO_DOUBLE_DOUBLE,
    MPIDO_ELEMENT_OTHER, /* a derived type, or one that only the host knows */
} MPIDO_Element;

typedef enum {
    MPIDO_WIDTH_BASELINE, /* 128 bits, or plain C */
    MPIDO_WIDTH_AVX2,
    MPIDO_WIDTH_AVX512,
    MPIDO_WIDTH_COUNT,
} MPIDO_Width;

/* out = (in[0] op in[1]) op in[2] ..., for two or more inputs of `bytes` each. The buffers need no
 * alignment. `out` may be any one of the inputs, and overlaps them in no other way. */
typedef void MPIDO_Kernel(void *out, const void *const in[], int inputs, int64_t bytes);

/* The widest that this processor runs. */
MPIDO_Width MPIDO_Kernel_width(void);

/* NULL where the op does not apply to the element. */
MPIDO_Kernel *MPIDO_Kernel_find(MPIDO_Width width, MPIDO_Op op, MPIDO_Element element);

#endif
