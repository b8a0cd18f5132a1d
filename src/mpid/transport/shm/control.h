/* A control area: all the shared memory that one rank holds for one channel. channel.h says how it
 * is used. Each part has 128 bytes to itself, since processors fetch cache lines in pairs. */
#ifndef MPIDO_CONTROL_H
#define MPIDO_CONTROL_H

#include <stdatomic.h>

#include "util/base.h"

enum { MPIDO_CONTROL_LINES = 8, MPIDO_INLINE_BYTES = 112 };

/* In place of an offset in staging: the payload lies in its writer's private memory. */
enum { MPIDO_UNSTAGED = -1 };

typedef struct {
    int32_t owner, offset; /* a node rank, and the place in its staging */
} MPIDO_Staging_place;

typedef struct {
    _Alignas(128) _Atomic uint64_t flag;
    int32_t bytes;  /* negative if the writer's call has failed */
    int32_t detail; /* the protocol's own, such as the distance between stripes */
    union {
        char payload[MPIDO_INLINE_BYTES];
        struct {
            MPIDO_Staging_place place;
            uint64_t address; /* in the writer's process */
            bool has_one_reader;
            bool is_shuttle; /* the reader may keep it; see shuttle.h */
        } buffer;
    };
} MPIDO_Control_line;

/* Where a reader asks a writer for a part of an unstaged payload, and gets it. */
typedef struct {
    _Alignas(128) _Atomic int32_t asked; /* 1 + the writer whose turn it is; 0: the reader's turn */
    int32_t line;
    int64_t offset;
    char answer[MPIDO_INLINE_BYTES];
} MPIDO_Mailbox;

typedef struct {
    _Alignas(128) _Atomic uint64_t ack_call; /* the rank has left all calls before this one */
    _Atomic int64_t ack_posts;               /* and has read this call's posts below this number */
    int32_t pid;
    int64_t next_free; /* for arena.c, while no channel has the area */
    MPIDO_Control_line lines[MPIDO_CONTROL_LINES];
    MPIDO_Mailbox mailbox;
} MPIDO_Control_area;

_Static_assert(sizeof(MPIDO_Control_area) == 1280, "the docs state this size");

#endif
