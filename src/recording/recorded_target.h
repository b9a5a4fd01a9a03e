#ifndef RECORDING_RECORDED_TARGET_H
#define RECORDING_RECORDED_TARGET_H

#include <stdint.h>
#include <sys/types.h>

/* One run of one process. */
struct recorded_target {
    pid_t pid;
    char name[128], runtime[32];
    bool is_tree;        /* the sum of other targets */
    size_t sample_count; /* at least 1 */
    int64_t first_ms, last_ms;
};

#endif
