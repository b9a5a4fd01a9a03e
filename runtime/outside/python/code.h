/* What is known of one instruction of a code object. Each is worked out once. */
#ifndef PYTHON_CODE_H
#define PYTHON_CODE_H

#include "runtime/outside/python/interpreter.h"
#include "runtime/probe/profiles/stack_store.h"

enum { CODE_HEADER_BYTES = 224, CACHED_PLACES = 2039 };

enum python_author { PYTHON_USER, PYTHON_PACKAGE, PYTHON_STANDARD };

struct python_place {
    uint64_t key;
    char text[MAX_TEXT_BYTES]; /* "Class.method (file.py:12)" */
    uint32_t frame;            /* that text in the stack store */
    enum python_author author;
    bool enters_with; /* it is calling the __enter__ of a `with` statement */
    /* A frame's slots are its variables, then its stack. The first of that holds its open blocks.
     */
    uint32_t variables, stack_size, block_slots;
};

struct python_places {
    struct python *python;
    struct stack_store *stacks;
    struct python_place cache[CACHED_PLACES];
};

/* `header` is a copy of the start of `code`. NULL if that is no code. It lasts until the next call.
 */
const struct python_place *python_place(struct python_places *places, uint64_t code,
                                        const unsigned char header[static CODE_HEADER_BYTES],
                                        uint64_t instruction);

#endif
