/* MPICH's datatypes in the layer's terms. A derived type is described when first used. */
#include "host/mpich/mpich.h"

#include "util/pool.h"

static MPIDO_Type builtin[256];

static MPIDO_Type **derived;
static int64_t derived_capacity;

static int builtin_index(MPI_Datatype handle)
{
    return handle & 0xff;
}

static MPIDO_Element integer_of(int64_t size, MPIDO_Element narrowest)
{
    return size == 1 || size == 2 || size == 4 || size == 8
               ? narrowest + __builtin_ctzll((uint64_t)size)
               : MPIDO_ELEMENT_OTHER;
}

static MPIDO_Element by_precision(int64_t size, MPIDO_Element of_floats, MPIDO_Element of_doubles)
{
    return size == sizeof(float)    ? of_floats
           : size == sizeof(double) ? of_doubles
                                    : MPIDO_ELEMENT_OTHER;
}

static bool is_among(MPI_Datatype handle, const MPI_Datatype *list)
{
    while (*list && *list != handle)
        list++;
    return *list;
}

#define AMONG(handle, ...) is_among(handle, (const MPI_Datatype[]){__VA_ARGS__, 0})

/* Fortran's types go by size, which a site can change with compiler flags. */
static MPIDO_Element element_of(MPI_Datatype type, int64_t size)
{
    if (AMONG(type, MPI_SIGNED_CHAR, MPI_SHORT, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_INT8_T,
              MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_AINT, MPI_OFFSET, MPI_COUNT, MPI_INTEGER,
              MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8))
        return integer_of(size, MPIDO_INT8);
    if (AMONG(type, MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG,
              MPI_UNSIGNED_LONG_LONG, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T,
              MPI_BYTE, MPI_C_BOOL, MPI_CXX_BOOL))
        return integer_of(size, MPIDO_UINT8);
    if (AMONG(type, MPI_CHAR, MPI_CHARACTER))
        return CHAR_MIN < 0 ? MPIDO_INT8 : MPIDO_UINT8;
#if defined F77_TRUE_VALUE && F77_TRUE_VALUE == 1 && F77_FALSE_VALUE == 0
    if (type == MPI_LOGICAL)
        return integer_of(size, MPIDO_INT8);
#endif
    if (AMONG(type, MPI_FLOAT, MPI_DOUBLE, MPI_REAL, MPI_DOUBLE_PRECISION, MPI_REAL4, MPI_REAL8))
        return by_precision(size, MPIDO_FLOAT, MPIDO_DOUBLE);
    if (AMONG(type, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX,
              MPI_CXX_DOUBLE_COMPLEX, MPI_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX8, MPI_COMPLEX16))
        return by_precision(size / 2, MPIDO_FLOAT_COMPLEX, MPIDO_DOUBLE_COMPLEX);
    if (AMONG(type, MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX))
        return MPIDO_LONG_DOUBLE_COMPLEX;
    if (AMONG(type, MPI_2REAL, MPI_2DOUBLE_PRECISION))
        return by_precision(size / 2, MPIDO_FLOAT_FLOAT, MPIDO_DOUBLE_DOUBLE);
    if (AMONG(type, MPI_2INT, MPI_2INTEGER))
        return size == 2 * sizeof(int32_t) ? MPIDO_INT32_INT : MPIDO_ELEMENT_OTHER;
    static const struct {
        MPI_Datatype type;
        MPIDO_Element element;
    } singular[] = {
        {MPI_LONG_DOUBLE, MPIDO_LONG_DOUBLE},
        {MPI_REAL16, MPIDO_FLOAT128},
        {MPI_SHORT_INT, MPIDO_INT16_INT},
        {MPI_LONG_INT, MPIDO_INT64_INT},
        {MPI_FLOAT_INT, MPIDO_FLOAT_INT},
        {MPI_DOUBLE_INT, MPIDO_DOUBLE_INT},
        {MPI_LONG_DOUBLE_INT, MPIDO_LONG_DOUBLE_INT},
    };
    for (int i = 0; i < MPIDO_LENGTH(singular); i++)
        if (singular[i].type == type)
            return singular[i].element;
    return MPIDO_ELEMENT_OTHER;
}

static int64_t derived_index(MPI_Datatype handle)
{
    const int64_t index = HANDLE_INDEX(handle);
    return HANDLE_GET_KIND(handle) == HANDLE_KIND_DIRECT ? index : MPIR_DATATYPE_PREALLOC + index;
}

static bool make_room(int64_t index)
{
    if (index < derived_capacity)
        return true;
    const int64_t capacity = 2 * index + 1;
    MPIDO_Type **larger = MPIDO_Pool_take(capacity * (int64_t)sizeof(MPIDO_Type *));
    if (!larger)
        return false;
    for (int64_t i = 0; i < capacity; i++)
        larger[i] = i < derived_capacity ? derived[i] : NULL;
    MPIDO_Pool_give(derived);
    derived = larger;
    derived_capacity = capacity;
    return true;
}

static MPIDO_Type *describe_derived(MPI_Datatype handle)
{
    MPIR_Datatype *type;
    MPIR_Datatype_get_ptr(handle, type);
    const bool dense = type->size == 0 || (type->is_contig && type->size == type->extent);
    MPIDO_Layout *layout = dense ? NULL : MPIDO_mpich_layout(type);
    MPIDO_Type *described = dense || layout ? MPIDO_Pool_take(sizeof *described) : NULL;
    if (!described) {
        MPIDO_Layout_release(layout);
        return NULL;
    }
    *described = (MPIDO_Type){type->size,    type->extent,
                              type->true_lb, type->true_ub - type->true_lb,
                              layout,        element_of(handle, type->size)};
    return described;
}

const MPIDO_Type *MPIDO_mpich_type(MPIDO_Handle type)
{
    static const MPIDO_Type none = {.element = MPIDO_ELEMENT_OTHER};
    const MPI_Datatype handle = (MPI_Datatype)type;
    if (HANDLE_IS_BUILTIN(handle)) {
        MPIDO_Type *described = &builtin[builtin_index(handle)];
        if (described->size == 0) {
            const int64_t size = MPIR_Datatype_get_basic_size(handle);
            *described = (MPIDO_Type){size, size, 0, size, NULL, element_of(handle, size)};
        }
        return described;
    }
    if (HANDLE_GET_KIND(handle) == HANDLE_KIND_INVALID) /* MPI_DATATYPE_NULL, for no elements */
        return &none;
    const int64_t index = derived_index(handle);
    if (!make_room(index))
        return NULL;
    if (!derived[index])
        derived[index] = describe_derived(handle);
    return derived[index];
}

static void forget(int64_t index)
{
    if (index >= derived_capacity || !derived[index])
        return;
    MPIDO_Layout_release(derived[index]->layout);
    MPIDO_Pool_give(derived[index]);
    derived[index] = NULL;
}

void MPIDO_mpich_type_free(const MPIR_Datatype *type)
{
    forget(derived_index(type->handle));
}

void MPIDO_mpich_types_finalize(void)
{
    for (int64_t index = 0; index < derived_capacity; index++)
        forget(index);
    MPIDO_Pool_give(derived);
    derived = NULL;
    derived_capacity = 0;
}
