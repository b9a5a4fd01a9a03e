/* A process's resident memory, split by what it is for. The parts do not overlap. */
#ifndef SRC_BASE_SMAPS_H
#define SRC_BASE_SMAPS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { SMAPS_NAME_BYTES = 80, SMAPS_MAX_PARTS = 32, SMAPS_MAX_RANGES = 64 };

/* Addresses that an agent has named, such as those of its heap. Several may share a name. */
struct smaps_ranges {
    struct smaps_range {
        char name[SMAPS_NAME_BYTES];
        uint64_t start, end;
    } at[SMAPS_MAX_RANGES];
    size_t count;
};

struct smaps_parts {
    struct smaps_part {
        char id[SMAPS_NAME_BYTES], name[SMAPS_NAME_BYTES];
        int64_t resident_bytes;
        /* With each page divided among all that map it, which adds up over processes; or -1. */
        int64_t proportional_bytes;
    } at[SMAPS_MAX_PARTS];
    size_t count;
};

/* Reads an open /proc/PID/smaps. The kernel walks every resident page for it. */
bool smaps_split(int fd, const struct smaps_ranges *ranges, struct smaps_parts *parts);
/*
 * The same for a pid. Where the kernel refuses smaps, the parts are the three that it tells anyone:
 * anonymous memory, files and shared memory. False if the process is gone.
 */
bool smaps_read(pid_t pid, const struct smaps_ranges *ranges, struct smaps_parts *parts);

#endif
