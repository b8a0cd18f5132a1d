/* What the layer needs to know of its node's hardware. It holds no pointer, so that one rank can
 * load it for all. */
#ifndef MPIDO_NODE_H
#define MPIDO_NODE_H

#include "topology/place.h"

typedef struct {
    int64_t l2_bytes;
    int64_t last_bytes; /* of the last level */
    int last_cores;     /* that share that */
} MPIDO_Caches;

/* Where hwloc cannot tell: a common L2, and a last level that no output overflows. */
#define MPIDO_ASSUMED_CACHES ((MPIDO_Caches){INT64_C(1) << 20, INT64_MAX, 1})

/* A binding to a processor with a higher number counts as no binding. */
enum { MPIDO_MAX_CPUS = 4096 };

typedef struct {
    MPIDO_Caches caches;
    int cpus; /* the entries that are filled in */
    MPIDO_Place place_of_cpu[MPIDO_MAX_CPUS];
} MPIDO_Node_topology;

/* Asks hwloc, which takes milliseconds or more. The caller frees it. NULL: no memory. */
MPIDO_Node_topology *MPIDO_Node_topology_load(void);

MPIDO_Place MPIDO_Place_of_this_thread(const MPIDO_Node_topology *topology);

#endif
