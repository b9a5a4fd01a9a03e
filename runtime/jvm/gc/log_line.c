#include "runtime/jvm/gc/log_line.h"

#include <stdio.h>
#include <string.h>

#include "runtime/probe/base/count.h"

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool skip(const char **text, const char *prefix)
{
    bool found = starts_with(*text, prefix);
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

uint64_t log_line_number(const char **text, uint64_t unit)
{
    const char *at = *text;
    uint64_t value = 0;
    if (!is_digit(*at))
        return GCTOP_UNKNOWN;
    for (; is_digit(*at); at++)
        value = value * 10 + (*at - '0') * unit;
    /* The JVM writes the decimal mark of its locale. */
    if ((*at == '.' || *at == ',') && is_digit(at[1]))
        for (at++; is_digit(*at); at++)
            value += (*at - '0') * (unit /= 10);
    *text = at;
    return value;
}

uint64_t log_line_size(const char **text)
{
    static const char units[] = "BKMG";
    const char *at = *text;
    uint64_t value = log_line_number(&at, 1);
    const char *unit = value != GCTOP_UNKNOWN && *at ? strchr(units, *at) : NULL;
    if (!unit)
        return GCTOP_UNKNOWN;
    *text = at + 1;
    return value << 10 * (unit - units);
}

bool log_line_parenthesis(const char *text, int nth, char *remark, size_t size)
{
    const char *start = NULL;
    for (int depth = 0; *text; text++) {
        if (*text == '(' && depth++ == 0)
            start = text + 1;
        if (*text == ')' && depth > 0 && --depth == 0 && nth-- == 0) {
            snprintf(remark, size, "%.*s", (int)(text - start), start);
            return true;
        }
    }
    return false;
}

static void cut_at(char *text, char *end)
{
    while (end > text && (end[-1] == ' ' || end[-1] == ':'))
        end--;
    *end = '\0';
}

static void cut_duration(struct log_line *parsed, char *text)
{
    char *space = strrchr(text, ' ');
    if (!space)
        return;
    const char *at = space + 1;
    bool in_ms = strstr(at, "ms");
    uint64_t duration_ns = log_line_number(&at, in_ms ? NS_PER_MS : NS_PER_S);
    if (duration_ns == GCTOP_UNKNOWN || strcmp(at, in_ms ? "ms" : "s") != 0)
        return;
    parsed->duration_ns = duration_ns;
    cut_at(text, space);
}

/* "49M->32M(64M)", or ZGC's "54M(84%)->38M(59%)". */
static void cut_sizes(struct log_line *parsed, char *text)
{
    char *space = strrchr(text, ' ');
    const char *after = space ? strstr(space, "->") : NULL;
    if (!after)
        return;
    const char *before = space + 1;
    after += 2;
    uint64_t before_bytes = log_line_size(&before), after_bytes = log_line_size(&after);
    if (before_bytes == GCTOP_UNKNOWN || after_bytes == GCTOP_UNKNOWN)
        return;
    parsed->before_bytes = before_bytes;
    parsed->after_bytes = after_bytes;
    cut_at(text, space);
}

static bool read_decorators(struct log_line *parsed, const char **at)
{
    static const char *const tags[] = {"gc",      "gc,start",  "gc,phases",   "gc,marking",
                                       "gc,heap", "safepoint", "gc,ergo,ihop"};
    if (!skip(at, "[") || (parsed->at_ns = log_line_number(at, 1)) == GCTOP_UNKNOWN ||
        !skip(at, "ns"))
        return false;
    *at += strspn(*at, " ");
    if (!skip(at, "]["))
        return false;
    size_t length = strcspn(*at, " ]");
    for (parsed->tag = 0; parsed->tag < LENGTH(tags); parsed->tag++) {
        if (strlen(tags[parsed->tag]) == length && skip(at, tags[parsed->tag])) {
            *at += strspn(*at, " ");
            return skip(at, "]");
        }
    }
    return false;
}

bool log_line_parse(struct log_line *parsed, char *line)
{
    const char *at = line;
    *parsed = (struct log_line){.id = NO_ID,
                                .before_bytes = GCTOP_UNKNOWN,
                                .after_bytes = GCTOP_UNKNOWN,
                                .duration_ns = GCTOP_UNKNOWN};
    if (!read_decorators(parsed, &at))
        return false;
    if (skip(&at, " GC(")) {
        parsed->id = (uint32_t)log_line_number(&at, 1);
        if (!skip(&at, ")"))
            return false;
    }
    /* ZGC writes y for the young generation in a minor collection, and Y in a major one. */
    if (skip(&at, " y:") || skip(&at, " Y:"))
        parsed->generation = 'Y';
    else if (skip(&at, " O:"))
        parsed->generation = 'O';
    char *text = line + (at - line) + strspn(at, " ");
    parsed->text = text;
    if (parsed->tag < TAG_HEAP) {
        cut_duration(parsed, text);
        cut_sizes(parsed, text);
    }
    return true;
}
