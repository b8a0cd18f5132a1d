/* The constructors of communicators. The library runs them. The glue reads their info keys
 * (info.c), tells observe/record of the call, and passes the parent's channel on. */
#include "glue/preload/comm.h"

#include "glue/preload/attendance.h"
#include "observe/record/comms.h"
#include "runtime/parent.h"

/* MPI 4's, which the header may not have. */
#if MPI_VERSION < 4 && !(defined OPEN_MPI && OMPI_MAJOR_VERSION >= 5)
int MPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *made, MPI_Request *request);
int MPI_Comm_create_from_group(MPI_Group group, const char *tag, MPI_Info info,
                               MPI_Errhandler handler, MPI_Comm *made);
int MPI_Intercomm_create_from_groups(MPI_Group local, int local_leader, MPI_Group remote,
                                     int remote_leader, const char *tag, MPI_Info info,
                                     MPI_Errhandler handler, MPI_Comm *made);
#endif

/* Under the lock. NULL if the layer does not serve it. */
static MPIDO_Comm *layer_of(MPI_Comm handle)
{
    MPIDO_Records_update();
    MPIDO_Host_comm *comm = MPIDO_preload_known_comm(handle);
    if (!comm)
        MPIDO_preload_adopt_comm(handle, &comm);
    return comm ? comm->layer : NULL;
}

static MPIDO_Slot *enter(MPI_Comm comm, int operation, const void *frame)
{
    if (!MPIDO_preload_running || !MPIDO_watch.on)
        return NULL;
    MPIDO_preload_lock();
    MPIDO_Comm *layer = layer_of(comm);
    MPIDO_Slot *slot = layer ? MPIDO_Watch_enter(layer, operation, MPIDO_BLOCKING, frame) : NULL;
    MPIDO_preload_unlock();
    return slot;
}

static int leave(MPIDO_Slot *slot, int result, const MPI_Comm *made)
{
    if (slot) {
        MPIDO_preload_lock();
        MPIDO_Watch_constructed(slot, result == MPI_SUCCESS ? layer_of(*made) : NULL);
        MPIDO_preload_unlock();
    }
    return result;
}

/* This spares the child's first call the exchanges of contexts and of addresses. It follows only a
 * success. A bad argument or an attribute's callback fails before the library meets the other
 * ranks, which then wait for this one to try again. */
