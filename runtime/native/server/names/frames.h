/* Return addresses as frames of a stack store. Each address is looked up once. */
#ifndef NATIVE_FRAMES_H
#define NATIVE_FRAMES_H

#include "runtime/outside/symbols/code_names.h"
#include "runtime/probe/profiles/stack_store.h"

struct frame_names {
    /* Given. */
    code_module_finder *find_module;
    void *modules;
    struct stack_store *store;

    void *calls; /* a tsearch tree */
};

struct named_stack {
    size_t depth;
    struct named_frame frames[MAX_NAMED_FRAMES];
    /* The size of each frame's function; 0 if it is inlined, and UINT32_MAX if unknown. */
    uint32_t function_bytes[MAX_NAMED_FRAMES];
};

void frames_name(struct frame_names *names, const uint64_t *returns, size_t count,
                 struct named_stack *stack);
/* Its number in the store, with the frame at index `site` as its site. */
uint32_t frames_store(struct frame_names *names, const struct named_stack *stack, size_t site);
void frames_free(struct frame_names *names);

#endif
