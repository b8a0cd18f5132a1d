/* Tells observe/record of the calls that do not pass the gate: constructors, starts, waits, tests
 * and aborts. The linker puts each __wrap_ function in place of MPICH's own, which becomes __real_.
 * Makefile.mk lists them. Constructors also pass their parent's channel on. All but the abort run
 * under the global lock. */
#include "glue/mpich/mpich.h"

#include "observe/early_end.h"
#include "observe/record/comms.h"
#include "observe/record/requests.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters and arguments come in their own */

#define WRAP(name)                                                        \
    __typeof__(name) __real_##name;                                       \
    __attribute__((visibility("hidden"))) __typeof__(name) __wrap_##name; \
    int __wrap_##name

/* ---- Constructors ---- */

#define CONSTRUCTOR(Name, UPPER, parameters, ...)                                                \
    WRAP(MPIR_##Name##_impl) parameters                                                          \
    {                                                                                            \
        MPIDO_Comm *layer = MPIDO_watch.on ? MPIDO_mpich_layer_of(comm) : NULL;                  \
        MPIDO_Slot *slot =                                                                       \
            layer ? MPIDO_Watch_enter(layer, MPIDO_##UPPER, MPIDO_BLOCKING, MPIDO_THIS_FRAME)    \
                  : NULL;                                                                        \
        MPIDO_mpich_forget_agreement();                                                          \
        const int result = __real_MPIR_##Name##_impl(comm, __VA_ARGS__);                         \
        if (MPIDO_Passes_on_channel(MPIDO_##UPPER))                                              \
            MPIDO_mpich_pass_on_channel(comm, result, made);                                     \
        MPIDO_mpich_forget_agreement();                                                          \
        if (slot)                                                                                \
            MPIDO_Watch_constructed(slot,                                                        \
                                    result == MPI_SUCCESS ? MPIDO_mpich_layer_of(*made) : NULL); \
        return result;                                                                           \
    }

CONSTRUCTOR(Comm_dup, COMM_DUP, (MPIR_Comm * comm, MPIR_Comm **made), made)
CONSTRUCTOR(Comm_dup_with_info, COMM_DUP_WITH_INFO,
            (MPIR_Comm * comm, MPIR_Info *info, MPIR_Comm **made), info, made)
CONSTRUCTOR(Comm_split, COMM_SPLIT, (MPIR_Comm * comm, int color, int key, MPIR_Comm **made), color,
            key, made)
CONSTRUCTOR(Comm_split_type, COMM_SPLIT_TYPE,
            (MPIR_Comm * comm, int kind, int key, MPIR_Info *info, MPIR_Comm **made), kind, key,
            info, made)
CONSTRUCTOR(Comm_create, COMM_CREATE, (MPIR_Comm * comm, MPIR_Group *group, MPIR_Comm **made),
            group, made)
CONSTRUCTOR(Intercomm_create, INTERCOMM_CREATE,
            (MPIR_Comm * comm, int leader, MPIR_Comm *peer, int remote, int tag, MPIR_Comm **made),
            leader, peer, remote, tag, made)
CONSTRUCTOR(Intercomm_merge, INTERCOMM_MERGE, (MPIR_Comm * comm, int high, MPIR_Comm **made), high,
            made)
CONSTRUCTOR(Cart_create, CART_CREATE,
            (MPIR_Comm * comm, int count, const int sizes[], const int periods[], int reorder,
             MPIR_Comm **made),
            count, sizes, periods, reorder, made)
CONSTRUCTOR(Cart_sub, CART_SUB, (MPIR_Comm * comm, const int kept[], MPIR_Comm **made), kept, made)
CONSTRUCTOR(Graph_create, GRAPH_CREATE,
            (MPIR_Comm * comm, int count, const int ends[], const int edges[], int reorder,
             MPIR_Comm **made),
            count, ends, edges, reorder, made)
CONSTRUCTOR(Dist_graph_create, DIST_GRAPH_CREATE,
            (MPIR_Comm * comm, int count, const int sources[], const int degrees[],
             const int destinations[], const int weights[], MPIR_Info *info, int reorder,
             MPIR_Comm **made),
            count, sources, degrees, destinations, weights, info, reorder, made)
CONSTRUCTOR(Dist_graph_create_adjacent, DIST_GRAPH_CREATE_ADJACENT,
            (MPIR_Comm * comm, int in, const int sources[], const int in_weights[], int out,
             const int destinations[], const int out_weights[], MPIR_Info *info, int reorder,
             MPIR_Comm **made),
            in, sources, in_weights, out, destinations, out_weights, info, reorder, made)

#define FROM_GROUP(Name, parameters, ...)                                \
    WRAP(MPIR_##Name##_impl) parameters                                  \
    {                                                                    \
        const int result = __real_MPIR_##Name##_impl(__VA_ARGS__, made); \
        if (MPIDO_watch.on && result == MPI_SUCCESS)                     \
            MPIDO_Watch_made_from_group(MPIDO_mpich_layer_of(*made));    \
        return result;                                                   \
    }

FROM_GROUP(Comm_create_group, (MPIR_Comm * comm, MPIR_Group *group, int tag, MPIR_Comm **made),
           comm, group, tag)
FROM_GROUP(Comm_create_from_group,
           (MPIR_Group * group, const char *tag, MPIR_Info *info, MPIR_Errhandler *handler,
            MPIR_Comm **made),
           group, tag, info, handler)

#define IDUP(Name, parameters, ...)                                               \
    WRAP(MPIR_##Name##_impl) parameters                                           \
    {                                                                             \
        const int result = __real_MPIR_##Name##_impl(__VA_ARGS__, made, request); \
        if (MPIDO_watch.on && result == MPI_SUCCESS)                              \
            MPIDO_Watch_idup(MPIDO_mpich_layer_of(comm), (*made)->handle);        \
        return result;                                                            \
    }

IDUP(Comm_idup, (MPIR_Comm * comm, MPIR_Comm **made, MPIR_Request **request), comm)
IDUP(Comm_idup_with_info,
     (MPIR_Comm * comm, MPIR_Info *info, MPIR_Comm **made, MPIR_Request **request), comm, info)

void MPIDO_mpich_renamed(const MPIR_Comm *comm)
{
    if (MPIDO_watch.on && comm->mpido)
        MPIDO_Watch_renamed(comm->mpido);
}

/* ---- Requests ---- */

/* `completed` and `indices` are as for MPIDO_Watch_polled, and read only after a success. */
#define POLL(name, parameters, arguments, begin, count, requests, completed, indices)           \
    WRAP(name) parameters                                                                       \
    {                                                                                           \
        if (!MPIDO_Any_followed())                                                              \
            return __real_##name arguments;                                                     \
        const MPIDO_Poll_span span = MPIDO_Watch_##begin(count, requests, sizeof(MPI_Request)); \
        const int result = __real_##name arguments;                                             \
        if (span.first)                                                                         \
            MPIDO_Watch_polled(&span, result == MPI_SUCCESS ? (completed) : MPIDO_POLL_FAILED,  \
                               indices);                                                        \
        return result;                                                                          \
    }

POLL(MPIR_Persist_coll_start, (MPIR_Request * request), (request), start, 1, &request->handle, 0,
     NULL)
POLL(MPIR_Wait, (MPI_Request * request, MPI_Status *status), (request, status), poll, 1, request,
     MPIDO_ALL_COMPLETED, NULL)
POLL(MPIR_Test, (MPI_Request * request, int *flag, MPI_Status *status), (request, flag, status),
     poll, 1, request, MPIDO_All_completed_if(*flag), NULL)
POLL(MPIR_Request_get_status_impl, (MPIR_Request * request, int *flag, MPI_Status *status),
     (request, flag, status), poll, 1, &request->handle, MPIDO_All_completed_if(*flag), NULL)
POLL(MPIR_Waitall, (int count, MPI_Request requests[], MPI_Status statuses[]),
     (count, requests, statuses), poll, count, requests, MPIDO_ALL_COMPLETED, NULL)
POLL(MPIR_Testall, (int count, MPI_Request requests[], int *flag, MPI_Status statuses[]),
     (count, requests, flag, statuses), poll, count, requests, MPIDO_All_completed_if(*flag), NULL)
POLL(MPIR_Waitany,
     (int count, MPI_Request requests[], MPIR_Request *objects[], int *index, MPI_Status *status),
     (count, requests, objects, index, status), poll, count, requests, 1, index)
POLL(MPIR_Testany,
     (int count, MPI_Request requests[], MPIR_Request *objects[], int *index, int *flag,
      MPI_Status *status),
     (count, requests, objects, index, flag, status), poll, count, requests, *flag != 0, index)
POLL(MPIR_Waitsome,
     (int count, MPI_Request requests[], MPIR_Request *objects[], int *found, int indices[],
      MPI_Status statuses[]),
     (count, requests, objects, found, indices, statuses), poll, count, requests, *found, indices)
POLL(MPIR_Testsome,
     (int count, MPI_Request requests[], MPIR_Request *objects[], int *found, int indices[],
      MPI_Status statuses[]),
     (count, requests, objects, found, indices, statuses), poll, count, requests, *found, indices)

bool MPIDO_mpich_is_complete(MPIDO_Handle handle)
{
    MPIR_Request *request;
    MPIR_Request_get_ptr((MPI_Request)handle, request);
    if (request && request->kind == MPIR_REQUEST_KIND__PREQUEST_COLL)
        request = request->u.persist_coll.real_request;
    return !request || MPIR_Request_is_complete(request);
}

WRAP(MPIR_Request_free_impl)(MPIR_Request *request)
{
    if (MPIDO_Any_followed())
        MPIDO_Watch_freed(request->handle);
    return __real_MPIR_Request_free_impl(request);
}

/* ---- MPI_Abort, and a fatal error ---- */

WRAP(MPID_Abort)(MPIR_Comm *comm, int error, int exit_code, const char *message)
{
    MPIDO_Early_end(MPIDO_ENDS_BY_ABORT);
    return __real_MPID_Abort(comm, error, exit_code, message);
}

/* NOLINTEND(bugprone-macro-parentheses) */
