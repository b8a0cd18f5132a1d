#include "shm/remote.h"

#include <sys/random.h>
#include <sys/uio.h>
#include <unistd.h>

typedef ssize_t Copy(pid_t, const struct iovec *, unsigned long, const struct iovec *,
                     unsigned long, unsigned long);

/* The kernel stops short of 2 GiB in one call. */
static MPIDO_Status copy_all(Copy *copy, int pid, const void *mine, uint64_t theirs, int64_t bytes)
{
    for (int64_t done = 0; done < bytes;) {
        const struct iovec local = {MPIDO_Displace(mine, done), (size_t)(bytes - done)};
        const struct iovec remote = {(void *)(uintptr_t)(theirs + (uint64_t)done), local.iov_len};
        const ssize_t copied = copy(pid, &local, 1, &remote, 1, 0);
        if (copied <= 0)
            return MPIDO_COPY_FAILED;
        done += copied;
    }
    return MPIDO_OK;
}

MPIDO_Status MPIDO_Remote_read(int pid, void *to, uint64_t from, int64_t bytes)
{
    return copy_all(process_vm_readv, pid, to, from, bytes);
}

MPIDO_Status MPIDO_Remote_write(int pid, uint64_t to, const void *from, int64_t bytes)
{
    return copy_all(process_vm_writev, pid, from, to, bytes);
}

MPIDO_Remote_target MPIDO_Remote_offer(void)
{
    static uint64_t word;
    if (getrandom(&word, sizeof word, 0) < 0)
        return (MPIDO_Remote_target){0};
    return (MPIDO_Remote_target){getpid(), (uintptr_t)&word, word};
}

bool MPIDO_Remote_probe(const MPIDO_Remote_target *target)
{
    /* The value proves that the number names the right process, before anything is written. */
    const int pid = (int)target->pid;
    uint64_t word = 0;
    return pid && MPIDO_Remote_read(pid, &word, target->address, sizeof word) == MPIDO_OK &&
           word == target->value &&
           MPIDO_Remote_write(pid, target->address, &word, sizeof word) == MPIDO_OK;
}
