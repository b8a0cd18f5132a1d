/* The node's shared memory: one anonymous file that every rank maps once. It has no name in any
 * file system, so nothing is left of it however the job ends. */
#ifndef MPIDO_ARENA_H
#define MPIDO_ARENA_H

#include "util/base.h"

enum { MPIDO_ARENA_PAGE = 4096 };

/* What another process needs to find the arena. */
typedef struct {
    int32_t pid, descriptor; /* the latter is negative if there is no arena */
    int64_t bytes;
    uint64_t secret; /* tells it from what the same numbers name in another PID namespace */
} MPIDO_Arena_key;

/* One rank creates it, the others attach, and then the creator withdraws the key. */
MPIDO_Arena_key MPIDO_Arena_create(int64_t bytes);
bool MPIDO_Arena_attach(const MPIDO_Arena_key *key);
void MPIDO_Arena_withdraw(const MPIDO_Arena_key *key);
void MPIDO_Arena_detach(void);

/* Any rank may take whole pages, and any may give them back. The offset is 0 if there is no room.
 */
int64_t MPIDO_Arena_take(int64_t bytes);
void MPIDO_Arena_give(int64_t offset, int64_t bytes);
int64_t MPIDO_Arena_room(void);

void *MPIDO_Arena_address(int64_t offset);

#endif
