/* The arena is the node's memory for channels. Each rank owns MPIR_CVAR_MPIDO_SHM_LIMIT bytes of
 * it, in two regions:
 *
 *   staging   for payloads that do not fit in a control line; all its channels share it (staging.h)
 *   control   a control area for each of its channels */
#ifndef MPIDO_ARENA_H
#define MPIDO_ARENA_H

#include "transport/shm/control.h"
#include "transport/shm/region.h"

typedef struct {
    MPIDO_Shm_file file;
    MPIDO_Region staging, control;
    bool commits;      /* overcommit is off */
    int max_channels;  /* that a rank may have open */
    const char *zeros; /* as long as any chunk; read in place of a payload that has failed */
} MPIDO_Arena;

/* What a rank knows of its own portion. */
typedef struct {
    int owner; /* its node rank */
    int open_channels;
    int64_t unused;     /* the offset of the first control area that no channel has had */
    int64_t first_free; /* 1 + the offset of one that was given back; 0: there is none */
    struct MPIDO_Channel *retired; /* closed, but with posts that peers may still be reading */
} MPIDO_Portion;

extern MPIDO_Arena MPIDO_arena;
extern MPIDO_Portion MPIDO_portion;

/* The length of the file, or 0 if `limit` is too little for an arena. */
int64_t MPIDO_Arena_file_bytes(int owners, int64_t limit);

/* Once MPIDO_arena.file is open. False: no memory. */
bool MPIDO_Arena_init(int owner, int owners, int64_t limit);

/* Also closes the file. */
void MPIDO_Arena_finalize(void);

/* The most that one post holds in a channel of so many ranks, or 0 if staging is too short for such
 * a channel. It depends on nothing that differs between ranks, or changes. */
int64_t MPIDO_Arena_chunk_bytes(int ranks);

/* The offset of a control area of this rank, which is mapped, or -1. The area is as its last
 * channel left it. */
int64_t MPIDO_Arena_take_area(void);
void MPIDO_Arena_give_area(int64_t offset);

/* NULL if it cannot be mapped. */
static inline MPIDO_Control_area *MPIDO_Arena_area(int owner, int64_t offset)
{
    return (MPIDO_Control_area *)(void *)MPIDO_Region_address(&MPIDO_arena.control, owner, offset);
}

/* The start of this rank's staging, or NULL if it cannot be had. */
char *MPIDO_Arena_own_staging(void);

enum {
    MPIDO_LONGEST_PIECE = 128 * 1024, /* of a block, that a chunk is sized for */
    MPIDO_SHORTEST_CHUNK = 1024,
    MPIDO_SHORTEST_STRIPE = 256, /* a chunk also has at least this much for each rank */
    MPIDO_FEWEST_CHUNKS = 4,     /* that staging has room for, before any is set aside */
};

#endif
