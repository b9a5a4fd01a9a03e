#include "runtime/probe/scan.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 32 };

static char peek(struct scan *scan)
{
    scan->at += strspn(scan->at, " \t\r\n");
    return scan->failed ? '\0' : *scan->at;
}

static bool take(struct scan *scan, const char *word)
{
    size_t length = strlen(word);
    if (!peek(scan) || strncmp(scan->at, word, length) != 0)
        return false;
    scan->at += length;
    return true;
}

static bool require(struct scan *scan, bool condition)
{
    scan->failed |= !condition;
    return !scan->failed;
}

bool scan_enter(struct scan *scan, char bracket)
{
    if (peek(scan) != bracket) {
        scan_skip(scan);
        return false;
    }
    scan->at++;
    scan->first = true;
    return require(scan, ++scan->depth <= MAX_DEPTH);
}

static bool next(struct scan *scan, const char *closer)
{
    bool first = scan->first;
    scan->first = false;
    if (take(scan, closer)) {
        scan->depth--;
        return false;
    }
    return require(scan, first || take(scan, ","));
}

const char *scan_member(struct scan *scan)
{
    if (!next(scan, "}") || !require(scan, peek(scan) == '"'))
        return NULL;
    const char *key = scan_text(scan);
    return require(scan, take(scan, ":")) ? key : NULL;
}

bool scan_element(struct scan *scan)
{
    return next(scan, "]");
}

static uint32_t read_hex(struct scan *scan)
{
    char digits[5] = "";
    strncat(digits, scan->at, 4);
    if (!require(scan, strspn(digits, "0123456789abcdefABCDEF") == 4))
        return 0;
    scan->at += 4;
    return strtoul(digits, NULL, 16);
}

/* Decodes what follows \u. Its UTF-8 is always shorter than the escape, so it fits in place. */
static char *unescape_code(struct scan *scan, char *to)
{
    uint32_t code = read_hex(scan);
    if (code >= 0xd800 && code < 0xdc00 && strncmp(scan->at, "\\u", 2) == 0) {
        scan->at += 2;
        code = 0x10000 + ((code & 0x3ff) << 10 | (read_hex(scan) & 0x3ff));
    }
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)((more ? 0xff80 >> more : 0) | code >> 6 * more);
    while (more--)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return to;
}

const char *scan_text(struct scan *scan)
{
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (peek(scan) != '"') {
        scan_skip(scan);
        return NULL;
    }
    char *text = ++scan->at, *to = text;
    while (require(scan, *scan->at)) {
        char byte = *scan->at++;
        if (byte == '"') {
            *to = '\0';
            return text;
        }
        if (byte != '\\') {
            *to++ = byte;
        } else if (*scan->at == 'u') {
            scan->at++;
            to = unescape_code(scan, to);
        } else if (require(scan, *scan->at && strchr(escapes, *scan->at))) {
            *to++ = meanings[strchr(escapes, *scan->at++) - escapes];
        }
    }
    return NULL;
}

uint64_t scan_number(struct scan *scan, uint64_t otherwise)
{
    char first = peek(scan);
    uint64_t number = first >= '0' && first <= '9' ? strtoull(scan->at, NULL, 10) : otherwise;
    scan_skip(scan);
    return number;
}

bool scan_true(struct scan *scan)
{
    if (take(scan, "true"))
        return true;
    scan_skip(scan);
    return false;
}

void scan_skip(struct scan *scan)
{
    char first = peek(scan);
    if (first == '{') {
        for (scan_enter(scan, first); scan_member(scan);)
            scan_skip(scan);
    } else if (first == '[') {
        for (scan_enter(scan, first); scan_element(scan);)
            scan_skip(scan);
    } else if (first == '"') {
        scan_text(scan);
    } else if (first == '-' || (first >= '0' && first <= '9')) {
        scan->at += strspn(scan->at, "0123456789+-.eE");
    } else {
        require(scan, take(scan, "true") || take(scan, "false") || take(scan, "null"));
    }
}

bool scan_finished(struct scan *scan)
{
    return !peek(scan) && !scan->failed;
}
