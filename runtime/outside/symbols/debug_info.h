/* What DWARF says of an address: its line, its function, and the functions that inline it. */
#ifndef OUTSIDE_DEBUG_INFO_H
#define OUTSIDE_DEBUG_INFO_H

#include <elfutils/libdwfl.h>

enum { MAX_INLINED = 24, SYMBOL_NAME_BYTES = 256 };

struct frame {
    char function[SYMBOL_NAME_BYTES]; /* "" if unknown */
    char file[SYMBOL_NAME_BYTES];     /* the end of its path; "" if unknown */
    int line;
};

/* The compilation units by address. Zeroed memory is a valid start; free `ranges` at the end. */
struct debug_info {
    struct unit_range *ranges;
    size_t count, capacity;
    Dwarf_Addr bias;
    bool built;
};

/* Fills zeroed frames, innermost first. `symbol` is the mangled one at that address, or NULL. */
size_t debug_info_frames(struct debug_info *info, Dwfl_Module *module, uint64_t address,
                         const char *symbol, struct frame frames[MAX_INLINED]);

#endif
