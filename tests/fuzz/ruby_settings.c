/* Whatever the RUBY_GC_* variables hold, each setting begins with a possible value. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/ruby/tables/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* setenv would keep every value for good. */
static void set(char entry[static 400], const char *name, const uint8_t *data, size_t size)
{
    char *value = stpcpy(stpcpy(entry, name), "=");
    *(char *)mempcpy(value, data, size < 300 ? size : 300) = '\0';
    putenv(entry);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"RUBY_GC_MALLOC_LIMIT", "RUBY_GC_HEAP_GROWTH_FACTOR",
                                        "RUBY_GC_HEAP_FREE_SLOTS_MIN_RATIO"};
    static char entries[LENGTH(names)][400];
    struct metadata metadata = {0};
    for (size_t i = 0; i < LENGTH(names); i++)
        set(entries[i], names[i], data, size);
    settings_declare(&metadata.settings, 303, getenv);
    for (size_t i = 0; i < metadata.settings.count; i++)
        assert(strtod(metadata.settings.all[i]->text, NULL) >= 0);
    metadata_free(&metadata);
    return 0;
}
