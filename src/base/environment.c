#include "src/base/environment.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

void environment_prepend(const char *variable, const char *words, char separator)
{
    const char *old = getenv(variable);
    char *padded = must_format("%c%s%c", separator, old ? old : "", separator);
    char *wanted = must_format("%c%s%c", separator, words, separator);
    if (!strstr(padded, wanted)) {
        char *value = must_format("%s%.*s%s", words, old && *old, &separator, old ? old : "");
        setenv(variable, value, 1);
        free(value);
    }
    free(wanted);
    free(padded);
}
