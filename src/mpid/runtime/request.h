/* The life of a call, in any form:
 *
 *   create -> its hook describes it -> submit: select -> start -> it completes -> destroy
 *                                                          ^            |
 *                                                          +------------+ if persistent
 *
 * The glue creates and destroys it. What a protocol needs as it runs is in `driver_state`. */
#ifndef MPIDO_REQUEST_H
#define MPIDO_REQUEST_H

#include "coll/core/driver.h"
#include "runtime/comm.h"

/* The blocks of one side of a v or w call. */
typedef struct {
    MPIDO_Data *blocks;
    int length;
} MPIDO_Block_table;

enum { MPIDO_REPEAT_WORDS = 8 };

/* What lets a later call take the request up again; see repeat.h. */
typedef struct {
    int slot;     /* negative if its arguments were not noted */
    bool allowed; /* selection would give the same again */
    uint64_t stamp;
    intptr_t words[MPIDO_REPEAT_WORDS];
} MPIDO_Repeat;

struct MPIDO_Request {
    MPIDO_Call call;
    MPIDO_Comm *comm;
    MPIDO_Status status; /* the first failure, from the description on */
    const char *reason;  /* more about that failure, or NULL */
    bool active;
    bool awaits_approval; /* of the argument check; it is active meanwhile */
    bool has_layouts;     /* some buffer is not contiguous */
    bool retains;         /* it holds references to its layouts, and to its type and op */
    bool in_background;   /* the progress thread counts it */

    /* The description. */
    int64_t reported_bytes;
    MPIDO_Block_table block_tables[2];

    /* Selection. */
    MPIDO_Tables *tables;       /* the communicator's, unless it has info keys of its own */
    MPIDO_Candidate *candidate; /* NULL if there is nothing to do */
    int tag;
    uint64_t identity; /* as in MPIDO_Launch */

    MPIDO_Repeat repeat;

    /* Its place in the queue of its scope. */
    MPIDO_Queue *queue;
    uint64_t number; /* how many calls on its communicator drew tags before it */
    MPIDO_Request *older, *newer;
    MPIDO_Completion ready; /* for three waits in turn: approval, a resource, the launch */
    MPIDO_Completion finished;
    void *driver_state;

    void (*on_complete)(MPIDO_Request *request);
    void *host_request;
    MPIDO_Observer_slot observed[MPIDO_MAX_OBSERVERS];
    MPIDO_Driver_room driver_room;
};

/* NULL: no memory. */
MPIDO_Request *MPIDO_Request_create(MPIDO_Comm *comm, MPIDO_Collective collective, MPIDO_Form form);

/* Selects by these info keys, in place of the communicator's. Before the hook. */
void MPIDO_Request_set_hints(MPIDO_Request *request, MPIDO_Hints hints);

/* For an active request: has `on_complete` called once, when it completes. That may destroy it. */
static inline void MPIDO_Request_notify(MPIDO_Request *request,
                                        void (*on_complete)(MPIDO_Request *request),
                                        void *host_request)
{
    MPIDO_ASSERT(request->active);
    request->on_complete = on_complete;
    request->host_request = host_request;
}

void MPIDO_Request_wait(MPIDO_Request *request);

/* It must not be active. */
void MPIDO_Request_destroy(MPIDO_Request *request);

/* How many exist, not counting those that are only remembered. */
extern int64_t MPIDO_live_requests;

void MPIDO_Requests_finalize(void);

/* ---- For the rest of the runtime ---- */

/* Brings a new request, or a remembered one, into use. */
static inline void MPIDO_Request_make_live(MPIDO_Request *request)
{
    MPIDO_live_requests++;
    for (int i = 0; i < MPIDO_MAX_OBSERVERS; i++)
        request->observed[i] = NULL;
}

static inline bool MPIDO_Host_reduces(const MPIDO_Call *call)
{
    return call->reduction.type && !call->reduction.kernel;
}

/* Lets the request outlive the MPI call, after which the application may free types and ops. */
void MPIDO_Request_retain_arguments(MPIDO_Request *request);

/* Gives a persistent request a scope, a queue and tags of its own. */
MPIDO_Status MPIDO_Request_take_own_scope(MPIDO_Request *request);

/* For a blocking or nonblocking call that the layer runs. */
static inline void MPIDO_Request_draw_tags(MPIDO_Request *request)
{
    request->number = request->comm->tags.drawn;
    request->tag = MPIDO_Tags_draw(&request->comm->tags);
}

/* Verbose output. */
void MPIDO_Request_announce_choice(MPIDO_Request *request);

/* The candidate is the one that runs this start of the call. */
static inline void MPIDO_Request_commit_choice(MPIDO_Request *request)
{
    const MPIDO_Candidate *candidate = request->candidate;
    request->call.protocol = candidate->protocol;
    request->call.tuning = candidate->tuning;
    if (!candidate->stats) /* a call of the host's; see parent.h */
        return;
    request->comm->last_protocol = candidate->protocol;
    candidate->stats->calls++;
    candidate->stats->bytes += (unsigned long long)request->reported_bytes;
    if (MPIDO_settings.verbose)
        MPIDO_Request_announce_choice(request);
}

/* Makes an active request inactive, and tells whoever asked. It may be gone on return. */
void MPIDO_Request_complete(MPIDO_Request *request);

#endif
