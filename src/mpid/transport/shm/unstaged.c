/* Payloads that a reader cannot use in place, and so copies to private memory first.
 *
 * A writer whose staging is all held by other channels posts from private memory. Its readers get
 * the payload by cross-memory attach if that is permitted, and otherwise through their mailboxes:
 *
 *   1. The reader writes which part it wants, and gives the writer the turn.
 *   2. The writer, at its next poll, copies 112 bytes in, and gives the turn back.
 *
 * That is slow, but needs no shared memory beyond the control areas. The writer stays in the call
 * until all such posts are acknowledged. Each post tries for staging anew.
 *
 * A reader that cannot map a writer's staging reads it through the arena's file. */
#include "transport/shm/channel.h"

#include <string.h>
#include <unistd.h>

#include "transport/shm/single_copy.h"
#include "util/pool.h"

typedef struct {
    uint64_t flag; /* of the post */
    int64_t bytes, done;
    _Alignas(MPIDO_CACHE_LINE) char payload[];
} Copy;

typedef struct MPIDO_Copies {
    Copy *being_asked_for; /* what the mailbox is in use for */
    Copy *of[];            /* the latest from each peer */
} Copies;

/* ---- The reader ---- */

static Copies *copies_of(MPIDO_Channel *channel)
{
    const size_t bytes = sizeof(Copies) + (size_t)channel->size * sizeof(Copy *);
    if (!channel->copies && (channel->copies = MPIDO_Pool_take((int64_t)bytes))) {
        memset(channel->copies, 0, bytes);
        channel->uses_private_memory = true;
    }
    return channel->copies;
}

static bool read_at_once(const MPIDO_Channel *channel, int peer, const MPIDO_Control_line *line,
                         char *to)
{
    if (line->buffer.place.offset == MPIDO_UNSTAGED)
        return MPIDO_single_copy.permitted &&
               MPIDO_Single_copy_read(channel->peers[peer].area->pid, to, line->buffer.address,
                                      line->bytes) == MPIDO_OK;
    const MPIDO_Region *staging = &MPIDO_arena.staging;
    return pread(staging->descriptor, to, (size_t)line->bytes,
                 MPIDO_Region_in_file(staging, line->buffer.place.owner,
                                      line->buffer.place.offset)) == line->bytes;
}

/* NULL if the post is lost. */
static Copy *copy_for(MPIDO_Channel *channel, int peer, const MPIDO_Control_line *line)
{
    Copies *copies = copies_of(channel);
    if (!copies)
        return NULL;
    const uint64_t flag = atomic_load_explicit(&line->flag, memory_order_relaxed);
    Copy *copy = copies->of[peer];
    if (copy && copy->flag == flag)
        return copy;
    MPIDO_ASSERT(!copy || copy != copies->being_asked_for);
    MPIDO_Pool_give(copy);
    if (!(copy = copies->of[peer] = MPIDO_Pool_take((int64_t)sizeof *copy + line->bytes)))
        return NULL;
    copy->flag = flag;
    copy->bytes = line->bytes;
    copy->done = read_at_once(channel, peer, line, copy->payload) ? copy->bytes : 0;
    if (copy->done > 0 || line->buffer.place.offset == MPIDO_UNSTAGED)
        return copy;
    MPIDO_Pool_give(copy);
    return copies->of[peer] = NULL;
}

/* Returns whether the mailbox is free for another question. */
static bool take_answer(MPIDO_Channel *channel)
{
    const MPIDO_Mailbox *mailbox = &channel->area->mailbox;
    Copy *copy = channel->copies->being_asked_for;
    if (!copy)
        return true;
    if (atomic_load_explicit(&mailbox->asked, memory_order_acquire))
        return false;
    const int64_t bytes = MPIDO_Min(MPIDO_INLINE_BYTES, copy->bytes - copy->done);
    memcpy(copy->payload + copy->done, mailbox->answer, (size_t)bytes);
    copy->done += bytes;
    channel->copies->being_asked_for = NULL;
    channel->events++;
    return true;
}

static void ask(MPIDO_Channel *channel, int peer, int line, Copy *copy)
{
    MPIDO_Mailbox *mailbox = &channel->area->mailbox;
    mailbox->line = line;
    mailbox->offset = copy->done;
    atomic_store_explicit(&mailbox->asked, peer + 1, memory_order_release);
    channel->copies->being_asked_for = copy;
    channel->events++;
}

