#include "glue/counters.h"

#include <stdio.h>

#include "coll/selection/stats.h"
#include "runtime/repeat.h"
#include "transport/link/link.h"
#include "transport/shm/shuttle.h"
#include "transport/shm/single_copy.h"

static const MPIDO_Counter of_transports[] = {
    {.name = "mpido_bytes_mapped",
     .summary = "Bytes of peers' buffers from MPI_Alloc_mem that this rank used in place.",
     .count = &MPIDO_single_copy.bytes_mapped},
    {.name = "mpido_bytes_attached",
     .summary = "Bytes of peers' buffers that this rank copied by cross-memory attach.",
     .count = &MPIDO_single_copy.bytes_attached},
    {.name = "mpido_bytes_unstaged",
     .summary = "Bytes that this rank posted from private memory, for lack of staging.",
     .count = &MPIDO_single_copy.bytes_unstaged},
    {.name = "mpido_bytes_shuttled",
     .summary = "Bytes that this rank posted in buffers that it takes turns to write with a peer.",
     .count = &MPIDO_shuttles.bytes_posted},
    {.name = "mpido_calls_repeated",
     .summary = "Calls that had the arguments of an earlier one, and so were not selected anew.",
     .count = &MPIDO_repeats.found},
    {.name = "mpido_own_path_messages",
     .summary = "Messages that this rank sent on the layer's own path between nodes.",
     .count = &MPIDO_own_path.messages},
    {.name = "mpido_own_path_links",
     .summary = "The peers that this rank has used on that path.",
     .count = &MPIDO_own_path.links},
};

static void describe(MPIDO_Collective collective, const MPIDO_Protocol *protocol, bool of_bytes,
                     MPIDO_Counter *counter)
{
    MPIDO_Stats *stats = MPIDO_Stats_of(collective, protocol);
    snprintf(counter->name, sizeof counter->name, "mpido_%s_%s_%s",
             MPIDO_collective_names[collective], protocol->name, of_bytes ? "bytes" : "calls");
    counter->summary = of_bytes ? "The bytes of those calls."
                                : "This process's calls of a collective that a protocol ran.";
    counter->count = of_bytes ? &stats->bytes : &stats->calls;
    counter->is_aggregate = of_bytes;
}

/* After those of the transports come two for each collective and each of its protocols, stock
 * included. */
bool MPIDO_Counter_next(MPIDO_Counter *counter)
{
    const int number = counter->number + 1, protocols = MPIDO_protocol_count + 1;
    if (number <= MPIDO_LENGTH(of_transports)) {
        *counter = of_transports[number - 1];
        counter->number = number;
        return true;
    }
    for (int at = counter->position; at < 2 * protocols * MPIDO_COLLECTIVES; at++) {
        const MPIDO_Collective collective = at / 2 / protocols;
        const MPIDO_Protocol *protocol = MPIDO_Protocol_at(at / 2 % protocols);
        if (MPIDO_Collective_in(collective, protocol->collectives)) {
            describe(collective, protocol, at % 2, counter);
            counter->number = number;
            counter->position = at + 1;
            return true;
        }
    }
    return false;
}
