#include "runtime/native/server/tables/names.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/procfs.h"
#include "runtime/native/server/files.h"

/* The monitor takes 10,000 classes at most, and every site may be one. */
enum { MAX_TEXTS = 10000 };

/* A copy of a region's module, which the process cannot change under us. */
struct known_module {
    struct region_module copy;
    const char *name;
    struct symbols *symbols;
    /* The variable found last, which spares a search for each lock of an array. */
    struct symbol variable;
};

struct known_text {
    uint64_t first_site;
    char text[MAX_TEXT_BYTES];
};

/* Whose code a frame is: the program's, from a standard header, or in a system library. */
enum author { PROGRAM, HEADER, LIBRARY };

/* Visits the frames of a site from the innermost, until `visit` returns false. */
struct tour {
    bool (*visit)(struct tour *tour, const char *text, const struct frame *frame,
                  enum author author);
    struct names *names;
    struct json_writer *out;
    char chosen[MAX_TEXT_BYTES];
};

static const struct known_text other_sites = {OTHER_SITES, "(other sites)"};

static int compare_texts(const void *a, const void *b)
{
    return strcmp(((const struct known_text *)a)->text, ((const struct known_text *)b)->text);
}

static const struct known_text *intern(struct names *names, const char *text, uint64_t site)
{
    struct known_text wanted = {0}, *copy;
    snprintf(wanted.text, sizeof wanted.text, "%s", text);
    struct known_text **found = tfind(&wanted, &names->texts, compare_texts);
    if (!found && names->text_count < MAX_TEXTS - 1 && (copy = malloc(sizeof *copy))) {
        *copy = wanted;
        names->text_count++;
        if (!(found = tsearch(copy, &names->texts, compare_texts)))
            free(copy);
    }
    if (found && !(*found)->first_site)
        (*found)->first_site = site;
    return found ? *found : NULL;
}

static struct symbols *open_symbols(const struct names *names, const struct region_module *module)
{
    static const unsigned char no_build_id[SYMBOLS_BUILD_ID_BYTES];
    _Static_assert(sizeof no_build_id == sizeof module->build_id, "one size of build id");
    struct symbols *symbols = symbols_share(module->build_id);
    /* The last candidate is a guess, which only a build id can confirm. */
    int candidates = FILE_CANDIDATES - !memcmp(module->build_id, no_build_id, sizeof no_build_id);
    for (int candidate = 0; !symbols && candidate < candidates; candidate++)
        symbols = symbols_open(files_open(names->pid, names->uid, module->path, candidate),
                               module->path, module->build_id);
    return symbols;
}

static struct known_module *know_module(struct names *names, size_t number)
{
    struct known_module *module = names->modules[number];
    if (module || !(module = names->modules[number] = calloc(1, sizeof *module)))
        return module;
    char *path = module->copy.path;
    memcpy(&module->copy, &names->region->modules[number], sizeof module->copy);
    path[sizeof module->copy.path - 1] = '\0';
    /* The kernel's mark on a program that was replaced before the agent first looked. */
    procfs_strip_deleted(path);
    module->name = basename(path);
    module->symbols = open_symbols(names, &module->copy);
    return module;
}

/* The latest first, since a library can take the place of one that was unloaded. */
static struct known_module *find_module(struct names *names, uint64_t address)
{
    const struct region *region = names->region;
    for (size_t i = region_end(&region->modules_used, REGION_MODULES) - 1; i > 0; i--)
        if (address < region->modules[i].end && address >= region->modules[i].start)
            return know_module(names, i);
    return NULL;
}

static void write_address(const struct known_module *module, uint64_t address, char *text,
                          size_t size)
{
    if (module)
        snprintf(text, size, "%.100s+0x%" PRIx64, module->name, address - module->copy.bias);
    else
        snprintf(text, size, "0x%" PRIx64, address);
}

