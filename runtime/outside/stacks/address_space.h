/* The programs and libraries that another process has loaded, by address. */
#ifndef OUTSIDE_ADDRESS_SPACE_H
#define OUTSIDE_ADDRESS_SPACE_H

#include "runtime/outside/process/remote.h"
#include "runtime/outside/symbols/code_names.h"

enum { MAX_MODULES = 2048 };

struct module {
    struct code_module code; /* `bias` and `symbols` hold once it is loaded */
    char *path;
    uint64_t start, end;
    bool is_program;

    uint64_t code_start, code_offset; /* its first executable mapping */
    ino_t inode;
    int fd;
    bool is_loaded;
};

struct address_space {
    struct remote *remote;
    /* In the order found. One that is unloaded stays, until another takes its addresses. */
    struct module *modules[MAX_MODULES];
    size_t count;
    uint64_t next_refresh_ns, refresh_gap_ns;
};

/* Opens the files, but parses none yet: privileges can be given up in between. */
void address_space_open(struct address_space *space, struct remote *remote);
void address_space_close(struct address_space *space);
/* Looks for libraries loaded since, unless it has done so lately. Returns whether it found one. */
bool address_space_refresh(struct address_space *space);

/* These three return a loaded module or NULL. Its `symbols` are NULL if it could not be read. */
const struct module *address_space_find(struct address_space *space, uint64_t address);
const struct module *address_space_program(struct address_space *space);
/* The first whose file name matches a shell pattern, such as "libruby*". */
const struct module *address_space_match(struct address_space *space, const char *pattern);
/* A code_module_finder, whose context is the address space. */
const struct code_module *address_space_code(void *space, uint64_t address);

/* Where the process has a module's function or variable, or 0. */
uint64_t module_symbol(const struct module *module, const char *name);

#endif
