/*
 * Each process's share of the resident memory (PSS), in which a page that several of them map
 * counts once. To read it makes the kernel walk the process's pages, so it is read for at most a
 * hundredth of the time. In between, it follows the process's anonymous memory.
 */
#ifndef SRC_BASE_SHARED_MEMORY_H
#define SRC_BASE_SHARED_MEMORY_H

#include <stddef.h>

#include "runtime/common/procfs.h"

/* Zeroed memory is an empty one. */
struct shared_memory {
    struct memory_share {
        pid_t pid;
        int64_t share_bytes, anonymous_bytes; /* when it was read; the first is -1 if refused */
    } * shares;
    size_t count;
    uint64_t next_reading_ns;
};

/* Before each round. If it is time, reads them all, as one's share depends on the others. */
void shared_memory_begin(struct shared_memory *memory, const pid_t *pids);
/* -1 if the kernel refuses. */
int64_t shared_memory_share(struct shared_memory *memory, pid_t pid,
                            const struct procfs_status *status);
void shared_memory_clear(struct shared_memory *memory);

#endif
