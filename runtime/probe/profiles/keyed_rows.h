/*
 * The bounded rows of a profile, found by a hash of what identifies them. When they run out, one
 * that has been idle for a minute gives way, and its counts go to the row of the others, in slot 0.
 * Every call needs slab_lock.
 */
#ifndef PROBE_KEYED_ROWS_H
#define PROBE_KEYED_ROWS_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/probe/base/count.h"

#define KEYED_ROW_IDLE_NS (60 * NS_PER_S)

enum { MAX_KEYED_ROWS = 4096 };

/* The first member of a row. */
struct keyed_row {
    uint64_t key, used_ns;
    uint32_t next;
};

struct keyed_rows {
    size_t row_bytes;
    /* Adds an idle row's counts to the others, or returns false to keep it. */
    bool (*evict)(void *row, void *others);
    uint64_t dropped; /* how often no row was left */
    size_t count, next_to_evict;
    struct keyed_storage *storage;
};

/* The row with that key, or NULL. */
void *keyed_rows_find(const struct keyed_rows *rows, uint64_t key);
/*
 * Finds the row or makes a zeroed one, and then sets `is_new`. If there is no room it is the row of
 * the others, whose key is 0. NULL if there is no memory.
 */
void *keyed_rows_use(struct keyed_rows *rows, uint64_t key, uint64_t now_ns, bool *is_new);
/* NULL past `count`. */
void *keyed_rows_at(const struct keyed_rows *rows, size_t slot);
size_t keyed_rows_slot(const struct keyed_rows *rows, const void *row);
/* The rows can be used again. */
void keyed_rows_free(struct keyed_rows *rows);

#endif
