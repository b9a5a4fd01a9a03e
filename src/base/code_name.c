#include "src/base/code_name.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "src/base/problem.h"

/* Each step below shortens a name in place, and returns false if it found nothing to drop. */

static bool is_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || letter & 0x80;
}

static bool erase(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
    return true;
}

/* The colon of "file.c:12", or NULL. */
static char *find_line(char *name)
{
    for (char *dot = name; (dot = strchr(dot, '.')); dot++) {
        char *colon = dot + 1;
        while (isalpha((unsigned char)*colon))
            colon++;
        if (colon > dot + 1 && *colon == ':' && isdigit((unsigned char)colon[1]))
            return colon;
    }
    return NULL;
}

static char *start_of_file(const char *name, char *line)
{
    while (line > name && !strchr(" (", line[-1]))
        line--;
    return line;
}

static bool drop_folder(char *name)
{
    for (char *slash = name; (slash = strchr(slash, '/')); slash++) {
        char *start = slash;
        while (start > name && !strchr(" (=", start[-1]))
            start--;
        /* Neither Erlang's arity nor a rate is a path. */
        if (!isdigit((unsigned char)slash[1]) &&
            strcspn(slash + 1, "./") < strcspn(slash + 1, " )"))
            return erase(start, slash + 1);
    }
    return false;
}

static bool empty_brackets(char *name, char opening, char closing)
{
    const char *line = find_line(name);
    for (char *start = name + 1; *name && (start = strchr(start, opening)); start++) {
        char *end = start + 1;
        for (int depth = 1; *end && (depth += (*end == opening) - (*end == closing));)
            end++;
        bool holds_line = line > start && line < end;
        if (*end && is_word(start[-1]) && !holds_line && !isdigit((unsigned char)start[1]))
            return erase(start, end + 1);
    }
    return false;
}

static bool drop_parameters(char *name)
{
    return empty_brackets(name, '<', '>') || empty_brackets(name, '(', ')');
}

/* The length of "name." or "name::" at the start of a text, if another name follows; or 0. */
static size_t qualifier_length(const char *text)
{
    const char *end = text;
    while (is_word(*end))
        end++;
    if (end == text || isdigit((unsigned char)*text))
        return 0;
    end += end[0] == ':' && end[1] == ':' ? 2 : *end && strchr(".#:", *end) ? 1 : 0;
    return !is_word(end[-1]) && (is_word(*end) || *end == '<') && !isdigit((unsigned char)*end)
               ? (size_t)(end - text)
               : 0;
}

/* Drops the first qualifier of a name that has more than `kept` of them. `file` keeps its own. */
static bool drop_qualifier(char *name, int kept, const char *file)
{
    for (char *at = name; *at; at++) {
        int count = 0;
        if ((at > name && !strchr(" ('`", at[-1])) || at == file)
            continue;
        for (const char *next = at; qualifier_length(next); next += qualifier_length(next))
            count++;
        if (count > kept)
            return erase(at, at + qualifier_length(at));
    }
    return false;
}

/* A lock that is named by a line may have its address after that. */
static bool drop_address(char *name)
{
    char *line = find_line(name), *address = line ? strstr(line, " 0x") : NULL;
    return address && erase(address, strchr(address, '\0'));
}

/* Words with no line among them may be a title or a queue's name, in which a dot means nothing. */
static bool drop_package(char *name)
{
    char *line = find_line(name);
    if (strstr(name, ".so") || (!line && strchr(name, ' ') && !strstr(name, "::")))
        return false;
    return drop_qualifier(name, 1, line ? start_of_file(name, line) : NULL);
}

/* "function+0x1f (libc.so.6)" and "function libc.so.6+0x1f" lose their module. */
static bool drop_module(char *name)
{
    char *module = strstr(name, " ("), *offset = strstr(name, "+0x"), *space = strrchr(name, ' ');
    if (!module && space && offset > space)
        return erase(space, strchr(space, '\0'));
    if (module && !find_line(module) && (offset || strstr(module, ".so")))
        return erase(module, strchr(module, '\0'));
    if (offset && module && offset < module)
        return erase(offset, module);
    return false;
}

/* "Store.put(Store.java:71)" and "store.rb:71:in 'Store#put'" become "Store.put:71". */
static bool drop_file(char *name)
{
    char *line = find_line(name), number[16];
    if (!line)
        return false;
    const char *file = start_of_file(name, line), *function = name, *end = file;
    int digits = (int)strspn(line + 1, "0123456789");
    if (file == name && strncmp(line + 1 + digits, ":in ", 4) == 0) {
        function = line + 1 + digits + 4;
        function += strspn(function, "'`");
        end = function + strcspn(function, "'");
    }
    /* In "Mutex store.rb:12" the word is a type, and the file is what tells it from others. */
    bool is_type = isupper((unsigned char)*name) && name + strcspn(name, " :.#(") + 1 == file &&
                   file[-1] == ' ';
    if (function == name && (file == name || is_type))
        return false;
    while (end > function && strchr(" (", end[-1]))
        end--;
    if (end == function)
        return false;
    snprintf(number, sizeof number, "%.*s", digits + 1, line);
    memmove(name, function, end - function);
    memcpy(name + (end - function), number, strlen(number) + 1);
    return true;
}

static bool is_longer(const char *text, int cells)
{
    for (; *text; text++)
        cells -= (*text & 0xc0) != 0x80;
    return cells < 0;
}

const char *code_name_shorten(char *out, size_t size, const char *text, int cells)
{
    static bool (*const steps[])(char *) = {drop_folder, drop_parameters, drop_address,
                                            drop_package, drop_module};
    size_t length = strnlen(text, size - 1);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    *(char *)mempcpy(out, text, length) = '\0';
    for (size_t step = 0; step < LENGTH(steps); step++)
        while (is_longer(out, cells) && steps[step](out)) {
        }
    bool is_function = is_longer(out, cells) && drop_file(out);
    is_function |= !strchr(out, ' ') && !find_line(out) && !strstr(out, "+0x");
    while (is_function && is_longer(out, cells) && drop_qualifier(out, 0, NULL)) {
    }
    return out;
}

/* Up to a frame's parameters or its place. The bracket in Go's "pkg.(*T).m" is neither. */
static size_t function_length(const char *frame)
{
    const char *at = frame;
    while ((at = strchr(at, '(')) && (at == frame || at[-1] == '.'))
        at++;
    return at ? (size_t)(at - frame) : strlen(frame);
}

bool code_name_same_function(const char *a, const char *b)
{
    size_t length = function_length(a);
    return length == function_length(b) && memcmp(a, b, length) == 0;
}
