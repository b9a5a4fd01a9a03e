#include "src/base/name_set.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

bool name_set_add(struct name_set *set, const char *name)
{
    if (name_set_has(set, name))
        return false;
    must(tsearch(must(strdup(name)), &set->tree, compare));
    set->count++;
    return true;
}

bool name_set_has(const struct name_set *set, const char *name)
{
    return tfind(name, &set->tree, compare);
}

void name_set_clear(struct name_set *set)
{
    tdestroy(set->tree, free);
    *set = (struct name_set){0};
}
