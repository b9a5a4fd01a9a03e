#include "runtime/outside/symbols/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/outside/symbols/demangle.h"

enum { MAX_NESTING = 128, MAX_UNIT_RANGES = 4 << 20 };

struct unit_range {
    Dwarf_Addr start, end;
    Dwarf_Die *unit;
};

/* The functions around an address, outermost first. */
struct chain {
    Dwarf_Die functions[MAX_NESTING];
    size_t count;
};

/* dwarf_getscopes does not look into namespaces, where clang puts its functions. */
static bool descend(Dwarf_Die *parent, Dwarf_Addr address, struct chain *chain, int depth)
{
    Dwarf_Die die;
    if (depth == MAX_NESTING || dwarf_child(parent, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if ((is_function || tag == DW_TAG_lexical_block) && dwarf_haspc(&die, address) == 1) {
            if (is_function)
                chain->functions[chain->count++] = die;
            descend(&die, address, chain, depth + 1);
            return true;
        }
        /* A lambda's code is described inside the function that defines it. */
        bool may_hold_code = tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
                             tag == DW_TAG_class_type || tag == DW_TAG_subprogram;
        if (may_hold_code && !chain->count && descend(&die, address, chain, depth + 1))
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static bool add_range(struct debug_info *info, struct unit_range range)
{
    if (info->count == info->capacity) {
        size_t capacity = info->capacity ? 2 * info->capacity : 64;
        struct unit_range *ranges =
            capacity <= MAX_UNIT_RANGES ? reallocarray(info->ranges, capacity, sizeof range) : NULL;
        if (!ranges)
            return false;
        info->ranges = ranges;
        info->capacity = capacity;
    }
    info->ranges[info->count++] = range;
    return true;
}

static int compare_starts(const void *a, const void *b)
{
    const struct unit_range *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

/* dwfl_module_addrdie needs .debug_aranges, which clang leaves out. */
static void index_units(struct debug_info *info, Dwfl_Module *module)
{
    info->built = true;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &info->bias));) {
        struct unit_range range = {.unit = unit};
        Dwarf_Addr base;
        ptrdiff_t next = 0;
        /* The linker leaves the ranges of functions that it discarded at 0 or 1. */
        while ((next = dwarf_ranges(unit, next, &base, &range.start, &range.end)) > 0 &&
               (range.start <= 1 || range.end <= range.start || add_range(info, range))) {
        }
    }
    if (info->count)
        qsort(info->ranges, info->count, sizeof *info->ranges, compare_starts);
}

static int compare_with_range(const void *key, const void *element)
{
    const Dwarf_Addr *address = key;
    const struct unit_range *range = element;
    return (*address >= range->end) - (*address < range->start);
}

static Dwarf_Die *find_unit(struct debug_info *info, Dwfl_Module *module, uint64_t address)
{
    if (!info->built)
        index_units(info, module);
    const struct unit_range *range =
        info->count ? bsearch(&(Dwarf_Addr){address - info->bias}, info->ranges, info->count,
                              sizeof *range, compare_with_range)
                    : NULL;
    return range ? range->unit : NULL;
}

static void set_place(struct frame *frame, const char *file, int line)
{
    size_t length = file && line > 0 ? strlen(file) : 0;
    size_t cut = length < sizeof frame->file ? 0 : length - sizeof frame->file + 1;
    snprintf(frame->file, sizeof frame->file, "%s", length ? file + cut : "");
    frame->line = line;
}

static void place_call(struct frame *frame, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    Dwarf_Die unit;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(dwarf_diecu(inlined, &unit, NULL, NULL), &files, NULL) == 0)
        set_place(frame, dwarf_filesrc(files, file, NULL, NULL), (int)line);
}

static const char *function_name(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_diename(function);
}

size_t debug_info_frames(struct debug_info *info, Dwfl_Module *module, uint64_t address,
                         const char *symbol, struct frame frames[MAX_INLINED])
{
    struct chain chain = {.count = 0};
    Dwarf_Die *unit = find_unit(info, module, address);
    Dwarf_Addr bias = info->bias;
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    int number;
    if (line && dwarf_lineno(line, &number) == 0)
        set_place(&frames[0], dwarf_linesrc(line, NULL, NULL), number);
    /* With -gsplit-dwarf, the functions are described in a file of their own. */
    Dwarf_Die split;
    if (unit && dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0)
        descend(split.addr ? &split : unit, address - bias, &chain, 0);

    size_t count = 0;
    do {
        Dwarf_Die *function = chain.count ? &chain.functions[--chain.count] : NULL;
        const char *name = function ? function_name(function) : NULL;
        /* Only its symbol gives the scope of a C++ function that has no linkage. */
        if (!chain.count && symbol && (!name || strncmp(symbol, "_Z", 2) == 0))
            name = symbol;
        demangle(name ? name : "", frames[count].function, sizeof frames[count].function);
        if (++count < MAX_INLINED && chain.count)
            place_call(&frames[count], function);
    } while (chain.count && count < MAX_INLINED);
    return count;
}
