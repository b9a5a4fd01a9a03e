#include "runtime/outside/symbols/symbol_index.h"

#include <stdlib.h>
#include <string.h>

/* How far back to look for a symbol that encloses a smaller one, as in hand-written assembly. */
enum { MAX_ENCLOSED = 16 };

static int compare_symbols(const void *a, const void *b)
{
    const struct indexed_symbol *first = a, *second = b;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return first->rank - second->rank;
}

/* The name that a programmer calls: pthread_mutex_lock rather than __GI___pthread_mutex_lock. */
static int rank_of(const GElf_Sym *symbol, const char *name)
{
    return (GELF_ST_BIND(symbol->st_info) != STB_LOCAL) * 100 - (int)strspn(name, "_");
}

static void build(struct symbol_index *index, Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);
    index->built = true;
    if (count <= 0 || !(index->sorted = calloc(count, sizeof *index->sorted)))
        return;
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &start, &section, NULL, NULL);
        /* A symbol without a size would name whatever stripped code follows it. */
        if (name && *name && symbol.st_size && section != SHN_UNDEF &&
            GELF_ST_TYPE(symbol.st_info) != STT_TLS)
            index->sorted[index->count++] = (struct indexed_symbol){.start = start,
                                                                    .size = symbol.st_size,
                                                                    .name = name,
                                                                    .rank = rank_of(&symbol, name)};
    }
    qsort(index->sorted, index->count, sizeof *index->sorted, compare_symbols);
}

const struct indexed_symbol *symbol_index_find(struct symbol_index *index, Dwfl_Module *module,
                                               uint64_t address)
{
    if (!index->built)
        build(index, module);
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->sorted[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t back = 1; back <= low && back <= MAX_ENCLOSED; back++)
        if (address - index->sorted[low - back].start < index->sorted[low - back].size)
            return &index->sorted[low - back];
    return NULL;
}

const struct indexed_symbol *symbol_index_lookup(struct symbol_index *index, Dwfl_Module *module,
                                                 const char *name)
{
    if (!index->built)
        build(index, module);
    for (size_t i = 0; i < index->count; i++)
        if (strcmp(index->sorted[i].name, name) == 0)
            return &index->sorted[i];
    return NULL;
}
