#include "runtime/native/server/names/frames.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* One return address, with the functions that are inlined there. */
struct call {
    uint64_t address;
    uint32_t function_bytes;
    size_t depth;
    struct named_frame frames[];
};

static int compare_calls(const void *a, const void *b)
{
    uint64_t first = ((const struct call *)a)->address, second = ((const struct call *)b)->address;
    return (first > second) - (first < second);
}

static uint32_t function_bytes(struct frame_names *names, uint64_t address)
{
    struct symbol symbol;
    const struct code_module *module = names->find_module(names->modules, address);
    bool is_known = module && symbols_find(module->symbols, address - module->bias, &symbol);
    return is_known && symbol.size < UINT32_MAX ? (uint32_t)symbol.size : UINT32_MAX;
}

static const struct call *find_call(struct frame_names *names, uint64_t address)
{
    struct call **found = tfind(&(struct call){.address = address}, &names->calls, compare_calls);
    if (found)
        return *found;
    struct named_frame frames[MAX_NAMED_FRAMES];
    size_t depth = code_name_frames(names->find_module, names->modules, &address, 1, frames);
    struct call *call = malloc(sizeof *call + depth * sizeof *frames);
    if (!call)
        return NULL;
    *call = (struct call){
        .address = address, .function_bytes = function_bytes(names, address - 1), .depth = depth};
    memcpy(call->frames, frames, depth * sizeof *frames);
    if (tsearch(call, &names->calls, compare_calls))
        return call;
    free(call);
    return NULL;
}

void frames_name(struct frame_names *names, const uint64_t *returns, size_t count,
                 struct named_stack *stack)
{
    stack->depth = 0;
    for (size_t i = 0; i < count && stack->depth < MAX_NAMED_FRAMES; i++) {
        const struct call *call = find_call(names, returns[i]);
        for (size_t j = 0; call && j < call->depth && stack->depth < MAX_NAMED_FRAMES; j++) {
            stack->function_bytes[stack->depth] = j + 1 < call->depth ? 0 : call->function_bytes;
            stack->frames[stack->depth] = call->frames[j];
            stack->frames[stack->depth++].call = i;
        }
    }
}

uint32_t frames_store(struct frame_names *names, const struct named_stack *stack, size_t site)
{
    uint32_t frames[MAX_NAMED_FRAMES];
    for (size_t i = 0; i < stack->depth; i++)
        frames[i] = stack_store_frame(names->store, stack->frames[i].text,
                                      stack->frames[i].author != CODE_USER);
    return stack->depth ? stack_store_intern(names->store, frames, stack->depth, frames[site])
                        : NO_STACK;
}

void frames_free(struct frame_names *names)
{
    tdestroy(names->calls, free);
}
