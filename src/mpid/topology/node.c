#include "topology/node.h"

#include <hwloc.h>
#include <pthread.h>
#include <stdlib.h>

static MPIDO_Caches caches_of(hwloc_topology_t machine)
{
    MPIDO_Caches caches = MPIDO_ASSUMED_CACHES;
    for (hwloc_obj_t object = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, 0); object;
         object = object->parent) {
        if (!hwloc_obj_type_is_dcache(object->type) || object->attr->cache.size == 0)
            continue;
        caches.last_bytes = (int64_t)object->attr->cache.size;
        caches.last_cores =
            hwloc_get_nbobjs_inside_cpuset_by_type(machine, object->cpuset, HWLOC_OBJ_CORE);
        if (object->type == HWLOC_OBJ_L2CACHE)
            caches.l2_bytes = caches.last_bytes;
    }
    return caches;
}

/* A processor may have several NUMA nodes, as of DRAM and of HBM. The first counts. */
static void place_cpus(MPIDO_Node_topology *topology, hwloc_topology_t machine)
{
    static const hwloc_obj_type_t types[] = {
        [MPIDO_LEVEL_L3] = HWLOC_OBJ_L3CACHE,
        [MPIDO_LEVEL_NUMA] = HWLOC_OBJ_NUMANODE,
        [MPIDO_LEVEL_PACKAGE] = HWLOC_OBJ_PACKAGE,
    };
    topology->cpus = (int)MPIDO_Min(
        hwloc_bitmap_last(hwloc_topology_get_topology_cpuset(machine)) + 1, MPIDO_MAX_CPUS);
    for (int cpu = 0; cpu < topology->cpus; cpu++) {
        for (int level = 0; level < MPIDO_LENGTH(types); level++) {
            hwloc_obj_t object = NULL;
            do
                object = hwloc_get_next_obj_by_type(machine, types[level], object);
            while (object && !hwloc_bitmap_isset(object->cpuset, (unsigned)cpu));
            topology->place_of_cpu[cpu].within[level] =
                object ? (int32_t)object->logical_index : MPIDO_UNBOUND;
        }
    }
}

/* No type of object is filtered out: a NUMA node would then seem to span what its parent does. */
MPIDO_Node_topology *MPIDO_Node_topology_load(void)
{
    MPIDO_Node_topology *topology = calloc(1, sizeof *topology);
    if (!topology)
        return NULL;
    topology->caches = MPIDO_ASSUMED_CACHES;
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) != 0)
        return topology;
    /* The x86 component binds to every processor in turn, and adds nothing that is needed here. */
    hwloc_topology_set_components(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    /* The other ranks may be in other cgroups. */
    hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(machine) == 0) {
        topology->caches = caches_of(machine);
        place_cpus(topology, machine);
    }
    hwloc_topology_destroy(machine);
    return topology;
}

MPIDO_Place MPIDO_Place_of_this_thread(const MPIDO_Node_topology *topology)
{
    cpu_set_t bound[MPIDO_MAX_CPUS / CPU_SETSIZE];
    if (pthread_getaffinity_np(pthread_self(), sizeof bound, bound) != 0)
        return MPIDO_NO_PLACE;
    MPIDO_Place place = MPIDO_NO_PLACE;
    bool is_first = true;
    for (int cpu = 0; cpu < MPIDO_MAX_CPUS; cpu++) {
        if (!CPU_ISSET_S((size_t)cpu, sizeof bound, bound))
            continue;
        if (cpu >= topology->cpus)
            return MPIDO_NO_PLACE;
        for (int level = 0; level < MPIDO_LEVEL_NODE; level++) {
            const int32_t object = topology->place_of_cpu[cpu].within[level];
            place.within[level] =
                is_first || place.within[level] == object ? object : MPIDO_UNBOUND;
        }
        is_first = false;
    }
    return place;
}
