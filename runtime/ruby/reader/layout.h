/*
 * Where one minor version of Ruby keeps its private fields: offsets in bytes, each named after the
 * structure that it is in. An optional one is 0 where the version lacks it. measure/layout.rb finds
 * them in a running Ruby. What is the same in every version is a constant where it is used.
 */
#ifndef RUBY_READER_LAYOUT_H
#define RUBY_READER_LAYOUT_H

#include <stdint.h>

struct thread_layout {
    uint16_t data_type;
    uint16_t vm_ractor, vm_main_thread;
    uint16_t ractor_threads, gvl_holder, gvl_queue; /* all in the Ractor */
    uint16_t thread_vm, thread_context, thread_name, thread_mutex, thread_queue_node, thread_status;
    uint16_t thread_native, native_tid;  /* without the first, the id is in the thread itself */
    uint16_t mutex_owner, context_fiber; /* without the second, the owner is a thread */
};

struct code_layout {
    uint16_t string_bytes; /* of an embedded string */
    uint16_t frame_size;
    uint16_t body_path, body_label, body_lines, body_line_index;
    /* The pointers to follow from a class to its name. */
    struct {
        uint16_t steps, offsets[4];
    } class_name;
};

/* All in the objspace. */
struct gc_layout {
    uint16_t count, minor_count, major_count, reason, marked_slots;
    uint16_t time_ns, marking_ns, sweeping_ns; /* the first, or the other two */
    uint16_t old_objects, old_limit, shady_objects, shady_limit;
    uint16_t malloc_bytes, malloc_limit, oldmalloc_bytes, oldmalloc_limit;
    uint16_t flags, disabled_flag, collecting_flag, stress_flag, measure_flag;
};

struct heap_layout {
    uint16_t pool_count, pool_stride;
    /* In the objspace, for the first pool. The last two are totals unless `counts_by_pool`. */
    uint16_t pool_slots, pool_spare_slots, allocated, freed;
    uint16_t counts_by_pool;
    uint16_t page_marks;
    uint32_t page_bytes;
};

struct ruby_layout {
    int version; /* 301 for 3.1; 0 ends the list */
    struct thread_layout threads;
    struct code_layout code;
    struct gc_layout gc;
    struct heap_layout heap;
};

extern const struct ruby_layout ruby_layouts[];

#endif
