#include "runtime/native/server/names/modules.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/common/procfs.h"
#include "runtime/native/server/names/files.h"

struct known_module {
    struct region_module copy; /* which the process cannot change under us */
    struct code_module code;
};

static struct symbols *open_symbols(const struct modules *modules,
                                    const struct region_module *module)
{
    static const unsigned char no_build_id[SYMBOLS_BUILD_ID_BYTES];
    _Static_assert(sizeof no_build_id == sizeof module->build_id, "one size of build id");
    struct symbols *symbols = symbols_share(module->build_id);
    /* The last candidate is a guess, which only a build id can confirm. */
    int candidates = FILE_CANDIDATES - !memcmp(module->build_id, no_build_id, sizeof no_build_id);
    for (int candidate = 0; !symbols && candidate < candidates; candidate++)
        symbols = symbols_open(
            files_open(procfs_live_thread(modules->pid), modules->uid, module->path, candidate),
            module->path, module->build_id);
    return symbols;
}

static struct known_module *open_module(const struct modules *modules, size_t number)
{
    struct known_module *module = calloc(1, sizeof *module);
    if (!module)
        return NULL;
    char *path = module->copy.path;
    memcpy(&module->copy, &modules->region->modules[number], sizeof module->copy);
    path[sizeof module->copy.path - 1] = '\0';
    /* The kernel's mark on a program that was replaced before the agent first looked. */
    procfs_strip_deleted(path);
    module->code = (struct code_module){.name = basename(path),
                                        .bias = module->copy.bias,
                                        .symbols = open_symbols(modules, &module->copy)};
    return module;
}

/* The latest first, since a library can take the place of one that was unloaded. */
const struct code_module *modules_find(void *context, uint64_t address)
{
    struct modules *modules = context;
    const struct region *region = modules->region;
    for (size_t i = region_end(&region->modules_used, REGION_MODULES) - 1; i > 0; i--) {
        if (address >= region->modules[i].end || address < region->modules[i].start)
            continue;
        if (!modules->known[i])
            modules->known[i] = open_module(modules, i);
        return modules->known[i] ? &modules->known[i]->code : NULL;
    }
    return NULL;
}

void modules_free(struct modules *modules)
{
    for (size_t i = 0; i < REGION_MODULES; i++) {
        if (modules->known[i])
            symbols_close(modules->known[i]->code.symbols);
        free(modules->known[i]);
    }
}
