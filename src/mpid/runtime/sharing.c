/*   1. The ranks of a node tell each other who they are, and the first where its files lie.
 *   2. Each opens those files through /proc, and probes the next rank.
 *   3. They exchange the outcomes. Usually everything has worked, and step 4 is left out.
 *   4. The first rank hands the files to those that lack them, and if a probe has failed each rank
 *      admits the job's launcher. After a barrier they try again, and exchange the outcomes.
 *   5. The nodes tell each other what works on them. */
#include "runtime/sharing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "coll/core/call.h"
#include "config/settings.h"
#include "topology/exchange.h"
#include "topology/world.h"
#include "transport/shm/channel.h"
#include "transport/shm/hand_over.h"
#include "transport/shm/heap.h"
#include "transport/shm/launcher.h"
#include "transport/shm/shared_malloc.h"
#include "transport/shm/single_copy.h"

/* The first rank leaves the topology in the arena's file, so that it is loaded only once. */
enum { TOPOLOGY_IN_FILE = 4096 };

_Static_assert(TOPOLOGY_IN_FILE + sizeof(MPIDO_Node_topology) <= MPIDO_SHM_FILE_START,
               "the topology lies before the regions");

enum { ARENA = 1, HEAP = 2, ATTACH = 4 };

/* What a rank tells its node first. Only the first rank has keys. */
typedef struct {
    MPIDO_Shm_key arena, heap;
    MPIDO_Probe_target target;
    int32_t launcher;
    int32_t error; /* the errno if the arena could not be created */
} Rank_info;

/* Arrays of these are by rank on the node. */
typedef struct {
    uint64_t listener; /* where it awaits the files, or 0 */
    MPIDO_Placed_rank placed;
    int64_t l2_bytes;
    uint8_t works;       /* ARENA, HEAP and ATTACH */
    uint8_t malloc_kind; /* an MPIDO_Malloc_kind */
    bool same_launcher;  /* as the node's first rank */
    bool wants_retry;
    bool got_no_file; /* though it listened */
} Outcome;

static int64_t arena_file_bytes(void)
{
    return MPIDO_Arena_file_bytes(MPIDO_world.node_size, MPIDO_settings.shm_limit);
}

static void write_topology(void)
{
    MPIDO_Node_topology *topology = MPIDO_Node_topology_load();
    if (topology)
        (void)!pwrite(MPIDO_arena.file.descriptor, topology, sizeof *topology, TOPOLOGY_IN_FILE);
    free(topology);
}

static Rank_info prepare(void)
{
    Rank_info info = {.target = MPIDO_Single_copy_init(), .launcher = MPIDO_Launcher_find()};
    if (MPIDO_world.node_rank != 0 || arena_file_bytes() == 0)
        return info;
    info.arena = MPIDO_Shm_file_create(&MPIDO_arena.file, "mpido", arena_file_bytes());
    if (!info.arena.bytes) {
        info.error = errno;
        return info;
    }
    if (MPIDO_world.node_size > 1)
        write_topology();
    const int64_t heap_bytes =
        MPIDO_settings.shared_alloc_mem ? MPIDO_Heap_file_bytes(MPIDO_world.node_size) : 0;
    if (heap_bytes)
        info.heap = MPIDO_Shm_file_create(MPIDO_Heap_file(), "MPI_Alloc_mem", heap_bytes);
    return info;
}

/* Without an arena, the binding serves only a hierarchy over several nodes. The rank then loads the
 * topology for itself. */
static MPIDO_Place learn_topology(void)
{
    const bool wants_place = MPIDO_settings.hierarchy == MPIDO_HIERARCHY_ALL;
    MPIDO_Node_topology *topology = NULL;
    if (MPIDO_world.node_size > 1 && MPIDO_arena.file.bytes) {
        topology = calloc(1, sizeof *topology);
        if (topology)
            (void)!pread(MPIDO_arena.file.descriptor, topology, sizeof *topology, TOPOLOGY_IN_FILE);
    } else if (MPIDO_world.node_size > 1 && MPIDO_world.nodes > 1 && wants_place) {
        topology = MPIDO_Node_topology_load();
    }
    if (!topology)
        return MPIDO_NO_PLACE;
    MPIDO_world.caches = topology->caches;
    const MPIDO_Place place = wants_place ? MPIDO_Place_of_this_thread(topology) : MPIDO_NO_PLACE;
    free(topology);
    return place;
}

/* Keeps what has worked, and tries the rest. */
static void try_features(Outcome *mine, const Rank_info *next)
{
    const int owner = MPIDO_world.node_rank, owners = MPIDO_world.node_size;
    if (MPIDO_arena.file.bytes && !MPIDO_arena.staging.owners &&
        MPIDO_Arena_init(owner, owners, MPIDO_settings.shm_limit))
        mine->works |= ARENA;
    if (!(mine->works & HEAP) && MPIDO_Heap_init(owner, owners))
        mine->works |= HEAP;
    if (!(mine->works & ATTACH) && MPIDO_settings.single_copy &&
        MPIDO_Single_copy_probe(&next->target))
        mine->works |= ATTACH;
}

