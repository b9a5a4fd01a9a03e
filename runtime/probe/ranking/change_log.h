/* For the rows that have changed since a baseline, their counters as they stood at it. */
#ifndef PROBE_CHANGE_LOG_H
#define PROBE_CHANGE_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed memory is a valid start, once `width` is set. */
struct change_log {
    size_t width; /* counters a row */
    size_t count, capacity;
    uint32_t *slots;    /* in the order in which they were added */
    uint64_t *counters; /* `width` for each of those */
    uint32_t *index;    /* open addressing by slot: a position + 1, or 0 */
};

/* The slot's counters, or NULL. */
uint64_t *change_log_find(const struct change_log *log, size_t slot);
/* Room for the counters of a slot that is not in the log; NULL if memory ran out. */
uint64_t *change_log_add(struct change_log *log, size_t slot);
/* Empties the log, which can be used again. */
void change_log_free(struct change_log *log);

#endif
