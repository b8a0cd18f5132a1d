/* Single copy: reading and writing another process's memory by cross-memory attach. */
#ifndef MPIDO_REMOTE_H
#define MPIDO_REMOTE_H

#include "util/base.h"

MPIDO_Status MPIDO_Remote_read(int pid, void *to, uint64_t from, int64_t bytes);
MPIDO_Status MPIDO_Remote_write(int pid, uint64_t to, const void *from, int64_t bytes);

/* A word that peers try to read and write, to learn whether the system lets them. */
typedef struct {
    int64_t pid;
    uint64_t address, value;
} MPIDO_Remote_target;

MPIDO_Remote_target MPIDO_Remote_offer(void);
bool MPIDO_Remote_probe(const MPIDO_Remote_target *target);

#endif
