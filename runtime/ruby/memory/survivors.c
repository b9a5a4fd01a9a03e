#include "runtime/ruby/memory/survivors.h"

#include <stdlib.h>

#include "runtime/ruby/gc/stat.h"
#include "runtime/ruby/memory/allocation_sites.h"
#include "runtime/ruby/vm/own_memory.h"

enum { MAX_FOLLOWED = 8192 };

static struct followed {
    VALUE object;
    uint64_t weight_bytes;
    uint32_t site;
    bool survived;
} followed[MAX_FOLLOWED];
static size_t count;
static bool running;
/* The latest collection whose marking was seen to end. After one that was not, no address is safe.
 */
static size_t checked_count;
static VALUE anchor; /* always marked, and told of compaction */

/* A page of objects begins with a pointer to its header, which begins with its slot size. */
static const char *page_of(VALUE object)
{
    return *(const char **)vm_pointer(object & -(VALUE)own_vm()->layout->heap.page_bytes);
}

uint64_t survivors_slot_bytes(VALUE object)
{
    return *(const uint16_t *)page_of(object);
}

static bool is_marked(VALUE object)
{
    const struct heap_layout *layout = &own_vm()->layout->heap;
    size_t bit = object % layout->page_bytes / SMALLEST_SLOT_BYTES;
    return word_at(page_of(object), layout->page_marks + bit / 64 * 8) >> bit % 64 & 1;
}

static void set_weight(struct followed *one, uint64_t weight_bytes)
{
    if (one->survived)
        allocation_table_add_live(&allocations, one->site,
                                  (int64_t)(weight_bytes - one->weight_bytes));
    one->weight_bytes = weight_bytes;
}

static void drop(size_t index)
{
    set_weight(&followed[index], 0);
    followed[index] = followed[--count];
}

static void drop_all(void)
{
    while (count)
        drop(count - 1);
}

/* Half of them, picked at random, go on for all. */
static void thin_out(void)
{
    static unsigned seed;
    for (size_t i = count; i--;) {
        if (rand_r(&seed) & 256)
            drop(i);
        else
            set_weight(&followed[i], 2 * followed[i].weight_bytes);
    }
}

void survivors_add(VALUE object, uint32_t site, uint64_t weight_bytes)
{
    if (count == MAX_FOLLOWED)
        thin_out();
    if (running && site && count < MAX_FOLLOWED)
        followed[count++] =
            (struct followed){.object = object, .weight_bytes = weight_bytes, .site = site};
}

static void on_marked(uint32_t event, VALUE data, VALUE self, ID method, VALUE owner)
{
    (void)event, (void)data, (void)self, (void)method, (void)owner;
    if (rb_gc_count() != checked_count + 1 || !is_marked(anchor))
        drop_all();
    checked_count = rb_gc_count();
    for (size_t i = count; i--;) {
        struct followed *one = &followed[i];
        if (!is_marked(one->object)) {
            drop(i);
        } else if (!one->survived) {
            one->survived = true;
            allocation_table_add_live(&allocations, one->site, (int64_t)one->weight_bytes);
        }
    }
}

static void on_compact(void *unused)
{
    (void)unused;
    if (rb_gc_count() != checked_count)
        drop_all();
    for (size_t i = 0; i < count; i++)
        followed[i].object = rb_gc_location(followed[i].object);
}

void survivors_run(bool on)
{
    static const struct vm_data_type type = {.name = "gctop/survivors", .compact = on_compact};
    if (on == running)
        return;
    if (!anchor)
        anchor = vm_keep(rb_data_typed_object_wrap(0, followed, &type));
    drop_all();
    running = on;
    if (on)
        rb_add_event_hook(on_marked, VM_GC_END_MARK, vm_nil);
    else
        rb_remove_event_hook(on_marked);
    checked_count = rb_gc_count() - (gc_stat_state() == GC_MARKING);
}
