#include "runtime/probe/base/json_writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append(struct json_writer *out, const char *bytes, size_t size)
{
    if (out->failed || !size)
        return;
    if (out->size + size > out->capacity) {
        size_t capacity = out->capacity ? out->capacity : 4096;
        while (capacity < out->size + size)
            capacity *= 2;
        char *data = capacity <= JSON_MAX_BYTES ? realloc(out->data, capacity) : NULL;
        if (!data) {
            out->failed = true;
            return;
        }
        out->data = data;
        out->capacity = capacity;
    }
    memcpy(out->data + out->size, bytes, size);
    out->size += size;
}

/* The length of the character here if JSON can hold it as it is, else 0. */
static size_t plain_length(const unsigned char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80)
        return *text >= ' ' && *text != '"' && *text != '\\';
    size_t length = *text >= 0xf8   ? 0
                    : *text >= 0xf0 ? 4
                    : *text >= 0xe0 ? 3
                    : *text >= 0xc0 ? 2
                                    : 0;
    uint32_t code = *text & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

static void append_quoted(struct json_writer *out, const char *text)
{
    append(out, "\"", 1);
    while (*text) {
        size_t run = 0, length;
        while ((length = plain_length((const unsigned char *)text + run)))
            run += length;
        append(out, text, run);
        text += run;
        if (*text) {
            char escape[8];
            unsigned char byte = *text++;
            append(out, escape,
                   snprintf(escape, sizeof escape, "\\u%04x", byte < 0x80 ? byte : 0xfffd));
        }
    }
    append(out, "\"", 1);
}

static void start_value(struct json_writer *out, const char *key)
{
    char last = out->size ? out->data[out->size - 1] : '\n';
    if (last != '{' && last != '[' && last != '\n')
        append(out, ",", 1);
    if (key) {
        append_quoted(out, key);
        append(out, ":", 1);
    }
}

void json_begin_object(struct json_writer *out, const char *key)
{
    start_value(out, key);
    append(out, "{", 1);
}

void json_end_object(struct json_writer *out)
{
    append(out, "}", 1);
}

void json_begin_array(struct json_writer *out, const char *key)
{
    start_value(out, key);
    append(out, "[", 1);
}

void json_end_array(struct json_writer *out)
{
    append(out, "]", 1);
}

void json_write_text(struct json_writer *out, const char *key, const char *text)
{
    if (!text)
        return;
    start_value(out, key);
    append_quoted(out, text);
}

void json_write_number(struct json_writer *out, const char *key, uint64_t number)
{
    char digits[20], *first = digits + sizeof digits;
    if (number > INT64_MAX)
        number = INT64_MAX;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    start_value(out, key);
    append(out, first, digits + sizeof digits - first);
}

void json_write_bool(struct json_writer *out, const char *key, bool value)
{
    start_value(out, key);
    append(out, value ? "true" : "false", value ? 4 : 5);
}

void json_write_hist(struct json_writer *out, const char *key, const count_t hist[HIST_BUCKETS])
{
    size_t used = HIST_BUCKETS;
    while (used && !count_get(&hist[used - 1]))
        used--;
    json_begin_array(out, key);
    for (size_t i = 0; i < used; i++)
        json_write_number(out, NULL, count_get(&hist[i]));
    json_end_array(out);
}

void json_end_line(struct json_writer *out)
{
    append(out, "\n", 1);
}

void json_writer_free(struct json_writer *out)
{
    free(out->data);
    *out = (struct json_writer){0};
}
