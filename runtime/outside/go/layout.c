#include "runtime/outside/go/layout.h"

#include <stdlib.h>
#include <string.h>

const struct go_layout go_layouts[] = {
#include "runtime/outside/go/layouts/all.inc"
};

const size_t go_layout_count = sizeof go_layouts / sizeof *go_layouts;

const struct go_layout *go_layout_find(const char *version)
{
    char *end;
    if (strncmp(version, "go1.", 4) != 0)
        return NULL;
    long minor = strtol(version + 4, &end, 10);
    /* A beta or a release candidate may differ from the release. */
    if (*end && !strchr(". -", *end))
        return NULL;
    for (size_t i = 0; i < go_layout_count; i++)
        if (go_layouts[i].minor_version == minor)
            return &go_layouts[i];
    return NULL;
}
