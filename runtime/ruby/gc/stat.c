#include "runtime/ruby/gc/stat.h"

#include "runtime/probe/base/count.h"
#include "runtime/ruby/vm/api.h"

#define AT(field) offsetof(struct gc_stat, field)

static struct stat_key {
    const char *name;
    size_t offset;
    bool optional;
    VALUE symbol;
} keys[] = {
    {"major_gc_count", AT(major_count)},
    {"time", AT(time_ms)},
    {"marking_time", AT(marking_ms), true},
    {"sweeping_time", AT(sweeping_ms), true},
    {"heap_available_slots", AT(slots)},
    {"heap_live_slots", AT(live_slots)},
    {"heap_marked_slots", AT(marked_slots)},
    {"total_allocated_objects", AT(allocated_objects)},
    {"total_freed_objects", AT(freed_objects)},
    {"old_objects", AT(old_objects.value)},
    {"old_objects_limit", AT(old_objects.limit)},
    {"remembered_wb_unprotected_objects", AT(shady_objects.value)},
    {"remembered_wb_unprotected_objects_limit", AT(shady_objects.limit)},
    {"malloc_increase_bytes", AT(malloc_bytes.value)},
    {"malloc_increase_bytes_limit", AT(malloc_bytes.limit)},
    {"oldmalloc_increase_bytes", AT(oldmalloc_bytes.value)},
    {"oldmalloc_increase_bytes_limit", AT(oldmalloc_bytes.limit)},
};

/* A key of latest_gc_info, and its values in the order of our enum, but for the last. */
static struct info_key {
    const char *name, *values[6];
    VALUE key, symbols[6];
} major_by = {"major_by", {"nofree", "oldgen", "shady", "force", "oldmalloc"}},
  gc_by = {"gc_by", {"newobj", "malloc", "method", "capi"}},
  state = {"state", {"marking", "sweeping"}}, immediate_sweep = {"immediate_sweep"};

static void prepare(struct info_key *info)
{
    info->key = vm_symbol(info->name);
    for (size_t i = 0; info->values[i]; i++)
        info->symbols[i] = vm_symbol(info->values[i]);
    rb_gc_latest_gc_info(info->key);
}

static int read_info(const struct info_key *info)
{
    VALUE answer = rb_gc_latest_gc_info(info->key);
    int i = 0;
    while (info->values[i] && info->symbols[i] != answer)
        i++;
    return i;
}

/*
 * Ruby makes its symbols on the first call and raises on an unknown key. Inside a collection either
 * would abort it, so each key is tried here first.
 */
bool gc_stat_init(void)
{
    VALUE all = rb_hash_new();
    rb_gc_stat(all);
    for (struct stat_key *key = keys; key < keys + LENGTH(keys); key++) {
        VALUE symbol = vm_symbol(key->name);
        if (rb_hash_lookup(all, symbol) != vm_nil)
            key->symbol = symbol;
        else if (!key->optional)
            return false;
    }
    prepare(&major_by);
    prepare(&gc_by);
    prepare(&state);
    prepare(&immediate_sweep);
    return true;
}

struct gc_stat gc_stat_read(void)
{
    struct gc_stat reading = {
        .count = rb_gc_count(),
        .major_by = read_info(&major_by),
        .gc_by = read_info(&gc_by),
        .state = read_info(&state),
        .immediate_sweep = rb_gc_latest_gc_info(immediate_sweep.key) != VM_FALSE,
    };
    for (const struct stat_key *key = keys; key < keys + LENGTH(keys); key++)
        if (key->symbol)
            *(uint64_t *)((char *)&reading + key->offset) = rb_gc_stat(key->symbol);
    return reading;
}

enum gc_state gc_stat_state(void)
{
    return read_info(&state);
}
