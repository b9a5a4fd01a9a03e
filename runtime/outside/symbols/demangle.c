#include "runtime/outside/symbols/demangle.h"

#include <libiberty/demangle.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From libstdc++, whose header for it is C++. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* How much of the text is an operator's name, whose brackets and spaces are not what they seem. */
static size_t operator_length(const char *text)
{
    if (!starts_with(text, "operator"))
        return 0;
    const char *sign = text + strlen("operator");
    if (starts_with(sign, "()"))
        return sign + 2 - text;
    return sign + (*sign == ' ' ? strcspn(sign, "(<") : strspn(sign, "<>=-[]")) - text;
}

static const char *past_brackets(const char *text)
{
    int depth = 0;
    do
        depth += (strchr("(<[", *text) != NULL) - (strchr(")>]", *text) != NULL);
    while (*++text && depth > 0);
    return text;
}

static const char *past_qualifiers(const char *text)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
    for (size_t i = 0; i < sizeof qualifiers / sizeof *qualifiers; i++)
        if (starts_with(text, qualifiers[i]))
            text += strlen(qualifiers[i]);
    return text;
}

/* In place: the result is never the longer. */
static void shorten(char *name)
{
    char *to = name;
    for (const char *from = name; *from;) {
        size_t length = operator_length(from);
        if (starts_with(from, "(anonymous namespace)::")) {
            from += strlen("(anonymous namespace)::");
        } else if (strchr("(<[", *from)) {
            from = past_qualifiers(past_brackets(from));
        } else if (*from == ' ') {
            /* Before a space comes a return type, unless a note in brackets follows. */
            to = strchr("(<[", *++from) ? to : name;
        } else {
            length += !length;
            memmove(to, from, length);
            to += length;
            from += length;
        }
    }
    *to = '\0';
}

/* In place: `<a::B<T> as c::D>::f::<U>` becomes `a::B::f`. */
static void shorten_rust(char *name)
{
    char *to = name;
    int depth = 0;
    /* The depth at which the path continues, once inside `<Type` at its start. */
    int kept_depth = 0;
    for (const char *from = name; *from; from++) {
        if (*from == '<') {
            kept_depth += to == name && depth == kept_depth;
            depth++;
        } else if (*from == '>' && (from == name || from[-1] != '-')) {
            depth--;
            kept_depth = kept_depth < depth ? kept_depth : depth;
        } else if (depth == kept_depth && depth > 0 && starts_with(from, " as ")) {
            kept_depth--;
        } else if (depth == kept_depth && starts_with(from, "::<")) {
            from++;
        } else if (depth == kept_depth) {
            *to++ = *from;
        }
    }
    *to = '\0';
}

void demangle(const char *symbol, char *name, size_t size)
{
    /* Rust's older scheme is also valid C++, so Rust goes first. */
    char *plain = rust_demangle(symbol, 0);
    if (plain)
        shorten_rust(plain);
    else if (starts_with(symbol, "_Z") && (plain = __cxa_demangle(symbol, NULL, NULL, NULL)))
        shorten(plain);
    snprintf(name, size, "%s", plain && *plain ? plain : symbol);
    /* The debug information's own names have template arguments too, and symbols a version. */
    if (!plain && !starts_with(name, "operator"))
        name[strcspn(name, "<@")] = '\0';
    free(plain);
}
