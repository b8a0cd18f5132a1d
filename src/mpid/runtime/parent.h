/* Making a communicator through its parent's channel. MPICH's allreduce for the context id runs
 * there in the custom build. On any host, so does an allgather of the new channel's addresses,
 * which spares the child's first call an exchange of messages. The program has not made these
 * calls, so no setting steers them, and no report counts them. */
#ifndef MPIDO_PARENT_H
#define MPIDO_PARENT_H

#include "runtime/comm.h"

/* The same on all its ranks, at the same point in their order of calls. It accepts NULL. */
bool MPIDO_Parent_has_channel(const MPIDO_Comm *parent);

/* The next two are collective on such a parent.
 *
 * A short allreduce in place, with a predefined type and op. */
MPIDO_Status MPIDO_Parent_allreduce(MPIDO_Comm *parent, void *vector, int64_t count,
                                    MPIDO_Handle type, MPIDO_Handle op);

/* Gives a channel to the communicator that this rank has just made of some of the parent's ranks.
 * `child` is NULL if it has made none. If that fails, the child's first call tries by itself.
 *
 * A backend's ranks must also learn each other's contexts, which travel along into `contexts`
 * unless that is NULL. Returns whether they are all there. */
bool MPIDO_Parent_pass_on_channel(MPIDO_Comm *parent, MPIDO_Comm *child, int context,
                                  int contexts[]);

#endif
