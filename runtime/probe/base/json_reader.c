#include "runtime/probe/base/json_reader.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 32 };

static char peek(struct json_reader *reader)
{
    reader->at += strspn(reader->at, " \t\r\n");
    return reader->failed ? '\0' : *reader->at;
}

static bool take(struct json_reader *reader, const char *word)
{
    size_t length = strlen(word);
    if (!peek(reader) || strncmp(reader->at, word, length) != 0)
        return false;
    reader->at += length;
    return true;
}

static bool require(struct json_reader *reader, bool condition)
{
    reader->failed |= !condition;
    return !reader->failed;
}

bool json_enter(struct json_reader *reader, char bracket)
{
    if (peek(reader) != bracket) {
        json_skip(reader);
        return false;
    }
    reader->at++;
    reader->first = true;
    return require(reader, ++reader->depth <= MAX_DEPTH);
}

static bool next(struct json_reader *reader, const char *closer)
{
    bool first = reader->first;
    reader->first = false;
    if (take(reader, closer)) {
        reader->depth--;
        return false;
    }
    return require(reader, first || take(reader, ","));
}

const char *json_next_key(struct json_reader *reader)
{
    if (!next(reader, "}") || !require(reader, peek(reader) == '"'))
        return NULL;
    const char *key = json_read_text(reader);
    return require(reader, take(reader, ":")) ? key : NULL;
}

bool json_next_element(struct json_reader *reader)
{
    return next(reader, "]");
}

static uint32_t read_hex(struct json_reader *reader)
{
    char digits[5] = "";
    strncat(digits, reader->at, 4);
    if (!require(reader, strspn(digits, "0123456789abcdefABCDEF") == 4))
        return 0;
    reader->at += 4;
    return strtoul(digits, NULL, 16);
}

/* Decodes what follows \u. Its UTF-8 is always shorter than the escape, so it fits in place. */
static char *unescape_code(struct json_reader *reader, char *to)
{
    uint32_t code = read_hex(reader);
    if (code >= 0xd800 && code < 0xdc00 && strncmp(reader->at, "\\u", 2) == 0) {
        reader->at += 2;
        code = 0x10000 + ((code & 0x3ff) << 10 | (read_hex(reader) & 0x3ff));
    }
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)((more ? 0xff80 >> more : 0) | code >> 6 * more);
    while (more--)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return to;
}

const char *json_read_text(struct json_reader *reader)
{
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (peek(reader) != '"') {
        json_skip(reader);
        return NULL;
    }
    char *text = ++reader->at, *to = text;
    while (require(reader, *reader->at)) {
        char byte = *reader->at++;
        if (byte == '"') {
            *to = '\0';
            return text;
        }
        if (byte != '\\') {
            *to++ = byte;
        } else if (*reader->at == 'u') {
            reader->at++;
            to = unescape_code(reader, to);
        } else if (require(reader, *reader->at && strchr(escapes, *reader->at))) {
            *to++ = meanings[strchr(escapes, *reader->at++) - escapes];
        }
    }
    return NULL;
}

uint64_t json_read_number(struct json_reader *reader, uint64_t otherwise)
{
    char first = peek(reader);
    uint64_t number = first >= '0' && first <= '9' ? strtoull(reader->at, NULL, 10) : otherwise;
    json_skip(reader);
    return number;
}

bool json_read_true(struct json_reader *reader)
{
    if (take(reader, "true"))
        return true;
    json_skip(reader);
    return false;
}

void json_skip(struct json_reader *reader)
{
    char first = peek(reader);
    if (first == '{') {
        for (json_enter(reader, first); json_next_key(reader);)
            json_skip(reader);
    } else if (first == '[') {
        for (json_enter(reader, first); json_next_element(reader);)
            json_skip(reader);
    } else if (first == '"') {
        json_read_text(reader);
    } else if (first == '-' || (first >= '0' && first <= '9')) {
        reader->at += strspn(reader->at, "0123456789+-.eE");
    } else {
        require(reader, take(reader, "true") || take(reader, "false") || take(reader, "null"));
    }
}

bool json_finished(struct json_reader *reader)
{
    return !peek(reader) && !reader->failed;
}
