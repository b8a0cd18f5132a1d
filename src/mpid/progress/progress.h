/* The progress engine. It polls only what waits for another process, a message in flight or the
 * step at the head of a channel. Everything else is woken by a completion. */
#ifndef MPIDO_PROGRESS_H
#define MPIDO_PROGRESS_H

#include "progress/completion.h"

typedef enum {
    MPIDO_POLL_IDLE,
    MPIDO_POLL_MOVED,
    MPIDO_POLL_DONE, /* the engine does not touch the poller again */
} MPIDO_Poll;

typedef struct MPIDO_Poller {
    MPIDO_Poll (*poll)(struct MPIDO_Poller *poller);
    struct MPIDO_Poller *next;
} MPIDO_Poller;

typedef struct {
    MPIDO_Poller *first, *last;
    int pollers;
    int messages;        /* in flight; these move only when the host is polled */
    bool oversubscribed; /* ranks outnumber the cores that they may use */
} MPIDO_Progress;

extern MPIDO_Progress MPIDO_progress;

void MPIDO_Progress_add(MPIDO_Poller *poller);

/* Polls each poller once, and tells whether any moved. It may be entered again from inside a
 * poller, by this thread or another. */
bool MPIDO_Progress_poll(void);

/* One turn of a wait. `idle_turns` starts at 0 and belongs to that wait. */
void MPIDO_Progress_turn(unsigned *idle_turns);

/* Called when a turn has found nothing to do. */
void MPIDO_Progress_idle(unsigned idle_turns);

#endif
