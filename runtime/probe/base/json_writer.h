/*
 * Writes JSON into a growing buffer. `key` is NULL for an array's element or a whole line.
 * Nothing fails on the spot: when memory or the line limit runs out, `failed` is set.
 */
#ifndef PROBE_JSON_WRITER_H
#define PROBE_JSON_WRITER_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/probe/base/count.h"

enum { JSON_MAX_BYTES = 16 << 20 };

struct json_writer {
    char *data;
    size_t size, capacity;
    bool failed;
};

void json_begin_object(struct json_writer *out, const char *key);
void json_end_object(struct json_writer *out);
void json_begin_array(struct json_writer *out, const char *key);
void json_end_array(struct json_writer *out);
/* Writes nothing for NULL. Bytes that are not UTF-8 become U+FFFD. */
void json_write_text(struct json_writer *out, const char *key, const char *text);
void json_write_number(struct json_writer *out, const char *key, uint64_t number);
void json_write_bool(struct json_writer *out, const char *key, bool value);
void json_end_line(struct json_writer *out);
void json_writer_free(struct json_writer *out);

#endif