static bool starts_with_any(const char *text, const char *const *starts)
{
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

static bool lies_in_standard_header(const struct frame *frame)
{
    const char *includes = strstr(frame->file, "/include/");
    return includes && strstr(includes, "/c++/");
}

static enum author find_author(const struct known_module *module, const struct frame *frame,
                               bool inlined)
{
    static const char *const libraries[] = {"libstdc++.", "libc++.", "libc.so", "libasan.", NULL};
    static const char *const functions[] = {"std::",      "__gnu_cxx::",    "__gthread_",
                                            "__glibcxx_", "__interceptor_", NULL};
    if (module && starts_with_any(module->name, libraries))
        return LIBRARY;
    return starts_with_any(frame->function, functions) ||
                   (inlined && lies_in_standard_header(frame))
               ? HEADER
               : PROGRAM;
}

static bool tour_address(struct tour *tour, uint64_t address)
{
    struct frame frames[MAX_INLINED];
    struct known_module *module = find_module(tour->names, address);
    size_t count = symbols_frames(module ? module->symbols : NULL,
                                  module ? address - module->copy.bias : 0, frames);
    for (const struct frame *frame = frames; frame < frames + count; frame++) {
        char text[MAX_TEXT_BYTES];
        int length = *frame->function ? snprintf(text, sizeof text, "%.120s ", frame->function) : 0;
        enum author author = find_author(module, frame, frame + 1 < frames + count);
        /* Where inlining is not described, the program's function has a line of the library's. */
        if (*frame->file && !(author == PROGRAM && lies_in_standard_header(frame)))
            snprintf(text + length, sizeof text - length, "%.100s:%d", basename(frame->file),
                     frame->line);
        else
            write_address(module, address, text + length, sizeof text - length);
        if (!tour->visit(tour, text, frame, author))
            return false;
    }
    return true;
}

static void tour_site(struct tour *tour, uint64_t site)
{
    if (site <= OTHER_SITES || site >= REGION_SITES)
        return;
    const uint64_t *returns = tour->names->region->sites[site].returns;
    /* The byte before a return address is part of the call, and so on its line. */
    for (size_t i = 0; i < SITE_FRAMES && returns[i] && tour_address(tour, returns[i] - 1); i++) {
    }
}

/* The program's innermost frame; failing that, the outermost that was compiled into it. */
static bool choose_frame(struct tour *tour, const char *text, const struct frame *frame,
                         enum author author)
{
    if (author != LIBRARY || !*tour->chosen)
        snprintf(tour->chosen, sizeof tour->chosen, "%s", text);
    tour->names->lacks_lines |= author == PROGRAM && !*frame->file;
    return author != PROGRAM;
}

static const struct known_text *know_site(struct names *names, uint64_t site)
{
    if (site >= REGION_SITES)
        return &other_sites;
    if (!names->sites[site]) {
        struct tour tour = {choose_frame, names};
        tour_site(&tour, site);
        const struct known_text *known = *tour.chosen ? intern(names, tour.chosen, site) : NULL;
        names->sites[site] = known ? known : &other_sites;
    }
    return names->sites[site];
}

const char *names_site(struct names *names, uint64_t site)
{
    return know_site(names, site)->text;
}

uint64_t names_same_site(struct names *names, uint64_t site)
{
    return know_site(names, site)->first_site;
}

static bool write_frame(struct tour *tour, const char *text, const struct frame *frame,
                        enum author author)
{
    (void)frame, (void)author;
    json_write_text(tour->out, NULL, text);
    return true;
}

void names_write_stack(struct names *names, uint64_t site, struct json_writer *out)
{
    json_begin_array(out, "stack");
    tour_site(&(struct tour){write_frame, names, out}, site);
    json_end_array(out);
}

static uint64_t lock_address(const struct region_lock *lock)
{
    return count_get(&lock->address) & ~(uint64_t)DESTROYED;
}

static const char *find_variable(struct names *names, uint64_t address)
{
    struct known_module *module = find_module(names, address);
    if (!module)
        return NULL;
    address -= module->copy.bias;
    if (address - module->variable.start >= module->variable.size &&
        !symbols_find(module->symbols, address, &module->variable))
        return NULL;
    const struct known_text *known = intern(names, module->variable.name, 0);
    return known ? known->text : NULL;
}

const char *names_lock_class(struct names *names, size_t slot)
{
    const struct region_lock *lock = &names->region->locks[slot];
    if (lock->is_static && !names->static_locks)
        names->static_locks = calloc(names->lock_slots, sizeof *names->static_locks);
    if (!lock->is_static || !names->static_locks)
        return names_site(names, lock->origin);
    const char **name = &names->static_locks[slot];
    if (!*name && !(*name = find_variable(names, lock_address(lock))))
        *name = names_site(names, lock->origin);
    return *name;
}

const char *names_lock_id(struct names *names, size_t slot, char id[static MAX_TEXT_BYTES])
{
    const struct region_lock *lock = &names->region->locks[slot];
    uint64_t address = lock_address(lock);
    write_address(lock->is_static ? find_module(names, address) : NULL, address, id,
                  MAX_TEXT_BYTES);
    return id;
}

void names_free(struct names *names)
{
    for (size_t i = 0; i < REGION_MODULES; i++) {
        if (names->modules[i])
            symbols_close(names->modules[i]->symbols);
        free(names->modules[i]);
    }
    free(names->static_locks);
    tdestroy(names->texts, free);
}
