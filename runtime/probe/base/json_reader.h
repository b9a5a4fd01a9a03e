/*
 * Reads JSON in place, one value at a time, with no allocation. A value of another type than the
 * one asked for is passed over. Bad syntax sets `failed`, which ends every loop.
 */
#ifndef PROBE_JSON_READER_H
#define PROBE_JSON_READER_H

#include <stdbool.h>
#include <stdint.h>

struct json_reader {
    char *at;
    int depth;
    bool first, failed;
};

/* Steps into an object ('{') or an array ('['). */
bool json_enter(struct json_reader *reader, char bracket);
/* The next key, whose value must then be read or skipped. NULL at the object's end. */
const char *json_next_key(struct json_reader *reader);
bool json_next_element(struct json_reader *reader);
const char *json_read_text(struct json_reader *reader);
uint64_t json_read_number(struct json_reader *reader, uint64_t otherwise);
bool json_read_true(struct json_reader *reader);
void json_skip(struct json_reader *reader);
/* Whether all was well formed, with nothing left over. */
bool json_finished(struct json_reader *reader);

#endif
