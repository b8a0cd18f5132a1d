#include "runtime/comm.h"

#include <stdlib.h>

#include "coll/intranode/run.h"
#include "runtime/job.h"
#include "runtime/repeat.h"
#include "util/pool.h"

/* Processes of different jobs share no memory, and do not know each other's nodes. So each rank is
 * taken to have a node to itself. */
static MPIDO_Shape shape_without_nodes(int ranks)
{
    return (MPIDO_Shape){
        .ranks = ranks, .nodes = ranks, .ranks_per_node = 1, .several_worlds = true};
}

/* Whether, at some level, all ranks are bound, to more than one object but not each to its own. It
 * needs no memory, which one rank might lack. */
static bool has_several_domains(MPIDO_Host_comm *host, MPIDO_Ranks ranks)
{
    const int size = ranks.size;
    for (int level = 0; MPIDO_world.placed && level < MPIDO_LEVEL_NODE; level++) {
        uint64_t seen[MPIDO_MAX_CPUS / 64] = {0};
        int rank = 0, objects = 0;
        for (; rank < size; rank++) {
            const int object =
                MPIDO_World_place_of(MPIDO_host.world_rank(host, ranks.first + rank)).within[level];
            if (object == MPIDO_UNBOUND || object >= MPIDO_MAX_CPUS)
                break;
            objects += !(seen[object / 64] >> object % 64 & 1);
            seen[object / 64] |= UINT64_C(1) << object % 64;
        }
        if (rank == size && objects > 1 && objects < size)
            return true;
    }
    return false;
}

static MPIDO_Shape shape_of(MPIDO_Host_comm *host, MPIDO_Ranks ranks)
{
    const int size = ranks.size;
    int *on_node = MPIDO_job.ranks_on_node;
    MPIDO_Shape shape = {.ranks = size, .traits = MPIDO_job.traits};
    int rank = 0;
    for (int world_rank;
         rank < size && (world_rank = MPIDO_host.world_rank(host, ranks.first + rank)) >= 0;
         rank++) {
        const int node = MPIDO_world.node_of[world_rank], there = ++on_node[node];
        shape.traits |= there == 1 ? MPIDO_World_traits_of(node) : 0;
        shape.nodes += there == 1;
        shape.ranks_per_node = (int)MPIDO_Max(shape.ranks_per_node, there);
    }
    const bool one_world = rank == size;
    while (rank-- > 0)
        on_node[MPIDO_world.node_of[MPIDO_host.world_rank(host, ranks.first + rank)]] = 0;
    if (!one_world)
        return shape_without_nodes(size);
    if (shape.nodes > 1)
        shape.traits &= ~(uint32_t)MPIDO_CANNOT_SHARE;
    else
        shape.traits |=
            MPIDO_ONE_NODE | (has_several_domains(host, ranks) ? MPIDO_SEVERAL_DOMAINS : 0);
    return shape;
}

/* Nothing on an intercommunicator is offloaded. */
static MPIDO_Tables *tables_for(MPIDO_Host_comm *host, MPIDO_Ranks ranks, bool inter, bool offloads)
{
    MPIDO_Shape shape = shape_of(host, ranks);
    shape.inter = inter;
    if (!offloads)
        shape.traits &= ~(uint32_t)MPIDO_OFFLOAD;
    return MPIDO_Tables_for(&shape);
}

MPIDO_Comm *MPIDO_Comm_create(MPIDO_Host_comm *host, int rank, int size, int second_group)
{
    const bool is_inter = second_group > 0;
    MPIDO_Intercomm inter = {0};
    if (is_inter) {
        const MPIDO_Ranks groups[] = {{0, second_group}, {second_group, size - second_group}};
        inter.local = groups[rank >= second_group];
        inter.remote = groups[rank < second_group];
        if (!(inter.local_tables = tables_for(host, inter.local, false, false)))
            return NULL;
    }
    MPIDO_Tables *tables = tables_for(host, (MPIDO_Ranks){0, size}, is_inter, !is_inter);
    MPIDO_Comm *comm = tables ? MPIDO_Pool_take(sizeof *comm) : NULL;
    if (!comm)
        return NULL;
    *comm = (MPIDO_Comm){.tables = tables, .inter = inter};
    const MPIDO_Team team = {
        .host = host, .rank = rank, .size = size, .inter = is_inter ? &comm->inter : NULL};
    MPIDO_Scope_init(&comm->scope, team, &tables->shape);
    comm->scope.neighbors = &comm->neighbors;
    return comm;
}

void MPIDO_Comm_destroy(MPIDO_Comm *comm)
{
    MPIDO_Repeats_forget();
    MPIDO_Observers_comm_destroyed(comm);
    MPIDO_Scope_close(&comm->scope);
    free(comm->neighbors.sources);
    free(comm->neighbors.destinations);
    MPIDO_Pool_give(comm->neighborhood);
    MPIDO_Pool_give(comm);
}

MPIDO_Status MPIDO_Comm_set_hints(MPIDO_Comm *comm, MPIDO_Hints hints)
{
    if (comm->tables->hints == hints)
        return MPIDO_OK;
    MPIDO_Tables *tables = MPIDO_Tables_hinted(comm->scope.shape, hints);
    if (!tables)
        return MPIDO_NO_MEMORY;
    comm->tables = tables;
    MPIDO_Repeats_forget();
    return MPIDO_OK;
}

static void keep_status(MPIDO_Completion *ended, MPIDO_Status status)
{
    ended->status = status;
}

MPIDO_Status MPIDO_Comm_acquire_channel(MPIDO_Comm *comm)
{
    if (comm->scope.team.size == 1 || (MPIDO_SHM_NEEDS) & ~comm->scope.shape->traits)
        return MPIDO_OK;
    MPIDO_Completion ended;
    MPIDO_Completion_expect(&ended, 1, keep_status);
    MPIDO_Scope_acquire(&comm->scope, &MPIDO_channel_resource, MPIDO_Tags_draw(&comm->tags),
                        &ended);
    for (unsigned idle_turns = 0; ended.pending;)
        MPIDO_Progress_turn(&idle_turns);
    return ended.status;
}

MPIDO_Status MPIDO_Comm_learn_neighbors(MPIDO_Comm *comm)
{
    if (comm->neighborhood)
        return MPIDO_OK;
    if (!comm->knows_neighbors) {
        const MPIDO_Status status = MPIDO_host.neighbors(comm->scope.team.host, &comm->neighbors);
        if (status != MPIDO_OK)
            return status;
        comm->knows_neighbors = true;
    }
    comm->neighborhood = MPIDO_Neighborhood_create(&comm->neighbors, comm->scope.team.rank);
    return comm->neighborhood ? MPIDO_OK : MPIDO_NO_MEMORY;
}
