/* The symbols of the modules that a region lists. They can be opened after the process has ended.
 */
#ifndef NATIVE_SERVER_MODULES_H
#define NATIVE_SERVER_MODULES_H

#include "runtime/native/region.h"
#include "runtime/outside/symbols/code_names.h"

struct modules {
    /* Given. */
    const struct region *region;
    pid_t pid;
    uid_t uid;

    struct known_module *known[REGION_MODULES];
};

/* A code_module_finder, whose context is a struct modules. */
const struct code_module *modules_find(void *modules, uint64_t address);
void modules_free(struct modules *modules);

#endif
