#include "runtime/outside/python/layout.h"

#include <stddef.h>

static const struct python_layout layouts[] = {
#include "runtime/outside/python/layouts/3.11.inc"
#include "runtime/outside/python/layouts/3.12.inc"
#include "runtime/outside/python/layouts/3.13.inc"
#include "runtime/outside/python/layouts/3.14.inc"
};

const struct python_layout *python_layout_find(uint64_t version)
{
    enum { FINAL_RELEASE = 0xf0 };
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (version >> 16 == (3 << 8 | layouts[i].minor) && (version & 0xff) == FINAL_RELEASE)
            return &layouts[i];
    return NULL;
}
