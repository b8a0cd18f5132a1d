/* A shuttle is a staging buffer that goes back and forth between two ranks: whoever has just read
 * it writes it next. Reading has moved its cache lines to that rank, so the write moves none. An
 * ordinary staging buffer always has the same writer, who must first take each line back.
 *
 * That needs a post with a single reader, so only channels of two ranks use shuttles. Those include
 * the leaders of two packages, between which a line costs most. All channels of the same two ranks
 * share their shuttles.
 *
 *   1. A rank that holds no shuttle for its partner sets one aside in its staging, up to a limit.
 *   2. It posts in the shuttle that it got last, and from then on does not hold it.
 *   3. The partner holds it once it has acknowledged that post.
 *
 * So a shuttle has at most one holder, and the post's flag orders one holder's accesses before the
 * next one's. Nobody ever waits for a shuttle. Where data flows one way they all end up with the
 * reader, and the writer goes on with ordinary staging. One that is never read is not replaced. */
#ifndef MPIDO_SHUTTLE_H
#define MPIDO_SHUTTLE_H

#include "transport/shm/control.h"

/* A pipeline posts one piece ahead, so three keep it going. */
enum { MPIDO_SHUTTLES_MADE_PER_PARTNER = 3, MPIDO_MAX_PARTNERS = 4 };

typedef struct {
    int node_rank;
    int made; /* by this rank */
    int held;
    MPIDO_Staging_place stack[2 * MPIDO_SHUTTLES_MADE_PER_PARTNER]; /* the latest on top */
} MPIDO_Partner;

typedef struct {
    MPIDO_Partner partners[MPIDO_MAX_PARTNERS];
    int partner_count;
    unsigned long long bytes_posted; /* an MPI_T counter */
} MPIDO_Shuttles;

extern MPIDO_Shuttles MPIDO_shuttles;

/* NULL if this rank has too many other partners. */
MPIDO_Partner *MPIDO_Partner_find(int node_rank);

/* Gives a shuttle with room for a chunk, which this rank has mapped, or returns false. */
bool MPIDO_Shuttle_take(MPIDO_Partner *partner, MPIDO_Staging_place *shuttle);

static inline void MPIDO_Shuttle_keep(MPIDO_Partner *partner, MPIDO_Staging_place shuttle)
{
    MPIDO_ASSERT(partner->held < MPIDO_LENGTH(partner->stack));
    partner->stack[partner->held++] = shuttle;
}

void MPIDO_Shuttles_finalize(void);

#endif
