#include "runtime/outside/stacks/address_space.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/common/maps.h"
#include "runtime/common/procfs.h"
#include "runtime/probe/base/count.h"

/* Code that a JIT compiler made is in no module, and would have us read the maps for ever. */
#define FIRST_REFRESH_GAP_NS (NS_PER_S / 4)
#define LONGEST_REFRESH_GAP_NS (16 * NS_PER_S)

/* The run of mappings of one file, as it is gathered. */
struct scan {
    struct address_space *space;
    struct module module;
    uint64_t code_end;
    bool deleted;
    char path[PATH_MAX];
};

/* Nothing is opened for reading until it is known to be the plain file that is mapped. */
static int open_if_mapped(int found, ino_t inode)
{
    struct stat info;
    char again[32];
    int fd = -1;
    if (found < 0)
        return -1;
    snprintf(again, sizeof again, "/proc/self/fd/%d", found);
    if (fstat(found, &info) == 0 && S_ISREG(info.st_mode) && (!inode || info.st_ino == inode))
        fd = open(again, O_RDONLY | O_CLOEXEC);
    close(found);
    return fd;
}

/* map_files outlasts an upgrade that replaces the file, but only root may follow its links. */
static int open_module(const struct scan *scan)
{
    const struct remote *remote = scan->space->remote;
    if (scan->module.is_program)
        return fcntl(remote->executable, F_DUPFD_CLOEXEC, 0);
    char link[96];
    snprintf(link, sizeof link, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, remote->pid,
             scan->module.code_start, scan->code_end);
    int fd = open_if_mapped(open(link, O_PATH | O_CLOEXEC), 0);
    if (fd >= 0 || scan->deleted)
        return fd;
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    fd = open_if_mapped((int)syscall(SYS_openat2, remote->root, scan->path, &how, sizeof how), 0);
    /* The paths of a process under chroot are shown from our root, not its own. */
    return fd >= 0 ? fd : open_if_mapped(open(scan->path, O_PATH | O_CLOEXEC), scan->module.inode);
}

static bool is_program(const struct scan *scan)
{
    char link[32], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", scan->space->remote->executable);
    ssize_t length = readlink(link, path, sizeof path - 1);
    path[length > 0 ? length : 0] = '\0';
    return procfs_strip_deleted(path) == scan->deleted && strcmp(path, scan->path) == 0;
}

static void add_module(struct scan *scan)
{
    struct address_space *space = scan->space;
    if (!scan->module.code_start || space->count == MAX_MODULES)
        return;
    for (size_t i = 0; i < space->count; i++)
        if (space->modules[i]->code_start == scan->module.code_start &&
            space->modules[i]->inode == scan->module.inode)
            return;
    struct module *module = malloc(sizeof *module);
    if (!module || !(scan->module.path = strdup(scan->path))) {
        free(module);
        return;
    }
    scan->module.is_program = is_program(scan);
    scan->module.fd = open_module(scan);
    scan->module.code.name = basename(scan->module.path);
    *(space->modules[space->count++] = module) = scan->module;
}

static bool visit_mapping(void *context, const struct mapping *mapping)
{
    struct scan *scan = context;
    struct module *module = &scan->module;
    if (mapping->inode != module->inode) {
        /* A module's zero-filled data follows it, with no file. */
        if (!mapping->inode && mapping->start == module->end)
            module->end = mapping->end;
        add_module(scan);
        *module = (struct module){.start = mapping->start, .inode = mapping->inode};
        scan->deleted = mapping->deleted;
        snprintf(scan->path, sizeof scan->path, "%s", mapping->path);
    }
    module->end = mapping->end;
    if (mapping->inode && mapping->executable && !module->code_start) {
        module->code_start = mapping->start;
        module->code_offset = mapping->offset;
        scan->code_end = mapping->end;
    }
    return true;
}

bool address_space_refresh(struct address_space *space)
{
    uint64_t now_ns = clock_now_ns();
    size_t known = space->count;
    if (now_ns < space->next_refresh_ns)
        return false;
    struct scan scan = {.space = space};
    maps_each_in(space->remote->maps, visit_mapping, &scan);
    add_module(&scan);
    if (space->count > known || !space->refresh_gap_ns)
        space->refresh_gap_ns = FIRST_REFRESH_GAP_NS;
    else if (space->refresh_gap_ns < LONGEST_REFRESH_GAP_NS)
        space->refresh_gap_ns *= 2;
    space->next_refresh_ns = now_ns + space->refresh_gap_ns;
    return space->count > known;
}

void address_space_open(struct address_space *space, struct remote *remote)
{
    *space = (struct address_space){.remote = remote};
    address_space_refresh(space);
}

void address_space_close(struct address_space *space)
{
    while (space->count) {
        struct module *module = space->modules[--space->count];
        if (!module->is_loaded && module->fd >= 0)
            close(module->fd);
        symbols_close(module->code.symbols);
        free(module->path);
        free(module);
    }
}

static const struct module *load(struct module *module)
{
    uint64_t address;
    if (module->is_loaded)
        return module;
    module->is_loaded = true;
    module->code.symbols = symbols_open(module->fd, module->path, NULL);
    if (!symbols_code_address(module->code.symbols, module->code_offset, &address)) {
        symbols_close(module->code.symbols);
        module->code.symbols = NULL;
        address = module->code_offset;
    }
    module->code.bias = module->code_start - address;
    return module;
}

const struct module *address_space_find(struct address_space *space, uint64_t address)
{
    for (size_t i = space->count; i-- > 0;)
        if (address >= space->modules[i]->start && address < space->modules[i]->end)
            return load(space->modules[i]);
    return NULL;
}

const struct module *address_space_program(struct address_space *space)
{
    for (size_t i = 0; i < space->count; i++)
        if (space->modules[i]->is_program)
            return load(space->modules[i]);
    return NULL;
}

const struct module *address_space_match(struct address_space *space, const char *pattern)
{
    for (size_t i = 0; i < space->count; i++)
        if (fnmatch(pattern, space->modules[i]->code.name, 0) == 0)
            return load(space->modules[i]);
    return NULL;
}

const struct code_module *address_space_code(void *space, uint64_t address)
{
    const struct module *module = address_space_find(space, address);
    return module ? &module->code : NULL;
}

uint64_t module_symbol(const struct module *module, const char *name)
{
    struct symbol symbol;
    return module && symbols_lookup(module->code.symbols, name, &symbol)
               ? symbol.start + module->code.bias
               : 0;
}
