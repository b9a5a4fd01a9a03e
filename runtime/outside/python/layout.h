/*
 * Where one minor version of CPython keeps what the reader needs, on a 64-bit system. The members
 * are offsets in bytes, unless their names say otherwise. scripts/python-layout generates them.
 */
#ifndef PYTHON_LAYOUT_H
#define PYTHON_LAYOUT_H

#include <stdint.h>

// clang-format off
struct python_layout {
    uint32_t minor;
    struct { uint32_t main_interpreter, main_thread, gil; } runtime;
    /* Before 3.12 the GIL lies in the runtime, and the allocator is out of reach. */
    struct { uint32_t runtime, threads, gc, gil, allocator; } interpreter;
    struct { uint32_t is_indirect, arenas, capacity, in_use; } allocator;
    struct { uint32_t size, address, free_pools, pools, bytes, pool_bytes; } arena;
    struct { uint32_t size, interval, holder, locked, switches; } gil;
    struct { uint32_t enabled, generations, stats, collecting, callbacks; } gc;
    struct { uint32_t size, threshold, count; } generation;
    struct { uint32_t size, collections, collected, uncollectable; } stats;
    struct { uint32_t next, interpreter, ident, tid, frame, frame_is_indirect, indirect_frame; } thread;
    struct { uint32_t code, instruction, previous, owner, slots, last_python_owner; } frame;
    struct { uint32_t type, size; } object;
    struct { uint32_t name, object_size; } type;
    struct { uint32_t self; } method;
    struct {
        uint32_t file, name, lines, handlers, first_line, variables, stack_size, instructions;
        /* The opcode that enters a `with` block, or that comes before the call that does. */
        uint32_t enters_with, enters_with_by_call;
    } code;
    struct { uint32_t length, data; } bytes;
    struct { uint32_t length, state, kind_unit, compact_bit, ascii_bit, ascii_data, wide_data; } text;
};
// clang-format on

/* For a value of Py_Version; NULL if there is none, as for a pre-release. */
const struct python_layout *python_layout_find(uint64_t version);

#endif
