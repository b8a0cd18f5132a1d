/* MPICH's datatypes in the layer's terms. A derived type is described when first used. */
#include "glue/mpich/mpich.h"

#include "glue/elements.h"
#include "runtime/repeat.h"
#include "util/pool.h"

/* By the index in the handle. */
static struct {
    MPIDO_Type builtin[256];
    MPIDO_Type **derived;
    int64_t capacity; /* of `derived` */
} types;

static int builtin_index(MPI_Datatype handle)
{
    return handle & 0xff;
}

static int64_t derived_index(MPI_Datatype handle)
{
    const int64_t index = HANDLE_INDEX(handle);
    return HANDLE_GET_KIND(handle) == HANDLE_KIND_DIRECT ? index : MPIR_DATATYPE_PREALLOC + index;
}

static bool make_room(int64_t index)
{
    if (index < types.capacity)
        return true;
    const int64_t capacity = 2 * index + 1;
    MPIDO_Type **larger = MPIDO_Pool_take(capacity * (int64_t)sizeof(MPIDO_Type *));
    if (!larger)
        return false;
    for (int64_t i = 0; i < capacity; i++)
        larger[i] = i < types.capacity ? types.derived[i] : NULL;
    MPIDO_Pool_give(types.derived);
    types.derived = larger;
    types.capacity = capacity;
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
                              layout,        MPIDO_Element_of(handle, type->size)};
    return described;
}

const MPIDO_Type *MPIDO_mpich_type(MPIDO_Handle type)
{
    static const MPIDO_Type none = {.element = MPIDO_ELEMENT_OTHER};
    const MPI_Datatype handle = (MPI_Datatype)type;
    if (HANDLE_IS_BUILTIN(handle)) {
        MPIDO_Type *described = &types.builtin[builtin_index(handle)];
        if (described->size == 0) {
            const int64_t size = MPIR_Datatype_get_basic_size(handle);
            *described = (MPIDO_Type){size, size, 0, size, NULL, MPIDO_Element_of(handle, size)};
        }
        return described;
    }
    if (HANDLE_GET_KIND(handle) == HANDLE_KIND_INVALID) /* MPI_DATATYPE_NULL, for no elements */
        return &none;
    const int64_t index = derived_index(handle);
    if (!make_room(index))
        return NULL;
    if (!types.derived[index])
        types.derived[index] = describe_derived(handle);
    return types.derived[index];
}

static void forget(int64_t index)
{
    if (index >= types.capacity || !types.derived[index])
        return;
    MPIDO_Repeats_forget();
    MPIDO_Layout_release(types.derived[index]->layout);
    MPIDO_Pool_give(types.derived[index]);
    types.derived[index] = NULL;
}

void MPIDO_mpich_type_free(const MPIR_Datatype *type)
{
    forget(derived_index(type->handle));
}

void MPIDO_mpich_types_finalize(void)
{
    for (int64_t index = 0; index < types.capacity; index++)
        forget(index);
    MPIDO_Pool_give(types.derived);
    types.derived = NULL;
    types.capacity = 0;
}
