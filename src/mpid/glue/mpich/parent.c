/* Making a communicator through its parent's channel; see runtime/parent.h. */
#include "glue/mpich/mpich.h"

#include "runtime/parent.h"

/* The parent on which this thread has agreed on a context id since its constructor began. A
 * constructor that fails before that point has not met the other ranks, and may be tried again. */
static _Thread_local const MPIR_Comm *agreed_on;

static bool has_channel(const MPIR_Comm *parent)
{
    return MPIDO_mpich.running && MPIDO_Parent_has_channel(parent->mpido);
}

/* ANDs the ranks' masks of free context ids, in place. False leaves that to MPICH. */
bool MPIDO_mpich_intersect(MPIR_Comm *parent, uint32_t masks[], int count, int *result)
{
    if (!has_channel(parent))
        return false;
    agreed_on = parent;
    const MPIDO_Status status =
        MPIDO_Parent_allreduce(parent->mpido, masks, count, MPI_UINT32_T, MPI_BAND);
    *result = status == MPIDO_OK ? MPI_SUCCESS : MPIDO_mpich_error(status, NULL);
    return true;
}

void MPIDO_mpich_forget_agreement(void)
{
    agreed_on = NULL;
}

void MPIDO_mpich_pass_on_channel(MPIR_Comm *parent, int result, MPIR_Comm *const *child)
{
    if (has_channel(parent) && (result == MPI_SUCCESS || agreed_on == parent))
        MPIDO_Parent_pass_on_channel(
            parent->mpido, result == MPI_SUCCESS ? MPIDO_mpich_layer_of(*child) : NULL, 0, NULL);
}
