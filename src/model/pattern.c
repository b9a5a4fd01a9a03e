#include "src/model/pattern.h"

#include <stdio.h>
#include <string.h>

void pattern_set(struct pattern *pattern, const char *text)
{
    char *end = pattern->terms;
    snprintf(pattern->text, sizeof pattern->text, "%s", text);
    for (const char *term = pattern->text; *term; term += *term == '|') {
        size_t length = strcspn(term, "|");
        /* A term that is still being typed has no effect. */
        if (length > (*term == '!')) {
            end = mempcpy(end, term, length);
            *end++ = '\0';
        }
        term += length;
    }
    *end = '\0';
}

const char *pattern_next(const struct pattern *pattern, const char *term)
{
    if (!pattern)
        return NULL;
    term = term ? strchr(term, '\0') + 1 : pattern->terms;
    return *term ? term : NULL;
}

size_t pattern_count_wanted(const struct pattern *pattern)
{
    size_t count = 0;
    for (const char *term = NULL; (term = pattern_next(pattern, term));)
        count += *term != '!';
    return count;
}

bool pattern_excludes(const struct pattern *pattern)
{
    for (const char *term = NULL; (term = pattern_next(pattern, term));)
        if (*term == '!')
            return true;
    return false;
}
