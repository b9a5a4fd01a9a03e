/* Turns return addresses of native code into the frames that gctop shows, and picks the site. */
#ifndef OUTSIDE_CODE_NAMES_H
#define OUTSIDE_CODE_NAMES_H

#include "runtime/outside/symbols/symbols.h"

enum { MAX_NAMED_FRAMES = 64 };

/* A program or library as one process has loaded it. */
struct code_module {
    const char *name; /* of its file, without the folder */
    uint64_t bias;    /* the process's addresses less the file's */
    struct symbols *symbols;
};

/* The module at an address of the process, or NULL. */
typedef const struct code_module *code_module_finder(void *context, uint64_t address);

struct named_frame {
    /* "function file:line", "function module+offset" or "module+offset". */
    char text[SYMBOL_NAME_BYTES];
    /* Whose it is: the program's, compiled in from a standard header, or in a system library. */
    enum { CODE_USER, CODE_HEADER, CODE_LIBRARY } author;
    bool has_function, has_line;
    size_t call; /* which of the return addresses it came from */
};

/* Names the calls, with the functions inlined at each. Returns how many frames that makes. */
size_t code_name_frames(code_module_finder *find, void *context, const uint64_t *returns,
                        size_t count, struct named_frame frames[static MAX_NAMED_FRAMES]);
/*
 * Which of at least one frame is the site: the innermost of the user's that has a name; failing
 * that, one without; then the outermost that was compiled in; then the first.
 */
size_t code_site(const struct named_frame *frames, size_t count);
/* "module+offset", which is the same in every run, or the bare address if `module` is NULL. */
void code_name_address(const struct code_module *module, uint64_t address, char *text, size_t size);
/* The C or C++ library, a sanitizer's or an allocator. */
bool code_is_system_library(const struct code_module *module);

#endif
