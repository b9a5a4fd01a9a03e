#include "runtime/outside/symbols/symbols.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/outside/symbols/demangle.h"
#include "runtime/outside/symbols/symbol_index.h"

struct symbols {
    struct symbols *next;
    size_t users;
    unsigned char build_id[SYMBOLS_BUILD_ID_BYTES]; /* zeros unless it is shared */
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    struct segments segments;
    struct symbol_index index;
    struct debug_info debug_info;
    struct call_frames call_frames;
};

/* Guards the list, and libdw, which is not made for threads. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct symbols *opened;

static bool has_build_id(Dwfl_Module *module, const unsigned char *wanted)
{
    unsigned char found[SYMBOLS_BUILD_ID_BYTES] = {0};
    const unsigned char *bits;
    GElf_Addr where;
    int size = dwfl_module_build_id(module, &bits, &where);
    if (size > 0)
        memcpy(found, bits, (size_t)size < sizeof found ? (size_t)size : sizeof found);
    return memcmp(found, wanted, sizeof found) == 0;
}

static bool load(struct symbols *symbols, int fd, const char *path, const unsigned char *build_id)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    GElf_Addr bias;
    symbols->session = dwfl_begin(&callbacks);
    symbols->module = dwfl_report_elf(symbols->session, path, path, fd, 0, true);
    if (!symbols->module)
        close(fd);
    if (!symbols->module || dwfl_report_end(symbols->session, NULL, NULL) != 0 ||
        !(symbols->elf = dwfl_module_getelf(symbols->module, &bias)) ||
        (build_id && !has_build_id(symbols->module, build_id))) {
        dwfl_end(symbols->session);
        return false;
    }
    if (build_id)
        memcpy(symbols->build_id, build_id, sizeof symbols->build_id);
    segments_read(&symbols->segments, symbols->elf);
    return true;
}

struct symbols *symbols_open(int fd, const char *path, const unsigned char *build_id)
{
    struct symbols *symbols = fd < 0 ? NULL : calloc(1, sizeof *symbols);
    if (!symbols) {
        if (fd >= 0)
            close(fd);
        return NULL;
    }
    pthread_mutex_lock(&mutex);
    if (load(symbols, fd, path, build_id)) {
        symbols->users = 1;
        symbols->next = opened;
        opened = symbols;
    } else {
        free(symbols);
        symbols = NULL;
    }
    pthread_mutex_unlock(&mutex);
    return symbols;
}

struct symbols *symbols_share(const unsigned char build_id[static SYMBOLS_BUILD_ID_BYTES])
{
    static const unsigned char none[SYMBOLS_BUILD_ID_BYTES];
    pthread_mutex_lock(&mutex);
    struct symbols *symbols = memcmp(build_id, none, sizeof none) ? opened : NULL;
    while (symbols && memcmp(symbols->build_id, build_id, sizeof none) != 0)
        symbols = symbols->next;
    if (symbols)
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
        free(symbols->index.sorted);
        free(symbols->debug_info.ranges);
        free(symbols->call_frames.cache);
        free(symbols);
    }
    pthread_mutex_unlock(&mutex);
}

static bool describe(const struct indexed_symbol *found, struct symbol *symbol)
{
    if (found) {
        symbol->start = found->start;
        symbol->size = found->size;
        demangle(found->name, symbol->name, sizeof symbol->name);
    }
    return found;
}

bool symbols_find(struct symbols *symbols, uint64_t address, struct symbol *symbol)
{
    pthread_mutex_lock(&mutex);
    bool found =
        symbols && describe(symbol_index_find(&symbols->index, symbols->module, address), symbol);
    pthread_mutex_unlock(&mutex);
    return found;
}

bool symbols_lookup(struct symbols *symbols, const char *name, struct symbol *symbol)
{
    pthread_mutex_lock(&mutex);
    bool found =
        symbols && describe(symbol_index_lookup(&symbols->index, symbols->module, name), symbol);
    pthread_mutex_unlock(&mutex);
    return found;
}

static bool find_section(Elf *elf, const char *name, struct symbol *section)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at)) && gelf_getshdr(at, &header);) {
        const char *found = elf_strptr(elf, names, header.sh_name);
        if (found && strcmp(found, name) == 0) {
            *section = (struct symbol){.start = header.sh_addr, .size = header.sh_size};
            return true;
        }
    }
    return false;
}

bool symbols_section(struct symbols *symbols, const char *name, struct symbol *section)
{
    pthread_mutex_lock(&mutex);
    bool found = symbols && find_section(symbols->elf, name, section);
    pthread_mutex_unlock(&mutex);
    return found;
}

size_t symbols_frames(struct symbols *symbols, uint64_t address, struct frame frames[MAX_INLINED])
{
    memset(frames, 0, MAX_INLINED * sizeof *frames);
    if (!symbols)
        return 1;
    pthread_mutex_lock(&mutex);
    const struct indexed_symbol *symbol =
        symbol_index_find(&symbols->index, symbols->module, address);
    size_t count = debug_info_frames(&symbols->debug_info, symbols->module, address,
                                     symbol ? symbol->name : NULL, frames);
    pthread_mutex_unlock(&mutex);
    return count;
}

bool symbols_frame_rule(struct symbols *symbols, uint64_t address, struct frame_rule *rule)
{
    pthread_mutex_lock(&mutex);
    bool found = symbols && call_frames_rule(&symbols->call_frames, symbols->module,
                                             &symbols->segments, address, rule);
    pthread_mutex_unlock(&mutex);
    return found;
}

const unsigned char *symbols_bytes(struct symbols *symbols, uint64_t address, size_t *size)
{
    *size = 0;
    return symbols ? segments_bytes(&symbols->segments, address, size) : NULL;
}

bool symbols_covers(struct symbols *symbols, uint64_t address)
{
    return symbols && segments_find(&symbols->segments, address);
}

bool symbols_code_address(struct symbols *symbols, uint64_t file_offset, uint64_t *address)
{
    uint64_t page_mask = sysconf(_SC_PAGESIZE) - 1;
    for (size_t i = 0; symbols && i < symbols->segments.count; i++) {
        const GElf_Phdr *segment = &symbols->segments.loaded[i];
        if (segment->p_flags & PF_X && file_offset >= (segment->p_offset & ~page_mask) &&
            file_offset < segment->p_offset + segment->p_filesz) {
            *address = segment->p_vaddr - segment->p_offset + file_offset;
            return true;
        }
    }
    return false;
}
