#include "world.h"

#include <inttypes.h>
#include <stdlib.h>

#include "levels.h"
#include "memory.h"
#include "meter.h"
#include "neighbors.h"
#include "network.h"
#include "replay.h"
#include "runtime/job.h"
#include "transport/shm/single_copy.h"
#include "types.h"
#include "verdict.h"

enum { FIRST_TAG = 1000 };

World world;

static int host_world_rank(Rank *rank, int peer)
{
    (void)rank;
    return peer;
}

static void install_host(void)
{
    static const char in_place;
    MPIDO_host = (MPIDO_Host){
        .in_place = &in_place,
        .root = ROOT,
        .first_tag = FIRST_TAG,
        .tags = world.machine.tags,
        .world_rank = host_world_rank,
    };
    types_install();
    network_install();
    neighbors_install();
}

static int place(int rank)
{
    const Machine *machine = &world.machine;
    if (machine->placement == IN_BLOCKS)
        return (int)((int64_t)rank * machine->nodes / machine->ranks);
    if (machine->placement == ROUND_ROBIN || rank < machine->nodes)
        return rank % machine->nodes;
    return random_below(&world.random, random_between(&world.random, 1, machine->nodes));
}

static bool create_arena(int ranks, int64_t limit)
{
    const int64_t bytes = MPIDO_Arena_file_bytes(ranks, limit);
    return bytes && MPIDO_Shm_file_create(&MPIDO_arena.file, "mpido", bytes).bytes &&
           MPIDO_Arena_init(0, ranks, limit);
}

static void start_job(void)
{
    const Machine *machine = &world.machine;
    const bool shares = create_arena(machine->ranks, machine->shm_limit);
    MPIDO_Single_copy_init();
    MPIDO_single_copy.permitted = !machine->forbids_attach;
    MPIDO_settings = (MPIDO_Settings){.enabled = true,
                                      .single_copy = true,
                                      .shm_limit = machine->shm_limit,
                                      .hierarchy = machine->hierarchy,
                                      .fallback = machine->fallback};
    memset(MPIDO_selection.forced, 0, sizeof MPIDO_selection.forced);
    MPIDO_World_init(&(MPIDO_Node_map){0, machine->ranks, machine->nodes, world.node_of});
    MPIDO_world.traits =
        (MPIDO_Sequence){.table = allocate(machine->nodes, sizeof(int)), .length = machine->nodes};
    for (int node = 0; node < machine->nodes; node++)
        MPIDO_world.traits.table[node] =
            MPIDO_SINGLE_COPY |
            (shares && !(machine->nodes_unshared >> node % 32 & 1) ? MPIDO_SHARED_MEMORY : 0);
    MPIDO_job = (MPIDO_Job){
        .width = MPIDO_Kernel_width(),
        .ranks_on_node = allocate(machine->nodes, sizeof(int)),
    };
}

/* As other communicators do whose readers have not come: it leaves some staging free, or none. */
static void hold_staging(Rank *rank)
{
    const int64_t all = MPIDO_arena.staging.portion_bytes;
    const int64_t left = one_in(&world.random, 2) ? 0 : random_below(&world.random, (int)all / 2);
    rank->holder = allocate(1, sizeof *rank->holder);
    rank->holder->call = rank->holder->own_lines[0].reserved_in = 1;
    rank->holder->own_lines[0].channel = rank->holder;
    MPIDO_staging.faulted_in = all;
    MPIDO_Staging_take(&rank->holder->own_lines[0].buffer, (all - left) & -128, NULL);
}

static void start_rank(int number)
{
    const int ranks = world.machine.ranks, split = world.machine.first_group;
    const int size = number < split ? split : ranks - split;
    Rank *rank = &world.ranks[number];
    rank->number = rank->portion.owner = number;
    rank->first_peer = number < split ? split : 0;
    rank->peers = split ? ranks - size : ranks;
    act_as(rank);
    rank->comm = MPIDO_Comm_create(rank, number, ranks, split);
    if (world.machine.staging_held && one_in(&world.random, 2))
        hold_staging(rank);
    stop_acting();
}

void world_start(const Machine *machine, uint64_t seed)
{
    verdict = (Verdict){0};
    world = (World){
        .machine = *machine,
        .random = {seed},
        .ranks = allocate(machine->ranks, sizeof *world.ranks),
        .node_of = allocate(machine->ranks, sizeof *world.node_of),
        .crossings = allocate(machine->nodes, sizeof *world.crossings),
    };
    for (int rank = 0; rank < machine->ranks; rank++)
        world.node_of[rank] = place(rank);
    install_host();
    start_job();
    levels_start();
    for (int rank = 0; rank < machine->ranks; rank++)
        start_rank(rank);
}

static void stop_rank(Rank *rank)
{
    if (rank->progress.pollers || rank->progress.messages)
        convict(LEAK, "rank %d has work left in the progress engine", rank->number);
    act_as(rank);
    MPIDO_Comm_destroy(rank->comm);
    if (MPIDO_portion.open_channels)
        convict(LEAK, "rank %d has not closed a channel", rank->number);
    MPIDO_Channels_finalize();
    stop_acting();
    free(rank->holder);
    meters_remove(rank);
}

void world_stop(void)
{
    replay_the_rest();
    network_stop();
    for (int rank = 0; rank < world.machine.ranks; rank++)
        stop_rank(&world.ranks[rank]);
    if (retained_arguments)
        convict(LEAK, "a type and an op were retained and not released");
    levels_stop();
    MPIDO_Job_finalize();
    const int64_t blocks = reclaim_pool();
    if (blocks)
        convict(LEAK, "%" PRId64 " blocks of the pool were not given back", blocks);
    free(world.ranks);
    free(world.node_of);
    free(world.crossings);
    world = (World){0};
}

void act_as(Rank *rank)
{
    world.acting = rank;
    MPIDO_world.rank = rank->number;
    MPIDO_progress = rank->progress;
    MPIDO_portion = rank->portion;
    MPIDO_staging = rank->staging;
    MPIDO_shuttles = rank->shuttles;
}

void stop_acting(void)
{
    meters_read(world.acting);
    world.acting->progress = MPIDO_progress;
    world.acting->portion = MPIDO_portion;
    world.acting->staging = MPIDO_staging;
    world.acting->shuttles = MPIDO_shuttles;
    world.acting = NULL;
}
