#include "runtime/ruby/gc/stat.h"

#include "runtime/probe/base/count.h"
#include "runtime/ruby/reader/objspace.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/own_memory.h"

#define AT(field) offsetof(struct gc_stat, field)

static struct stat_key {
    const char *name;
    size_t offset;
    bool in_ms, optional;
    VALUE symbol;
} keys[] = {
    {.name = "major_gc_count", .offset = AT(major_count)},
    {.name = "time", .offset = AT(time_ns), .in_ms = true},
    {.name = "marking_time", .offset = AT(marking_ns), .in_ms = true, .optional = true},
    {.name = "sweeping_time", .offset = AT(sweeping_ns), .in_ms = true, .optional = true},
    {.name = "heap_available_slots", .offset = AT(slots)},
    {.name = "heap_live_slots", .offset = AT(live_slots)},
    {.name = "heap_marked_slots", .offset = AT(marked_slots)},
    {.name = "total_allocated_objects", .offset = AT(allocated_objects)},
    {.name = "total_freed_objects", .offset = AT(freed_objects)},
    {.name = "old_objects", .offset = AT(old_objects.value)},
    {.name = "old_objects_limit", .offset = AT(old_objects.limit)},
    {.name = "remembered_wb_unprotected_objects", .offset = AT(shady_objects.value)},
    {.name = "remembered_wb_unprotected_objects_limit", .offset = AT(shady_objects.limit)},
    {.name = "malloc_increase_bytes", .offset = AT(malloc_bytes.value)},
    {.name = "malloc_increase_bytes_limit", .offset = AT(malloc_bytes.limit)},
    {.name = "oldmalloc_increase_bytes", .offset = AT(oldmalloc_bytes.value)},
    {.name = "oldmalloc_increase_bytes_limit", .offset = AT(oldmalloc_bytes.limit)},
};

/* A key of latest_gc_info, and its values in the order of our enum, but for the last. */
static struct info_key {
    const char *name, *values[6];
    VALUE key, symbols[6];
} major_by = {.name = "major_by", .values = {"nofree", "oldgen", "shady", "force", "oldmalloc"}},
  gc_by = {.name = "gc_by", .values = {"newobj", "malloc", "method", "capi"}},
  state = {.name = "state", .values = {"marking", "sweeping"}},
  immediate_sweep = {.name = "immediate_sweep"};

static VALUE allocated_key;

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
    allocated_key = vm_symbol("total_allocated_objects");
    prepare(&major_by);
    prepare(&gc_by);
    prepare(&state);
    prepare(&immediate_sweep);
    return true;
}

struct gc_stat gc_stat_read(void)
{
    struct gc_stat stat = {
        .count = rb_gc_count(),
        .major_by = read_info(&major_by),
        .gc_by = read_info(&gc_by),
        .state = read_info(&state),
        .immediate_sweep = rb_gc_latest_gc_info(immediate_sweep.key) != VM_FALSE,
    };
    for (const struct stat_key *key = keys; key < keys + LENGTH(keys); key++)
        if (key->symbol)
            *(uint64_t *)((char *)&stat + key->offset) =
                rb_gc_stat(key->symbol) * (key->in_ms ? NS_PER_MS : 1);
    const struct ruby_vm *vm = own_vm();
    if (vm)
        stat.flags = objspace_flags(&vm->layout->gc,
                                    half_word_at(vm_pointer(vm->objspace), vm->layout->gc.flags));
    return stat;
}

enum gc_state gc_stat_state(void)
{
    return read_info(&state);
}

uint64_t gc_stat_allocated_objects(void)
{
    return rb_gc_stat(allocated_key);
}
