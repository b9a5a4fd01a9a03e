/*
 * Writes JSON into a growing buffer. `key` is NULL for an array's element or a whole line.
 * Nothing fails on the spot: when memory or the line limit runs out, `failed` is set.
 */
#ifndef PROBE_OUT_H
#define PROBE_OUT_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/probe/count.h"

enum { OUT_MAX_BYTES = 16 << 20 };

struct out {
    char *data;
    size_t size, capacity;
    bool failed;
};

void out_object(struct out *out, const char *key);
void out_object_end(struct out *out);
void out_array(struct out *out, const char *key);
void out_array_end(struct out *out);
/* Writes nothing for NULL. Bytes that are not UTF-8 become U+FFFD. */
void out_text(struct out *out, const char *key, const char *text);
void out_number(struct out *out, const char *key, uint64_t number);
void out_bool(struct out *out, const char *key, bool value);
void out_hist(struct out *out, const char *key, const count_t hist[HIST_BUCKETS]);
void out_line_end(struct out *out);
void out_free(struct out *out);

#endif