static bool any_wants_retry(const Outcome outcomes[])
{
    for (int rank = 0; rank < MPIDO_world.node_size; rank++)
        if (outcomes[rank].wants_retry)
            return true;
    return false;
}

/* Returns the errno of the first failure, or 0. */
static int hand_files_over(const Outcome outcomes[])
{
    const MPIDO_Shm_file *files[] = {&MPIDO_arena.file, MPIDO_Heap_file()};
    int error = 0;
    for (int rank = 0; rank < MPIDO_world.node_size; rank++)
        for (int i = 0; i < MPIDO_LENGTH(files); i++)
            if (outcomes[rank].listener && files[i]->bytes &&
                !MPIDO_Hand_over_send(outcomes[rank].listener, files[i]->descriptor) && !error)
                error = errno;
    return error;
}

static void receive_files(int listener, const Rank_info *first)
{
    for (int descriptor; (descriptor = MPIDO_Hand_over_receive(listener)) >= 0;)
        if (!MPIDO_Shm_file_adopt(&MPIDO_arena.file, &first->arena, descriptor) &&
            !MPIDO_Shm_file_adopt(MPIDO_Heap_file(), &first->heap, descriptor))
            close(descriptor);
}

static bool all_here_can_attach(const Outcome outcomes[])
{
    for (int rank = 0; rank < MPIDO_world.node_size; rank++)
        if (!(outcomes[rank].works & ATTACH))
            return false;
    return true;
}

static bool admit_launcher_if_needed(const Outcome outcomes[], int32_t launcher)
{
    for (int rank = 0; rank < MPIDO_world.node_size; rank++)
        if (!outcomes[rank].same_launcher)
            return false;
    return MPIDO_settings.single_copy && !all_here_can_attach(outcomes) &&
           MPIDO_Launcher_admit(launcher);
}

static void say_why_not(const Outcome outcomes[], int create_error, int send_error)
{
    MPIDO_Text cause = {0};
    const Outcome *culprit = outcomes;
    while (culprit->works & ARENA)
        culprit++;
    const int rank = culprit->placed.rank;
    if (create_error)
        MPIDO_Text_add(&cause, "rank %d cannot create its file: %s", rank, strerror(create_error));
    else if (send_error == ECONNREFUSED)
        MPIDO_Text_add(&cause, "rank %d is in another network namespace, and /proc is closed to it",
                       rank);
    else if (send_error == EACCES || (!send_error && culprit->got_no_file))
        MPIDO_Text_add(&cause, "rank %d cannot be shown to be the same user", rank);
    else
        MPIDO_Text_add(&cause, "rank %d cannot take its file: %s", rank,
                       strerror(send_error ? send_error : ENOMEM));
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    MPIDO_Say("%s does without shared memory, as %s", host, cause.chars);
}

/* What works on all ranks of this node stays open. */
static uint64_t settle_traits(const Outcome outcomes[])
{
    unsigned works = ARENA | HEAP | ATTACH;
    for (int rank = 0; rank < MPIDO_world.node_size; rank++)
        works &= outcomes[rank].works;
    if (!(works & ARENA))
        MPIDO_Arena_finalize();
    if (!(works & ARENA) || !(works & HEAP))
        MPIDO_Heap_finalize();
    MPIDO_single_copy.permitted = works & ATTACH;
    const uint64_t lacking = arena_file_bytes() ? MPIDO_CANNOT_SHARE : 0;
    return (works & ARENA ? MPIDO_SHARED_MEMORY : lacking) |
           (works & ATTACH ? MPIDO_SINGLE_COPY : 0);
}

/* The ranks must cut data alike, even one that has failed to read the topology. The first rank
 * always has the file. */
static void settle_caches(const Outcome outcomes[])
{
    MPIDO_world.caches = MPIDO_World_caches();
    MPIDO_world.caches.l2_bytes = outcomes[0].l2_bytes;
}

/* A rank that is alone on its node has no one to share with. */
static void settle_malloc(const Outcome outcomes[])
{
    int asking = 0, foreign = 0;
    for (int rank = 0; rank < MPIDO_world.node_size; rank++) {
        asking += outcomes[rank].malloc_kind != MPIDO_MALLOC_PRIVATE;
        foreign += outcomes[rank].malloc_kind == MPIDO_MALLOC_FOREIGN;
    }
    if (asking == 0 || MPIDO_world.node_size == 1)
        return;
    const char *obstacle = NULL;
    if (asking < MPIDO_world.node_size)
        obstacle = "only some of the node's ranks have it";
    else if (foreign > 0)
        obstacle = "the program has a malloc of its own";
    else if (!MPIDO_Heap_exists())
        obstacle = "the node has no heap: the address space is limited, overcommit is strict, or "
                   "shared memory is off";
    if (!obstacle)
        MPIDO_Shared_malloc_init();
    else if (MPIDO_world.rank == 0)
        MPIDO_Say("--shared-malloc has no effect, as %s", obstacle);
}

