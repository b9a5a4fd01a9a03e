/*
 * The symbols, debug information and unwinding rules of one program or library, through libdw.
 * Addresses are those of the file. Any thread may call these functions, and all of them accept
 * NULL for a file that could not be read.
 */
#ifndef OUTSIDE_SYMBOLS_H
#define OUTSIDE_SYMBOLS_H

#include "runtime/outside/symbols/call_frames.h"
#include "runtime/outside/symbols/debug_info.h"

enum { SYMBOLS_BUILD_ID_BYTES = 32 };

struct symbols;

/* A function or a variable. */
struct symbol {
    char name[SYMBOL_NAME_BYTES];
    uint64_t start, size;
};

/*
 * Takes over the descriptor. Given a build id, padded with zeros, it refuses any other build, and
 * symbols_share then finds it, so that the processes which load one build share one copy.
 */
struct symbols *symbols_open(int fd, const char *path, const unsigned char *build_id);
struct symbols *symbols_share(const unsigned char build_id[static SYMBOLS_BUILD_ID_BYTES]);
void symbols_close(struct symbols *symbols);

/* The symbol around an address, with its name demangled. */
bool symbols_find(struct symbols *symbols, uint64_t address, struct symbol *symbol);
/* The symbol or the section with exactly this name. Each is a linear search. */
bool symbols_lookup(struct symbols *symbols, const char *name, struct symbol *symbol);
bool symbols_section(struct symbols *symbols, const char *name, struct symbol *section);
/* The function at an address and those that it is inlined into. Returns how many, at least 1. */
size_t symbols_frames(struct symbols *symbols, uint64_t address, struct frame frames[MAX_INLINED]);
bool symbols_frame_rule(struct symbols *symbols, uint64_t address, struct frame_rule *rule);

/* The file's bytes from an address to the end of its segment, until it is closed; or NULL. */
const unsigned char *symbols_bytes(struct symbols *symbols, uint64_t address, size_t *size);
/* Whether the address is in a segment, zero-filled data included. */
bool symbols_covers(struct symbols *symbols, uint64_t address);
/* The address of a page that is mapped as code from this offset of the file. */
bool symbols_code_address(struct symbols *symbols, uint64_t file_offset, uint64_t *address);

#endif