static void pass_on_channel(MPI_Comm handle, MPI_Comm made)
{
    if (!MPIDO_preload_running)
        return;
    MPIDO_preload_lock();
    MPIDO_Records_update();
    const MPIDO_Host_comm *parent = MPIDO_preload_known_comm(handle);
    if (parent && MPIDO_Parent_has_channel(parent->layer)) {
        MPIDO_Comm *layer = layer_of(made);
        MPIDO_Host_comm *child = layer ? layer->scope.team.host : NULL;
        if (!child || child->connection != MPIDO_UNCONNECTED) {
            MPIDO_Parent_pass_on_channel(parent->layer, NULL, 0, NULL);
        } else if (MPIDO_Parent_pass_on_channel(parent->layer, layer, child->context,
                                                child->contexts.table)) {
            MPIDO_Sequence_compress(&child->contexts);
            child->connection = MPIDO_CONNECTED;
        }
    }
    MPIDO_Attendance_leave();
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the parameters come in their own */
#define CONSTRUCTOR(Name, UPPER, info, parameters, ...)                              \
    MPIDO_EXPORTED int MPI_##Name parameters                                         \
    {                                                                                \
        MPIDO_Slot *slot = enter(comm, MPIDO_##UPPER, MPIDO_THIS_FRAME);             \
        const int result = MPIDO_NEXT(MPI_##Name)(comm, __VA_ARGS__);                \
        if (result == MPI_SUCCESS && MPIDO_Passes_on_channel(MPIDO_##UPPER))         \
            pass_on_channel(comm, *made);                                            \
        return MPIDO_preload_note_info(leave(slot, result, made), info, made, made); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

CONSTRUCTOR(Comm_dup, COMM_DUP, MPI_INFO_NULL, (MPI_Comm comm, MPI_Comm *made), made)
CONSTRUCTOR(Comm_dup_with_info, COMM_DUP_WITH_INFO, info,
            (MPI_Comm comm, MPI_Info info, MPI_Comm *made), info, made)
CONSTRUCTOR(Comm_split, COMM_SPLIT, MPI_INFO_NULL,
            (MPI_Comm comm, int color, int key, MPI_Comm *made), color, key, made)
CONSTRUCTOR(Comm_split_type, COMM_SPLIT_TYPE, info,
            (MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *made), kind, key, info,
            made)
CONSTRUCTOR(Comm_create, COMM_CREATE, MPI_INFO_NULL,
            (MPI_Comm comm, MPI_Group group, MPI_Comm *made), group, made)
CONSTRUCTOR(Intercomm_create, INTERCOMM_CREATE, MPI_INFO_NULL,
            (MPI_Comm comm, int leader, MPI_Comm peer, int remote, int tag, MPI_Comm *made), leader,
            peer, remote, tag, made)
CONSTRUCTOR(Intercomm_merge, INTERCOMM_MERGE, MPI_INFO_NULL,
            (MPI_Comm comm, int high, MPI_Comm *made), high, made)
CONSTRUCTOR(Cart_create, CART_CREATE, MPI_INFO_NULL,
            (MPI_Comm comm, int count, const int sizes[], const int periods[], int reorder,
             MPI_Comm *made),
            count, sizes, periods, reorder, made)
CONSTRUCTOR(Cart_sub, CART_SUB, MPI_INFO_NULL, (MPI_Comm comm, const int kept[], MPI_Comm *made),
            kept, made)
CONSTRUCTOR(Graph_create, GRAPH_CREATE, MPI_INFO_NULL,
            (MPI_Comm comm, int count, const int ends[], const int edges[], int reorder,
             MPI_Comm *made),
            count, ends, edges, reorder, made)
CONSTRUCTOR(Dist_graph_create, DIST_GRAPH_CREATE, info,
            (MPI_Comm comm, int count, const int sources[], const int degrees[],
             const int destinations[], const int weights[], MPI_Info info, int reorder,
             MPI_Comm *made),
            count, sources, degrees, destinations, weights, info, reorder, made)
CONSTRUCTOR(Dist_graph_create_adjacent, DIST_GRAPH_CREATE_ADJACENT, info,
            (MPI_Comm comm, int in, const int sources[], const int in_weights[], int out,
             const int destinations[], const int out_weights[], MPI_Info info, int reorder,
             MPI_Comm *made),
            in, sources, in_weights, out, destinations, out_weights, info, reorder, made)

/* ---- These are not timed, but the ranks must come to know their results by one identity ---- */

static int note_idup(int result, MPI_Comm comm, const MPI_Comm *made)
{
    if (result == MPI_SUCCESS && MPIDO_preload_running && MPIDO_watch.on) {
        MPIDO_preload_lock();
        MPIDO_Watch_idup(layer_of(comm), (MPIDO_Handle)*made);
        MPIDO_preload_unlock();
    }
    return result;
}

static int note_from_group(int result, const MPI_Comm *made)
{
    if (result == MPI_SUCCESS && MPIDO_preload_running && MPIDO_watch.on) {
        MPIDO_preload_lock();
        MPIDO_Watch_made_from_group(layer_of(*made));
        MPIDO_preload_unlock();
    }
    return result;
}

MPIDO_EXPORTED int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *made, MPI_Request *request)
{
    return note_idup(MPIDO_NEXT(MPI_Comm_idup)(comm, made, request), comm, made);
}

MPIDO_EXPORTED int MPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *made,
                                           MPI_Request *request)
{
    const int result = MPIDO_NEXT(MPI_Comm_idup_with_info)(comm, info, made, request);
    return MPIDO_preload_note_info(note_idup(result, comm, made), info, made, &comm);
}

MPIDO_EXPORTED int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made)
{
    return note_from_group(MPIDO_NEXT(MPI_Comm_create_group)(comm, group, tag, made), made);
}

MPIDO_EXPORTED int MPI_Comm_create_from_group(MPI_Group group, const char *tag, MPI_Info info,
                                              MPI_Errhandler handler, MPI_Comm *made)
{
    const int result = MPIDO_NEXT(MPI_Comm_create_from_group)(group, tag, info, handler, made);
    return MPIDO_preload_note_info(note_from_group(result, made), info, made, made);
}

MPIDO_EXPORTED int MPI_Intercomm_create_from_groups(MPI_Group local, int local_leader,
                                                    MPI_Group remote, int remote_leader,
                                                    const char *tag, MPI_Info info,
                                                    MPI_Errhandler handler, MPI_Comm *made)
{
    const int result = MPIDO_NEXT(MPI_Intercomm_create_from_groups)(
        local, local_leader, remote, remote_leader, tag, info, handler, made);
    return MPIDO_preload_note_info(note_from_group(result, made), info, made, made);
}
