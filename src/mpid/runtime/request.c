#include "runtime/request.h"

#include "coll/selection/verbose.h"
#include "runtime/async.h"
#include "runtime/repeat.h"
#include "util/pool.h"

int64_t MPIDO_live_requests;
MPIDO_Repeats MPIDO_repeats;

static MPIDO_Request *spare; /* quicker than the pool, for one call after another */

/* What a persistent request has in place of the communicator's. */
typedef struct {
    MPIDO_Scope scope;
    MPIDO_Queue queue;
} Own_scope;

MPIDO_Request *MPIDO_Request_create(MPIDO_Comm *comm, MPIDO_Collective collective, MPIDO_Form form)
{
    MPIDO_Request *request = spare ? spare : MPIDO_Pool_take(sizeof *request);
    if (!request)
        return NULL;
    spare = NULL;
    MPIDO_Request_make_live(request);
    /* Only what is read before it is next written: clearing the whole request would take a good
     * part of a short call's time. */
    MPIDO_Call *call = &request->call;
    call->collective = collective;
    call->form = form;
    call->traits = MPIDO_CALL_TRAITS;
    call->rank = comm->scope.team.rank;
    call->size = comm->scope.team.size;
    call->root = 0;
    call->inter = comm->scope.team.inter;
    call->team = &comm->scope.team;
    call->scope = &comm->scope;
    call->bytes = call->span = 0;
    call->unit = 1;
    call->send = call->recv = (MPIDO_Blocks){0};
    call->reduction = (MPIDO_Reduction){0};
    call->neighbors = NULL;
    request->comm = comm;
    request->status = MPIDO_OK;
    request->reason = NULL;
    request->active = request->awaits_approval = request->has_layouts = request->retains =
        request->in_background = false;
    request->reported_bytes = 0;
    request->block_tables[0] = request->block_tables[1] = (MPIDO_Block_table){0};
    request->tables = comm->tables;
    request->candidate = NULL;
    request->queue = &comm->queue;
    request->driver_state = NULL;
    request->on_complete = NULL;
    request->repeat.slot = -1;
    request->repeat.allowed = false;
    return request;
}

void MPIDO_Request_set_hints(MPIDO_Request *request, MPIDO_Hints hints)
{
    request->tables = MPIDO_Tables_hinted(request->call.scope->shape, hints);
    if (!request->tables)
        request->status = MPIDO_NO_MEMORY;
}

static void for_each_layout(const MPIDO_Request *request, void (*visit)(MPIDO_Layout *))
{
    visit(request->call.send.data.layout);
    visit(request->call.recv.data.layout);
    for (int side = 0; side < MPIDO_LENGTH(request->block_tables); side++)
        for (int i = 0; i < request->block_tables[side].length; i++)
            visit(request->block_tables[side].blocks[i].layout);
}

void MPIDO_Request_retain_arguments(MPIDO_Request *request)
{
    request->retains = true;
    if (request->has_layouts)
        for_each_layout(request, MPIDO_Layout_retain);
    if (MPIDO_Host_reduces(&request->call))
        MPIDO_host.retain(request->call.reduction.host_type, request->call.reduction.host_op);
}

static void release_arguments(const MPIDO_Request *request)
{
    if (request->has_layouts)
        for_each_layout(request, MPIDO_Layout_release);
    if (MPIDO_Host_reduces(&request->call))
        MPIDO_host.release(request->call.reduction.host_type, request->call.reduction.host_op);
}

MPIDO_Status MPIDO_Request_take_own_scope(MPIDO_Request *request)
{
    MPIDO_Call *call = &request->call;
    const MPIDO_Status status = MPIDO_Tags_hold(&request->comm->tags, call->scope, &request->tag);
    if (status != MPIDO_OK)
        return status;
    Own_scope *own = MPIDO_Pool_take(sizeof *own);
    if (!own) {
        MPIDO_Tags_release(&request->comm->tags, request->tag);
        return MPIDO_NO_MEMORY;
    }
    MPIDO_Team team = *call->team;
    team.channel = NULL;
    MPIDO_Scope_init(&own->scope, team, call->scope->shape);
    own->scope.neighbors = call->scope->neighbors;
    own->queue = (MPIDO_Queue){0};
    call->scope = &own->scope;
    call->team = &own->scope.team;
    request->queue = &own->queue;
    return MPIDO_OK;
}

static void give_own_scope(const MPIDO_Request *request)
{
    Own_scope *own = MPIDO_OWNER(request->queue, Own_scope, queue);
    MPIDO_Tags_release(&request->comm->tags, request->tag);
    MPIDO_Scope_close(&own->scope);
    MPIDO_Pool_give(own);
}

void MPIDO_Request_announce_choice(MPIDO_Request *request)
{
    if (request->call.rank == 0)
        MPIDO_Verbose_choice(request->candidate, &request->call);
}

void MPIDO_Request_complete(MPIDO_Request *request)
{
    MPIDO_ASSERT(request->active);
    void (*on_complete)(MPIDO_Request *) = request->on_complete;
    MPIDO_Observers_tell(MPIDO_COMPLETED, request);
    request->on_complete = NULL;
    request->active = request->awaits_approval = false;
    if (request->in_background) {
        request->in_background = false;
        MPIDO_Async_remove(&request->call);
    }
    if (on_complete)
        on_complete(request);
}

void MPIDO_Request_wait(MPIDO_Request *request)
{
    for (unsigned idle_turns = 0; request->active;)
        MPIDO_Progress_turn(&idle_turns);
}

static void destroy_driver_state(const MPIDO_Request *request)
{
    const MPIDO_Driver *driver = MPIDO_Driver_of(request->candidate->protocol);
    if (driver->destroy)
        driver->destroy(request->driver_state);
}

static void release_holdings(MPIDO_Request *request)
{
    if (request->driver_state)
        destroy_driver_state(request);
    if (request->queue != &request->comm->queue)
        give_own_scope(request);
    if (request->block_tables[0].blocks) {
        MPIDO_Pool_give(request->block_tables[0].blocks);
        MPIDO_Pool_give(request->block_tables[1].blocks);
    }
}

static void discard(MPIDO_Request *request)
{
    if (spare)
        MPIDO_Pool_give(request);
    else
        spare = request;
}

/* A protocol in shared memory keeps its state within the request, and stock has none. A schedule
 * holds memory, and its driver has a way of its own to use it again. */
static bool is_worth_remembering(const MPIDO_Request *request)
{
    return request->repeat.allowed && request->repeat.slot >= 0 && request->status == MPIDO_OK &&
           (request->call.protocol->step || request->call.protocol == &MPIDO_mpir);
}

void MPIDO_Request_destroy(MPIDO_Request *request)
{
    MPIDO_ASSERT(!request->active);
    MPIDO_Observers_tell(MPIDO_DESTROYED, request);
    if (request->retains)
        release_arguments(request);
    request->retains = false;
    MPIDO_live_requests--;
    if (!is_worth_remembering(request)) {
        release_holdings(request);
        discard(request);
        return;
    }
    MPIDO_Request **slot = &MPIDO_repeats.requests[request->repeat.slot];
    if (*slot)
        discard(*slot);
    *slot = request;
}

void MPIDO_Requests_finalize(void)
{
    for (int slot = 0; slot < MPIDO_LENGTH(MPIDO_repeats.requests); slot++) {
        MPIDO_Pool_give(MPIDO_repeats.requests[slot]);
        MPIDO_repeats.requests[slot] = NULL;
    }
    MPIDO_Pool_give(spare);
    spare = NULL;
    MPIDO_live_requests = 0;
}
