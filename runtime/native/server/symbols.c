#include "runtime/native/server/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/native/server/demangle.h"
#include "runtime/native/server/files.h"

enum { MAX_NESTING = 128 };

struct symbols {
    struct symbols *next;
    size_t users;
    unsigned char build_id[BUILD_ID_BYTES];
    Dwfl *session;
    Dwfl_Module *module;
};

/* The functions around an address, outermost first. */
struct chain {
    Dwarf_Die functions[MAX_NESTING];
    size_t count;
};

static const unsigned char no_build_id[BUILD_ID_BYTES];
/* Guards the list, and libdw, which is not made for threads. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct symbols *opened;

static bool has_build_id(Dwfl_Module *module, const unsigned char wanted[BUILD_ID_BYTES])
{
    unsigned char found[BUILD_ID_BYTES] = {0};
    const unsigned char *bits;
    GElf_Addr where;
    int size = dwfl_module_build_id(module, &bits, &where);
    if (size > 0)
        memcpy(found, bits, size < BUILD_ID_BYTES ? size : BUILD_ID_BYTES);
    return memcmp(found, wanted, BUILD_ID_BYTES) == 0;
}

/* Takes over the descriptor. */
static bool load(struct symbols *symbols, const char *path, int fd)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    symbols->session = dwfl_begin(&callbacks);
    symbols->module = dwfl_report_elf(symbols->session, path, path, fd, 0, true);
    if (!symbols->module)
        close(fd);
    if (symbols->module && dwfl_report_end(symbols->session, NULL, NULL) == 0 &&
        has_build_id(symbols->module, symbols->build_id))
        return true;
    dwfl_end(symbols->session);
    return false;
}

static struct symbols *open_anew(const struct region_module *module, pid_t pid, uid_t uid)
{
    struct symbols *symbols = calloc(1, sizeof *symbols);
    if (!symbols)
        return NULL;
    memcpy(symbols->build_id, module->build_id, BUILD_ID_BYTES);
    /* The last candidate is a guess, which only a build id can confirm. */
    int candidates = FILE_CANDIDATES - !memcmp(module->build_id, no_build_id, BUILD_ID_BYTES);
    for (int candidate = 0; candidate < candidates; candidate++) {
        int fd = files_open(pid, uid, module->path, candidate);
        if (fd >= 0 && load(symbols, module->path, fd)) {
            symbols->next = opened;
            return opened = symbols;
        }
    }
    free(symbols);
    return NULL;
}

struct symbols *symbols_open(const struct region_module *module, pid_t pid, uid_t uid)
{
    pthread_mutex_lock(&mutex);
    struct symbols *symbols = memcmp(module->build_id, no_build_id, BUILD_ID_BYTES) ? opened : NULL;
    while (symbols && memcmp(symbols->build_id, module->build_id, BUILD_ID_BYTES) != 0)
        symbols = symbols->next;
    if (symbols || (symbols = open_anew(module, pid, uid)))
        symbols->users++;
    pthread_mutex_unlock(&mutex);
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    pthread_mutex_lock(&mutex);
    if (!--symbols->users) {
        struct symbols **link = &opened;
        while (*link != symbols)
            link = &(*link)->next;
        *link = symbols->next;
        dwfl_end(symbols->session);
        free(symbols);
    }
    pthread_mutex_unlock(&mutex);
}

/* libdw falls back on the nearest symbol without a size, which in a stripped file is a wrong one.
 */
static const char *find_symbol(struct symbols *symbols, uint64_t address, struct variable *extent)
{
    GElf_Sym symbol;
    GElf_Off offset;
    const char *name =
        dwfl_module_addrinfo(symbols->module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || offset >= symbol.st_size)
        return NULL;
    extent->start = address - offset;
    extent->size = symbol.st_size;
    return name;
}

bool symbols_variable(struct symbols *symbols, uint64_t address, struct variable *variable)
{
    pthread_mutex_lock(&mutex);
    const char *name = symbols ? find_symbol(symbols, address, variable) : NULL;
    if (name)
        demangle(name, variable->name, sizeof variable->name);
    pthread_mutex_unlock(&mutex);
    return name;
}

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

/* dwfl_module_addrdie needs .debug_aranges, which clang leaves out. */
static Dwarf_Die *find_unit(struct symbols *symbols, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = NULL;
    while ((unit = dwfl_module_nextcu(symbols->module, unit, bias)) &&
           dwarf_haspc(unit, address - *bias) != 1) {
    }
    return unit;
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

static size_t read_frames(struct symbols *symbols, uint64_t address, struct frame *frames)
{
    struct chain chain = {.count = 0};
    Dwarf_Addr bias;
    Dwarf_Die *unit = find_unit(symbols, address, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    int number;
    if (line && dwarf_lineno(line, &number) == 0)
        set_place(&frames[0], dwarf_linesrc(line, NULL, NULL), number);
    /* With -gsplit-dwarf, the functions are described in a file of their own. */
    Dwarf_Die split;
    if (unit && dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0)
        descend(split.addr ? &split : unit, address - bias, &chain, 0);

    const char *symbol = find_symbol(symbols, address, &(struct variable){.size = 0});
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

size_t symbols_frames(struct symbols *symbols, uint64_t address, struct frame frames[MAX_INLINED])
{
    memset(frames, 0, MAX_INLINED * sizeof *frames);
    pthread_mutex_lock(&mutex);
    size_t count = symbols ? read_frames(symbols, address, frames) : 1;
    pthread_mutex_unlock(&mutex);
    return count;
}
