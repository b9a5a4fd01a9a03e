/*
 * A Ruby VM, read as plain memory: by the agent inside it, or from another process. Ruby runs on
 * meanwhile, so any pointer may be stale. Every read can fail, every walk is bounded, and nothing
 * in this folder calls Ruby or malloc.
 */
#ifndef RUBY_READER_MEMORY_H
#define RUBY_READER_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "runtime/ruby/reader/layout.h"

struct ruby_vm {
    bool (*read)(void *context, uint64_t address, void *into, size_t size);
    void *context;
    const struct ruby_layout *layout;
    uint64_t address, objspace;
    uint64_t symbols; /* the variable that holds the table of method names; 0 if it is not known */
};

/* Rules out small numbers and Ruby's tagged values, without a read. */
static inline bool is_address(uint64_t word)
{
    return word >= 1 << 16 && word < UINT64_C(1) << 56 && word % 8 == 0;
}

static inline bool ruby_read(const struct ruby_vm *vm, uint64_t address, void *into, size_t size)
{
    return is_address(address & ~UINT64_C(7)) && vm->read(vm->context, address, into, size);
}

/* 0 if it cannot be read. */
static inline uint64_t ruby_word(const struct ruby_vm *vm, uint64_t address)
{
    uint64_t word;
    return ruby_read(vm, address, &word, sizeof word) ? word : 0;
}

/* A field of a structure that has been copied. */
static inline uint64_t word_at(const void *copy, size_t offset)
{
    uint64_t word;
    memcpy(&word, (const char *)copy + offset, sizeof word);
    return word;
}

static inline uint32_t half_word_at(const void *copy, size_t offset)
{
    uint32_t half;
    memcpy(&half, (const char *)copy + offset, sizeof half);
    return half;
}

#endif
