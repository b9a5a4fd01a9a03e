#include "runtime/outside/ruby/environment.h"

#include <string.h>

#include "runtime/ruby/tables/settings.h"

enum { MAX_VARIABLES = 4096, MAX_KEPT = 64, MAX_ENTRY_BYTES = 160 };

static char kept[MAX_KEPT][MAX_ENTRY_BYTES];
static size_t kept_count;

static char *look_up(const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < kept_count; i++)
        if (strncmp(kept[i], name, length) == 0 && kept[i][length] == '=')
            return kept[i] + length + 1;
    return NULL;
}

static bool may_be_setting(const char *entry)
{
    return strncmp(entry, "RUBY_", 5) == 0 || strncmp(entry, "MALLOC_", 7) == 0 ||
           strncmp(entry, "RAILS_MAX_", 10) == 0;
}

/* A program that uses the variable itself has its own copy, and the C library's stays empty. */
static uint64_t find_entries(struct address_space *space)
{
    const struct module *modules[] = {address_space_program(space),
                                      address_space_match(space, "libc[.-]*"),
                                      address_space_match(space, "ld-musl*")};
    uint64_t entries = 0;
    for (size_t i = 0; i < LENGTH(modules) && !entries; i++) {
        uint64_t variable = modules[i] ? module_symbol(modules[i], "__environ") : 0;
        entries = variable ? remote_word(space->remote, variable) : 0;
    }
    return entries;
}

void ruby_environment_declare(struct address_space *space, struct definitions *settings,
                              int version)
{
    uint64_t entries = find_entries(space), entry;
    if (!entries)
        return;
    kept_count = 0;
    for (size_t i = 0; i < MAX_VARIABLES && kept_count < MAX_KEPT &&
                       (entry = remote_word(space->remote, entries + 8 * i));
         i++) {
        char *text = kept[kept_count];
        text[remote_read_some(space->remote, entry, text, MAX_ENTRY_BYTES - 1)] = '\0';
        kept_count += may_be_setting(text);
    }
    settings_declare(settings, version, look_up);
}
