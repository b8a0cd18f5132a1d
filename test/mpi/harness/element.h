/* What messages are made of. Each kind of element comes with the op that reduces it. */
#ifndef TEST_ELEMENT_H
#define TEST_ELEMENT_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    INT_SUM,
    BYTE_XOR,
    DOUBLE_SUM,
    FLOAT_MAX,
    PAIR_MAXLOC,    /* MPI_DOUBLE_INT: predefined, yet padded */
    STRUCT_SUM,     /* {char, double}, with a user-defined op */
    MATRIX_PRODUCT, /* 2x2 matrices, with a user-defined op that does not commute */
    ELEMENT_KINDS
} ElementKind;

enum { LARGEST_ELEMENT = 12 };

typedef struct {
    MPI_Datatype type;
    int size;
} Field;

/* `make` and `combine` work on packed elements. No result depends on how operands are grouped. */
typedef struct {
    const char *name;
    Field first, second;     /* a scalar has no second field */
    MPI_Datatype predefined; /* or MPI_DATATYPE_NULL */
    MPI_Op op;               /* or MPI_OP_NULL, for a user-defined one */
    bool keeps_order;
    void (*make)(char *element, uint64_t random);
    void (*combine)(const char *left, char *right); /* right = left op right */
} Element;

extern const Element elements[ELEMENT_KINDS];

static inline size_t element_size(const Element *element)
{
    return element->first.size + element->second.size;
}

#endif
