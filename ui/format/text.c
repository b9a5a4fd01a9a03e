#include "ui/format/text.h"

#include <langinfo.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <wchar.h>

#include "src/base/problem.h"

static bool ascii_only;

void text_use_ascii(void)
{
    ascii_only = true;
}

static bool has_unicode(void)
{
    return !ascii_only && strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

const struct glyphs *text_glyphs(void)
{
    static const struct glyphs unicode = {{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
                                          {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"},
                                          "─",
                                          "│",
                                          "▼",
                                          "▲",
                                          "…",
                                          "µ",
                                          "└ ",
                                          "┬",
                                          "≤"};
    static const struct glyphs ascii = {{" ", "_", ".", ",", ":", "i", "l", "H", "#"},
                                        {"", "", "", "", "-", "-", "-", "-", "#"},
                                        "-",
                                        "|",
                                        "v",
                                        "^",
                                        "~",
                                        "u",
                                        "`-",
                                        "+",
                                        "<="};
    return has_unicode() ? &unicode : &ascii;
}

/* These have no width, but reorder or break the line around them. */
static bool steers_layout(wchar_t code)
{
    return code == 0x61c || (code >= 0x200e && code <= 0x200f) ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

struct character {
    const char *bytes;
    size_t size;
    int cells;
};

/* Steps over one character, and returns what stands for it. */
static struct character next_character(const char **text)
{
    const char *start = *text;
    wchar_t code = (unsigned char)*start;
    size_t size = 1;
    int cells = code >= ' ' && code < 0x7f ? 1 : -1;
    if (code >= 0x80 && has_unicode()) {
        size = mbrtowc(&code, start, strnlen(start, 4), &(mbstate_t){0});
        cells = size > 4 || steers_layout(code) ? -1 : wcwidth(code);
        size = size > 4 ? 1 : size;
    } else if (code >= 0xc0) {
        while (size < 4 && (start[size] & 0xc0) == 0x80)
            size++;
    }
    *text += size;
    return cells < 0 ? (struct character){"?", 1, 1} : (struct character){start, size, cells};
}

/* How many bytes at its start are printable ASCII, each one cell wide. */
static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] < 0x7f)
        length++;
    return length;
}

int text_width(const char *text)
{
    int cells = (int)plain_length(text);
    for (text += cells; *text;)
        cells += next_character(&text).cells;
    return cells;
}

size_t text_prefix_bytes(const char *text, int width)
{
    const char *fits = text;
    for (const char *next = text; *next && (width -= next_character(&next).cells) >= 0;)
        fits = next;
    return fits - text;
}

size_t text_line_bytes(const char *text, int width)
{
    char line[TEXT_BYTES];
    size_t size = strcspn(text, "\n"), fitting = text_prefix_bytes(text, width);
    if (fitting >= size && size < sizeof line)
        return size;
    size = fitting < sizeof line ? fitting : sizeof line - 1;
    const char *space = memrchr(text, ' ', size + 1);
    return space && space > text ? (size_t)(space - text) : size ? size : 1;
}

static int append(char *out, const char *text, int width)
{
    size_t size = strlen(out);
    int cells = 0, marks = 0;
    while (*text) {
        struct character character = next_character(&text);
        if (cells + character.cells > width || size + character.size + 4 >= TEXT_BYTES)
            break;
        /* A combining mark needs a letter of this text to sit on, and a cell holds only a few. */
        marks = character.cells ? 0 : marks + 1;
        if (marks && (!cells || marks > 3))
            continue;
        memcpy(out + size, character.bytes, character.size);
        size += character.size;
        cells += character.cells;
    }
    out[size] = '\0';
    return cells;
}

int text_fit(char out[static TEXT_BYTES], const char *text, int width)
{
    size_t plain = plain_length(text);
    if (!text[plain] && (int)plain <= width && plain < TEXT_BYTES) {
        memcpy(out, text, plain + 1);
        return (int)plain;
    }
    *out = '\0';
    if (width <= 0 || text_width(text) <= width)
        return append(out, text, width);
    int cells = append(out, text, width - 1);
    return cells + append(out, text_glyphs()->more, 1);
}

int text_fit_end(char out[static TEXT_BYTES], const char *text, int width)
{
    int left = text_width(text);
    if (width <= 1 || left <= width)
        return text_fit(out, text, width);
    while (left > width - 1)
        left -= next_character(&text).cells;
    *out = '\0';
    int cells = append(out, text_glyphs()->more, 1);
    return cells + append(out, text, width - 1);
}

void text_put(const char *text, FILE *out)
{
    while (*text) {
        struct character character = next_character(&text);
        fwrite(character.bytes, 1, character.size, out);
    }
}

void text_put_inert(const char *text, FILE *out, const char *(*escape)(char byte))
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const char *escaped = escape((char)*at);
        size_t more = *at >= 0xe0 && at[1] && at[2] ? 2 : *at >= 0xc0 && at[1] ? 1 : 0;
        wchar_t code = *at & (more ? 0x3f >> more : 0xff);
        for (size_t i = 1; i <= more; i++)
            code = code << 6 | (at[i] & 0x3f);
        bool control = *at < ' ' || *at == 0x7f || (more == 1 && code < 0xa0) ||
                       (*at < 0xf0 && steers_layout(code));
        if (escaped)
            fputs(escaped, out);
        else
            fputc(control ? '?' : *at, out);
        at += control && !escaped ? more : 0;
    }
}

int text_fail(int status, const char *format, ...)
{
    struct problem message;
    char line[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    text_fit(line, message.text, INT_MAX);
    fprintf(stderr, "gctop: %s\n", line);
    return status;
}
