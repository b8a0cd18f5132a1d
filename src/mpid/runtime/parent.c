#include "runtime/parent.h"

#include "coll/intranode/run.h"
#include "runtime/describe.h"
#include "topology/world.h"

/* The addresses lie on the stack, since a rank that lacked memory for them could not take part. */
enum { MAX_RANKS = 512, MAX_RANKS_FOR_FLAT = 16 };

enum { NO_CHILD = INT32_MIN };

typedef struct {
    MPIDO_Channel_address address;
    int32_t world_rank;
    int32_t context; /* or NO_CHILD */
} Member;

/* The argument check holds calls back before they join the queue, so one that it does not see could
 * overtake them on some ranks. */
bool MPIDO_Parent_has_channel(const MPIDO_Comm *parent)
{
    return parent && parent->channel_is_known && !parent->scope.team.inter &&
           parent->scope.team.size <= MAX_RANKS && !MPIDO_observers.approver;
}

/* Runs a described call in its turn, and destroys it. */
static MPIDO_Status run(MPIDO_Request *request, const MPIDO_Protocol *protocol)
{
    MPIDO_Candidate candidate = {.protocol = protocol, .tuning = protocol->defaults};
    request->candidate = &candidate;
    MPIDO_Request_draw_tags(request);
    request->identity = request->call.scope->identity;
    MPIDO_Queue_run(request);
    const MPIDO_Status status = request->status;
    MPIDO_Request_destroy(request);
    return status;
}

MPIDO_Status MPIDO_Parent_allreduce(MPIDO_Comm *parent, void *vector, int64_t count,
                                    MPIDO_Handle type, MPIDO_Handle op)
{
    MPIDO_Request *request = MPIDO_Request_create(parent, MPIDO_ALLREDUCE, MPIDO_BLOCKING);
    if (!request)
        return MPIDO_NO_MEMORY;
    MPIDO_Describe_vectors(request, vector, vector, count, type, op);
    MPIDO_ASSERT(request->call.span <= MPIDO_shm_tree.max_bytes);
    return run(request,
               request->call.size <= MAX_RANKS_FOR_FLAT ? &MPIDO_shm_flat : &MPIDO_shm_tree);
}

static MPIDO_Status gather_members(MPIDO_Comm *parent, const Member *own, Member members[])
{
    MPIDO_Request *request = MPIDO_Request_create(parent, MPIDO_ALLGATHER, MPIDO_BLOCKING);
    if (!request)
        return MPIDO_NO_MEMORY;
    request->call.send = MPIDO_Blocks_of(MPIDO_Data_at(own, sizeof *own), 0, 0);
    request->call.recv = MPIDO_Blocks_of(MPIDO_Data_at(members, sizeof *own), sizeof *own, 0);
    MPIDO_Describe_size(request, sizeof *own);
    return run(request, &MPIDO_shm_staged);
}

/* Lists the child's members as MPIDO_Channel_connect wants their addresses. Each search goes on
 * from the last find, since a child mostly keeps its parent's order. Returns whether all of them
 * have made the child. */
static bool pick_members(const MPIDO_Team *child, const Member members[], int count,
                         MPIDO_Channel_address addresses[], int contexts[])
{
    bool all = true;
    for (int nth = 0, at = 0; nth < child->size; nth++) {
        const int rank = (child->rank + nth) % child->size;
        const int world_rank = MPIDO_host.world_rank(child->host, rank);
        for (int tries = 0; tries < count && members[at].world_rank != world_rank; tries++)
            at = (at + 1) % count;
        MPIDO_ASSERT(members[at].world_rank == world_rank);
        addresses[nth] = members[at].address;
        all &= members[at].context != NO_CHILD;
        if (contexts)
            contexts[rank] = members[at].context;
    }
    return all;
}

/* The child may never be used, so it must not take the last channels from those that are. */
static bool wants_channel(const MPIDO_Comm *child)
{
    return child && child->scope.team.size > 1 &&
           !child->scope.resources[MPIDO_RESOURCE_CHANNEL].requested &&
           MPIDO_portion.open_channels < MPIDO_arena.max_channels / 4;
}

bool MPIDO_Parent_pass_on_channel(MPIDO_Comm *parent, MPIDO_Comm *child, int context,
                                  int contexts[])
{
    Member own = {{.offset = -1}, MPIDO_world.rank, child ? context : NO_CHILD}, members[MAX_RANKS];
    MPIDO_Channel_address addresses[MAX_RANKS];
    MPIDO_Channel *channel = NULL;
    if (wants_channel(child))
        channel =
            MPIDO_Channel_create(child->scope.team.rank, child->scope.team.size, &own.address);
    const bool complete =
        gather_members(parent, &own, members) == MPIDO_OK && child &&
        pick_members(&child->scope.team, members, parent->scope.team.size, addresses, contexts);
    if (!channel)
        return complete;
    /* If a peer's area cannot be mapped, the channel opens all the same, and its calls fail. */
    if (complete)
        MPIDO_Channel_connect(channel, addresses);
    child->channel_is_known = MPIDO_Scope_adopt(&child->scope, &MPIDO_channel_resource, channel);
    return complete;
}
