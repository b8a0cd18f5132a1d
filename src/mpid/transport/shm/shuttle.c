#include "transport/shm/shuttle.h"

#include "transport/shm/arena.h"
#include "transport/shm/staging.h"

MPIDO_Shuttles MPIDO_shuttles;

MPIDO_Partner *MPIDO_Partner_find(int node_rank)
{
    MPIDO_Shuttles *all = &MPIDO_shuttles;
    for (int index = 0; index < all->partner_count; index++)
        if (all->partners[index].node_rank == node_rank)
            return &all->partners[index];
    if (all->partner_count == MPIDO_MAX_PARTNERS)
        return NULL;
    all->partners[all->partner_count] = (MPIDO_Partner){.node_rank = node_rank};
    return &all->partners[all->partner_count++];
}

bool MPIDO_Shuttle_take(MPIDO_Partner *partner, MPIDO_Staging_place *shuttle)
{
    if (partner->held > 0) {
        *shuttle = partner->stack[--partner->held];
        return true;
    }
    if (partner->made == MPIDO_SHUTTLES_MADE_PER_PARTNER)
        return false;
    const int64_t offset = MPIDO_Staging_set_aside(MPIDO_Arena_chunk_bytes(2));
    if (offset < 0)
        return false;
    partner->made++;
    *shuttle = (MPIDO_Staging_place){MPIDO_portion.owner, (int32_t)offset};
    return true;
}

void MPIDO_Shuttles_finalize(void)
{
    MPIDO_shuttles.partner_count = 0;
}
