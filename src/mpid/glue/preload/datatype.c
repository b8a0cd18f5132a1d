/* The library's datatypes in the layer's terms, each described when first used. Whether a type or
 * an op is valid is the library's to say, so it is asked with a call on one rank. */
#include "glue/preload/preload.h"

#include <stdlib.h>

#include "glue/elements.h"
#include "runtime/repeat.h"

typedef struct {
    MPIDO_Record record;
    MPIDO_Type type;
    uint32_t valid_ops; /* by MPIDO_Op, as far as known */
} Known;

static int keyval;

static void destroy(MPIDO_Record *record)
{
    MPIDO_Repeats_forget();
    MPIDO_Layout_release(((Known *)record)->type.layout);
    free(record);
}

static int type_freed(MPI_Datatype handle, int key, void *record, void *unused)
{
    (void)handle, (void)key, (void)unused;
    MPIDO_Record_mark_dead(record);
    return MPI_SUCCESS;
}

void MPIDO_preload_types_init(void)
{
    MPIDO_pmpi.Type_create_keyval(MPI_TYPE_NULL_COPY_FN, type_freed, &keyval, NULL);
}

void MPIDO_preload_types_finalize(void)
{
    MPIDO_pmpi.Type_free_keyval(&keyval);
}

/* One element, since some libraries look at nothing in an empty call. On one rank none moves. */
static bool is_valid(MPI_Datatype handle)
{
    char untouched;
    return handle != MPI_DATATYPE_NULL &&
           MPIDO_pmpi.Bcast(&untouched, 1, handle, 0, MPIDO_preload.self) == MPI_SUCCESS;
}

static Known *describe(MPI_Datatype handle)
{
    Known *known = malloc(sizeof *known);
    MPIDO_Layout *layout = known ? MPIDO_preload_layout(handle) : NULL;
    if (!layout || (MPIDO_preload_is_derived(handle) &&
                    MPIDO_pmpi.Type_set_attr(handle, keyval, known) != MPI_SUCCESS)) {
        MPIDO_Layout_release(layout);
        free(known);
        return NULL;
    }
    const int64_t size = MPIDO_Layout_size(layout);
    if (MPIDO_Layout_is_dense(layout)) {
        MPIDO_Layout_release(layout);
        layout = NULL;
    }
    MPI_Count lb, extent, true_lb, true_extent;
    MPIDO_pmpi.Type_get_extent_x(handle, &lb, &extent);
    MPIDO_pmpi.Type_get_true_extent_x(handle, &true_lb, &true_extent);
    *known = (Known){
        .record = {.kind = MPIDO_TYPE_RECORD, .handle = (MPIDO_Handle)handle, .destroy = destroy},
        .type = {size, extent, true_lb, true_extent, layout, MPIDO_Element_of(handle, size)},
    };
    MPIDO_Record_add(&known->record);
    return known;
}

static Known *find(MPI_Datatype handle)
{
    return (Known *)MPIDO_Record_find(MPIDO_TYPE_RECORD, (MPIDO_Handle)handle);
}

const MPIDO_Type *MPIDO_preload_type(MPIDO_Handle type)
{
    static const MPIDO_Type none = {.element = MPIDO_ELEMENT_OTHER};
    MPI_Datatype handle = (MPI_Datatype)type;
    const Known *known = find(handle);
    if (!known && !is_valid(handle)) /* which gets this far only for no elements */
        return &none;
    if (!known)
        known = describe(handle);
    return known ? &known->type : NULL;
}

bool MPIDO_preload_rejects_type(MPIDO_Handle type)
{
    return !find((MPI_Datatype)type) && !is_valid((MPI_Datatype)type);
}

bool MPIDO_preload_rejects_op(MPIDO_Handle type, MPIDO_Handle op)
{
    Known *known = find((MPI_Datatype)type);
    const MPIDO_Op kind = MPIDO_host.op(op);
    if (known && known->valid_ops >> kind & 1)
        return false;
    char untouched;
    if ((MPI_Op)op == MPI_OP_NULL ||
        MPIDO_pmpi.Allreduce(MPI_IN_PLACE, &untouched, 0, (MPI_Datatype)type, (MPI_Op)op,
                             MPIDO_preload.self) != MPI_SUCCESS)
        return true;
    if (known && kind != MPIDO_OP_USER)
        known->valid_ops |= UINT32_C(1) << kind;
    return false;
}
