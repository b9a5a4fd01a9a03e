/*
 * The symbols and debug information of one program or library, through libdw. Processes that load
 * the same build share one copy, so any thread may call these. Addresses are those of the file.
 */
#ifndef NATIVE_SYMBOLS_H
#define NATIVE_SYMBOLS_H

#include "runtime/native/region.h"

enum { MAX_INLINED = 24 };

struct symbols;

struct frame {
    char function[MAX_TEXT_BYTES]; /* "" if unknown */
    char file[MAX_TEXT_BYTES];     /* the end of its path; "" if unknown */
    int line;
};

struct variable {
    char name[MAX_TEXT_BYTES];
    uint64_t start, size;
};

/* NULL if no file with the module's build id can be read; the other functions accept that. */
struct symbols *symbols_open(const struct region_module *module, pid_t pid, uid_t uid);
void symbols_close(struct symbols *symbols);
/* The function at an address and those that it is inlined into. Returns how many, at least 1. */
size_t symbols_frames(struct symbols *symbols, uint64_t address, struct frame frames[MAX_INLINED]);
bool symbols_variable(struct symbols *symbols, uint64_t address, struct variable *variable);

#endif
