#include "runtime/outside/python/frames.h"

enum { PAGE_BYTES = 4096, FRAME_BYTES = 96, MAX_WALKED = 4 * MAX_STACK_DEPTH };

/* Frames lie side by side, so one read of a page gives many. */
struct window {
    uint64_t start;
    size_t size;
    unsigned char bytes[PAGE_BYTES + FRAME_BYTES];
};

static const unsigned char *read_frame(struct remote *remote, struct window *window, uint64_t frame)
{
    uint64_t offset = frame - window->start;
    if (offset >= window->size || window->size - offset < FRAME_BYTES) {
        offset = frame % PAGE_BYTES;
        window->start = frame - offset;
        window->size = offset + FRAME_BYTES;
        if (!remote_read(remote, window->start, window->bytes, window->size)) {
            window->size = 0;
            return NULL;
        }
    }
    return window->bytes + offset;
}

bool python_read_stack(struct python_places *places, pid_t tid, struct python_stack *stack)
{
    struct python *python = places->python;
    const struct python_layout *layout = python->layout;
    unsigned char headers[MAX_STACK_DEPTH][CODE_HEADER_BYTES];
    struct remote_span codes[MAX_STACK_DEPTH];
    uint64_t instructions[MAX_STACK_DEPTH], frame = python_top_frame(python, tid);
    struct window window = {.size = 0};
    size_t count = 0;
    for (int i = 0; frame && count < MAX_STACK_DEPTH && i < MAX_WALKED; i++) {
        const unsigned char *copy = read_frame(python->remote, &window, frame);
        if (!copy)
            break;
        /* The other frames only mark where C has called Python. From 3.14, references have a tag.
         */
        if (copy[layout->frame.owner] <= layout->frame.last_python_owner) {
            codes[count] = (struct remote_span){.address = python_word(copy, layout->frame.code) &
                                                           ~UINT64_C(3),
                                                .into = headers[count],
                                                .size = layout->code.instructions};
            instructions[count] = python_word(copy, layout->frame.instruction);
            stack->frames[count++].slots = frame + layout->frame.slots;
        }
        frame = python_word(copy, layout->frame.previous);
    }
    remote_read_many(python->remote, codes, count);
    const struct python_place *place;
    for (stack->depth = 0; stack->depth < count; stack->depth++) {
        size_t i = stack->depth;
        if (!(place = python_place(places, codes[i].address, headers[i], instructions[i])))
            break;
        stack->frames[i].place = *place;
    }
    return stack->depth;
}

size_t python_site(const struct python_stack *stack, size_t first)
{
    for (enum python_author author = PYTHON_USER; author < PYTHON_STANDARD; author++)
        for (size_t i = first; i < stack->depth; i++)
            /* A script that only starts a package is not where the package's work is done. */
            if (stack->frames[i].place.author == author &&
                (i == first || author != PYTHON_USER ||
                 !stack_frame_matches(stack->frames[i].place.text, "<module> (") ||
                 stack->frames[i - 1].place.author != PYTHON_PACKAGE))
                return i;
    return first < stack->depth ? first : stack->depth - 1;
}

uint32_t python_store_stack(struct python_places *places, const struct python_stack *stack,
                            size_t site)
{
    uint32_t frames[MAX_STACK_DEPTH];
    for (size_t i = 0; i < stack->depth; i++)
        frames[i] = stack->frames[i].place.frame;
    return stack->depth ? stack_store_intern(places->stacks, frames, stack->depth, frames[site])
                        : NO_STACK;
}
