/* A file's symbols sorted by address. libdw's own search reads all of them for each address. */
#ifndef OUTSIDE_SYMBOL_INDEX_H
#define OUTSIDE_SYMBOL_INDEX_H

#include <elfutils/libdwfl.h>

struct indexed_symbol {
    uint64_t start, size;
    const char *name; /* mangled */
    int rank;         /* among the names of one address, the highest is used */
};

/* Zeroed memory is a valid start: it is built at the first search. */
struct symbol_index {
    struct indexed_symbol *sorted;
    size_t count;
    bool built;
};

/* Both return NULL if there is none. */
const struct indexed_symbol *symbol_index_find(struct symbol_index *index, Dwfl_Module *module,
                                               uint64_t address);
const struct indexed_symbol *symbol_index_lookup(struct symbol_index *index, Dwfl_Module *module,
                                                 const char *name);

#endif