static MPIDO_Status share_traits(uint64_t here)
{
    uint64_t *traits = malloc((size_t)MPIDO_world.nodes * sizeof *traits);
    if (!traits)
        return MPIDO_NO_MEMORY;
    MPIDO_Status status = MPIDO_World_gather_by_node(&here, traits, sizeof here);
    for (int node = 0; status == MPIDO_OK && node < MPIDO_world.nodes; node++)
        if (!MPIDO_Sequence_append(&MPIDO_world.traits, (int)traits[node], MPIDO_world.nodes))
            status = MPIDO_NO_MEMORY;
    free(traits);
    return status;
}

static MPIDO_Status keep_places(const Outcome outcomes[])
{
    const int ranks = MPIDO_world.node_size;
    bool differ = false;
    for (int rank = 0; rank < ranks; rank++)
        differ |= memcmp(&outcomes[rank].placed.place, &outcomes[0].placed.place,
                         sizeof(MPIDO_Place)) != 0;
    if (!differ)
        return MPIDO_OK;
    MPIDO_Placed_rank *placed = malloc((size_t)ranks * sizeof *placed);
    if (!placed)
        return MPIDO_NO_MEMORY;
    for (int rank = 0; rank < ranks; rank++)
        placed[rank] = outcomes[rank].placed;
    MPIDO_World_adopt_places(placed, ranks);
    return MPIDO_OK;
}

static MPIDO_Status agree(Outcome outcomes[], const Rank_info *first, const Rank_info *next,
                          int *send_error)
{
    MPIDO_Shm_file_open(&MPIDO_arena.file, &first->arena);
    MPIDO_Shm_file_open(MPIDO_Heap_file(), &first->heap);
    Outcome mine;
    memset(&mine, 0, sizeof mine); /* its padding is sent too */
    mine.placed.rank = MPIDO_world.rank;
    mine.malloc_kind = (uint8_t)MPIDO_Shared_malloc_probe();
    try_features(&mine, next);
    const bool lacks_file = MPIDO_arena.file.bytes != first->arena.bytes ||
                            MPIDO_Heap_file()->bytes != first->heap.bytes;
    const int listener = lacks_file ? MPIDO_Hand_over_listen(&mine.listener) : -1;
    if (listener < 0)
        mine.listener = 0;
    mine.placed.place = lacks_file ? MPIDO_NO_PLACE : learn_topology();
    mine.l2_bytes = MPIDO_World_caches().l2_bytes;
    mine.same_launcher = MPIDO_Launcher_find() == first->launcher;
    mine.wants_retry = lacks_file || (MPIDO_settings.single_copy && !(mine.works & ATTACH));
    MPIDO_Status status = MPIDO_host.node_allgather(&mine, outcomes, sizeof mine);
    if (status == MPIDO_OK && any_wants_retry(outcomes)) {
        if (MPIDO_world.node_rank == 0)
            *send_error = hand_files_over(outcomes);
        const bool admitted = admit_launcher_if_needed(outcomes, first->launcher);
        status = MPIDO_host.node_allgather(&mine, outcomes, sizeof mine); /* as a barrier */
        if (listener >= 0)
            receive_files(listener, first);
        mine.got_no_file = listener >= 0 && !MPIDO_arena.file.bytes;
        try_features(&mine, next);
        if (lacks_file)
            mine.placed.place = learn_topology();
        MPIDO_Status_merge(&status, MPIDO_host.node_allgather(&mine, outcomes, sizeof mine));
        if (admitted && !all_here_can_attach(outcomes))
            MPIDO_Launcher_revoke();
    }
    if (listener >= 0)
        close(listener);
    return status;
}

static MPIDO_Status share(Rank_info infos[], Outcome outcomes[])
{
    const Rank_info mine = prepare();
    const int next = (MPIDO_world.node_rank + 1) % MPIDO_world.node_size;
    int send_error = 0;
    MPIDO_Status status = MPIDO_host.node_allgather(&mine, infos, sizeof mine);
    if (status == MPIDO_OK)
        status = agree(outcomes, &infos[0], &infos[next], &send_error);
    if (status != MPIDO_OK)
        return status;
    const uint64_t traits = settle_traits(outcomes);
    if ((traits & MPIDO_CANNOT_SHARE) && MPIDO_world.node_rank == 0 && MPIDO_world.node_size > 1)
        say_why_not(outcomes, mine.error, send_error);
    settle_caches(outcomes);
    settle_malloc(outcomes);
    status = share_traits(traits);
    return status == MPIDO_OK ? keep_places(outcomes) : status;
}

MPIDO_Status MPIDO_Sharing_init(void)
{
    Rank_info *infos = malloc((size_t)MPIDO_world.node_size * sizeof *infos);
    Outcome *outcomes = malloc((size_t)MPIDO_world.node_size * sizeof *outcomes);
    const MPIDO_Status status = infos && outcomes ? share(infos, outcomes) : MPIDO_NO_MEMORY;
    free(infos);
    free(outcomes);
    return status;
}

void MPIDO_Sharing_finalize(void)
{
    MPIDO_Channels_finalize();
    MPIDO_Arena_finalize();
    MPIDO_Shared_malloc_finalize();
    MPIDO_Heap_finalize();
    MPIDO_Single_copy_finalize();
}
