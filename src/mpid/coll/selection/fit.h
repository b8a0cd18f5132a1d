/* Whether a protocol can run a call. Every way of choosing one asks here. Each function returns the
 * reason why it cannot, or NULL. */
#ifndef MPIDO_FIT_H
#define MPIDO_FIT_H

#include "coll/protocol.h"
#include "util/text.h"

const char *MPIDO_Refusal_of_shape(const MPIDO_Protocol *protocol, MPIDO_Collective collective,
                                   const MPIDO_Shape *shape);
const char *MPIDO_Refusal_of_call(const MPIDO_Protocol *protocol, const MPIDO_Call *call);

/* Whether MPIDO_Refusal_of_call can be anything but NULL. */
static inline bool MPIDO_Has_call_limits(const MPIDO_Protocol *protocol)
{
    return (protocol->needs & MPIDO_CALL_TRAITS) || protocol->max_bytes || protocol->check_fn;
}

/* What it declares, in words. */
void MPIDO_Describe_limits(const MPIDO_Protocol *protocol, MPIDO_Collective collective,
                           MPIDO_Text *text);

#endif
