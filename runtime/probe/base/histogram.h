/*
 * Counts durations by their power of two, and within it by eighths, so that a percentile is right
 * to 6%. It holds no pointer, and zeroed memory is a valid start.
 */
#ifndef PROBE_HISTOGRAM_H
#define PROBE_HISTOGRAM_H

#include "runtime/probe/base/json_writer.h"

/* The last bucket takes everything from nine minutes up. */
enum { HIST_BUCKETS = 40, HIST_PARTS = 8 };

struct histogram {
    count_t buckets[HIST_BUCKETS];
    /* Half the size, as there is one for each contended lock. They are not sent once one wraps. */
    _Atomic uint32_t parts[HIST_BUCKETS][HIST_PARTS];
};

void histogram_add(struct histogram *histogram, uint64_t duration_ns);
void histogram_merge(struct histogram *into, const struct histogram *from);
/* Writes the buckets under `key`, and their parts under `key`_fine. */
void histogram_write(const struct histogram *histogram, const char *key, struct json_writer *out);

#endif
