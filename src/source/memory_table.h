/* The `memory` table of a local process, which the monitor reads for itself at a bounded cost. */
#ifndef SRC_SOURCE_MEMORY_TABLE_H
#define SRC_SOURCE_MEMORY_TABLE_H

#include "src/model/sample.h"

struct memory_table;

struct memory_request {
    pid_t pid;
    double rss_bytes;
    const struct sample *ranges_from; /* whose `memory_ranges` name parts; or NULL */
    unsigned interval_ms;             /* the least between two readings, while RSS is level */
    size_t sharers;                   /* how many processes share the budget of 1% of a core */
};

/*
 * Reads the process's memory map if that is due, and returns the latest parts: a list to clear. A
 * large process is read on another thread, so its first rows come later. `*table` starts as NULL.
 */
struct rows memory_table_rows(struct memory_table **table, const struct memory_request *request);
void memory_table_close(struct memory_table **table);

#endif
