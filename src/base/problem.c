#include "src/base/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool problem_set(struct problem *problem, const char *format, ...)
{
    struct problem next;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *problem = next;
    return false;
}

void problem_tell(const char *format, ...)
{
    struct problem message;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "gctop: %s\n", message.text);
}

void *must(void *allocated)
{
    if (allocated)
        return allocated;
    fputs("gctop: out of memory\n", stderr);
    exit(1);
}

char *must_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}