/* NULL if it takes a copy. */
static const char *in_place(const MPIDO_Control_line *line)
{
    const MPIDO_Staging_place place = line->buffer.place;
    return place.offset == MPIDO_UNSTAGED
               ? NULL
               : MPIDO_Region_address(&MPIDO_arena.staging, place.owner, place.offset);
}

MPIDO_Post MPIDO_Channel_fetch(MPIDO_Channel *channel, int peer, int64_t number)
{
    const int index = MPIDO_Channel_line(channel, number);
    const MPIDO_Control_line *line = &channel->peers[peer].area->lines[index];
    MPIDO_Post post = {in_place(line), line->bytes, line->detail};
    if (post.payload && line->buffer.has_one_reader)
        MPIDO_Channel_begin_sole_read(channel, number, line, post.payload);
    Copy *copy = post.payload ? NULL : copy_for(channel, peer, line);
    if (copy) {
        if (take_answer(channel) && copy->done < copy->bytes)
            ask(channel, peer, index, copy);
        if (copy->done < copy->bytes) {
            channel->awaited = peer;
            return (MPIDO_Post){0};
        }
        post.payload = copy->payload;
    } else if (!post.payload) {
        post = (MPIDO_Post){MPIDO_arena.zeros, MPIDO_POST_LOST, line->detail};
    }
    channel->events++;
    return post;
}

/* A question is still open only if the ranks' arguments differed, and the call has failed. */
static void drop_copies(MPIDO_Channel *channel)
{
    if (!channel->copies)
        return;
    if (channel->copies->being_asked_for)
        atomic_store_explicit(&channel->area->mailbox.asked, 0, memory_order_relaxed);
    for (int peer = 0; peer < channel->size; peer++)
        MPIDO_Pool_give(channel->copies->of[peer]);
    MPIDO_Pool_give(channel->copies);
    channel->copies = NULL;
}

/* ---- The writer ---- */

static bool has_unstaged_posts(const MPIDO_Channel *channel)
{
    for (int index = 0; index < MPIDO_CONTROL_LINES; index++)
        if (channel->own_lines[index].unstaged)
            return true;
    return false;
}

static void answer(MPIDO_Channel *channel, MPIDO_Mailbox *mailbox)
{
    const MPIDO_Unstaged *unstaged = channel->own_lines[mailbox->line].unstaged;
    if (!unstaged || mailbox->offset >= unstaged->bytes)
        return;
    memcpy(mailbox->answer, unstaged->payload + mailbox->offset,
           (size_t)MPIDO_Min(MPIDO_INLINE_BYTES, unstaged->bytes - mailbox->offset));
    atomic_store_explicit(&mailbox->asked, 0, memory_order_release);
    channel->events++;
}

/* A peer that has left this call may have given its area to another channel. It has then moved its
 * ack on, before it asked anything there. */
void MPIDO_Channel_serve(MPIDO_Channel *channel)
{
    for (int peer = 0; peer < channel->size && has_unstaged_posts(channel); peer++) {
        MPIDO_Control_area *area = channel->peers[peer].area;
        if (atomic_load_explicit(&area->mailbox.asked, memory_order_acquire) == channel->rank + 1 &&
            atomic_load_explicit(&area->ack_call, memory_order_acquire) == channel->call)
            answer(channel, &area->mailbox);
    }
}

bool MPIDO_Channel_peer_is_done(const MPIDO_Channel *channel, int peer)
{
    const MPIDO_Control_area *area = channel->peers[peer].area;
    const uint64_t call = atomic_load_explicit(&area->ack_call, memory_order_acquire);
    if (call != channel->call)
        return call > channel->call;
    return atomic_load_explicit(&area->ack_posts, memory_order_acquire) == MPIDO_ACK_DRAINING &&
           !(channel->copies && channel->copies->being_asked_for);
}

bool MPIDO_Channel_drain(MPIDO_Channel *channel)
{
    drop_copies(channel);
    MPIDO_Channel_ack(channel, MPIDO_ACK_DRAINING - 1);
    for (int index = 0; index < MPIDO_CONTROL_LINES; index++) {
        MPIDO_Own_line *own = &channel->own_lines[index];
        if (own->unstaged && !MPIDO_Channel_line_is_free(channel, own))
            return false;
        MPIDO_Pool_give(own->unstaged);
        own->unstaged = NULL;
    }
    channel->uses_private_memory = false;
    return true;
}
