/* Work that has been handed to a fabric. A software provider moves it only while somebody looks, so
 * a polling thread looks while the application does not. That thread touches nothing but the
 * transport, and needs no lock of the host's. */
#ifndef MPIDO_ERRAND_H
#define MPIDO_ERRAND_H

#include "progress/progress.h"
#include "util/text.h"

typedef struct MPIDO_Errand {
    /* Called under the fabric lock, until it returns MPIDO_POLL_DONE with `error` set. */
    MPIDO_Poll (*look)(struct MPIDO_Errand *errand);
    int error; /* 0, or a negative libfabric error */
    bool in_software, done;
    struct MPIDO_Errand *next;
} MPIDO_Errand;

/* Around every use of an endpoint that the thread may be looking at. */
void MPIDO_Fabric_lock(void);
void MPIDO_Fabric_unlock(void);

/* Takes the first look. `attended` promises that the caller goes on looking until the end. */
void MPIDO_Errand_begin(MPIDO_Errand *errand, bool attended);
MPIDO_Poll MPIDO_Errand_look(MPIDO_Errand *errand);

/* Starts the thread, unless it runs. */
bool MPIDO_Errand_start_thread(MPIDO_Text *why_not);
void MPIDO_Errand_finalize(void);

#endif
