#include "coll/intranode/block.h"

#include "coll/intranode/route.h"
#include "transport/shm/single_copy.h"
#include "util/pool.h"

enum { BOUNCE_BYTES = 256 * 1024 };

/* Never in an alltoall in place, where the block would be overwritten while a peer reads it. */
bool MPIDO_Shm_long_goes_by_zero_copy(const MPIDO_Shm_run *run, MPIDO_Data block)
{
    if (!(run->call->traits & MPIDO_SEPARATE_BUFFERS))
        return false;
    if (MPIDO_Single_copy_is_mappable(MPIDO_Single_copy_export(MPIDO_Data_address(block))))
        return block.bytes >= MPIDO_SHORTEST_MAPPED;
    /* A block of up to a segment is staged faster than the kernel can pin its pages. */
    return (run->call->protocol->needs & MPIDO_SINGLE_COPY) &&
           block.bytes > run->call->tuning.segment;
}

/* Cross-memory attach is how shm_direct is meant to go, so it is named only after a fallback. */
static void say_zero_copy(const MPIDO_Shm_run *run, uint64_t exported)
{
    if (MPIDO_Single_copy_is_mappable(exported))
        MPIDO_Shm_say_route(run->call, MPIDO_ROUTE_MAPPED_BLOCK);
    else if (run->at.first_post > 0)
        MPIDO_Shm_say_route(run->call, MPIDO_ROUTE_ATTACHED_BLOCK);
}

uint64_t MPIDO_Shm_export(const MPIDO_Shm_run *run, MPIDO_Data block)
{
    const uint64_t exported = MPIDO_Single_copy_export(MPIDO_Data_address(block));
    if (MPIDO_settings.verbose)
        say_zero_copy(run, exported);
    return exported;
}

static MPIDO_Status read_through_bounce_buffer(int pid, uint64_t address, MPIDO_Data to)
{
    void *packed = MPIDO_Pool_take(MPIDO_Min(to.bytes, BOUNCE_BYTES));
    MPIDO_Status status = packed ? MPIDO_OK : MPIDO_NO_MEMORY;
    for (int64_t done = 0; done < to.bytes && status == MPIDO_OK; done += BOUNCE_BYTES) {
        const MPIDO_Data part = MPIDO_Data_slice(to, done, BOUNCE_BYTES);
        status = MPIDO_Single_copy_read(pid, packed, address + (uint64_t)done, part.bytes);
        if (status == MPIDO_OK)
            MPIDO_Data_unpack(part, packed);
    }
    MPIDO_Pool_give(packed);
    return status;
}

void MPIDO_Shm_read_from_sender(MPIDO_Shm_run *run, int source, MPIDO_Shm_header header,
                                MPIDO_Data to)
{
    const int pid = run->channel->peers[source].area->pid;
    to = MPIDO_Data_slice(to, 0, header.bytes);
    const char *mapped = MPIDO_Single_copy_map(header.address, to.bytes);
    if (mapped)
        MPIDO_Shm_deliver(run, to, mapped);
    else if (to.layout)
        MPIDO_Status_merge(&run->status, read_through_bounce_buffer(pid, header.address, to));
    else
        MPIDO_Status_merge(&run->status, MPIDO_Single_copy_read(pid, MPIDO_Data_address(to),
                                                                header.address, to.bytes));
    if (MPIDO_settings.verbose)
        say_zero_copy(run, header.address);
}
