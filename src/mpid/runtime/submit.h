/* The path that every call takes once its hook has described it, in any form and on any host. */
#ifndef MPIDO_SUBMIT_H
#define MPIDO_SUBMIT_H

#include "runtime/request.h"

/* What the glue is to do with the request. */
typedef enum {
    MPIDO_DECLINED,    /* hand the call to stock; `candidate` says why */
    MPIDO_DONE,        /* return its `status`: it was blocking, or failed before it could start */
    MPIDO_IN_PROGRESS, /* a nonblocking call; it has completed already unless it is `active` */
    MPIDO_INITIALIZED, /* a persistent request, ready for MPIDO_Start */
} MPIDO_Outcome;

MPIDO_Outcome MPIDO_Submit(MPIDO_Request *request);

/* The same, for a request from MPIDO_Repeat_find. */
MPIDO_Outcome MPIDO_Resubmit(MPIDO_Request *request);

/* The first step of MPIDO_Submit: finds the call's candidate, and draws its tags. False if it is
 * declined. Otherwise it can be started, unless its `status` is a failure. */
bool MPIDO_Select(MPIDO_Request *request);

/* Starts a selected request, or a persistent one again. It never waits for a peer, and the request
 * may have completed on return. */
void MPIDO_Start(MPIDO_Request *request);

#endif
