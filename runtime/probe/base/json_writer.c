#include "runtime/probe/base/json_writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/probe/base/utf8.h"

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
static size_t plain_length(const char *text)
{
    if (*text & 0x80)
        return utf8_length(text);
    return *text >= ' ' && *text != '"' && *text != '\\';
}

static void append_quoted(struct json_writer *out, const char *text)
{
    append(out, "\"", 1);
    while (*text) {
        size_t run = 0, length;
        while ((length = plain_length(text + run)))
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

void json_end_line(struct json_writer *out)
{
    append(out, "\n", 1);
}

void json_writer_free(struct json_writer *out)
{
    free(out->data);
    *out = (struct json_writer){0};
}
