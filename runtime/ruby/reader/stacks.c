#include "runtime/ruby/reader/stacks.h"

#include "runtime/ruby/reader/frames.h"

/* Ruby may free code and put other code in its place, so a name is not kept for long. */
#define CACHE_PERIOD_NS (10 * NS_PER_S)
/* Where a stack is too deep to keep whole, its site must not be what is lost. */
enum { MAX_FRAMES_INSIDE_SITE = 40, RECHECKED_FRAMES = 16 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static struct control_frame frame_at(const struct stack_reader *reader, size_t index)
{
    struct control_frame frame;
    memcpy(&frame, reader->copy + index * reader->vm->layout->code.frame_size, sizeof frame);
    return frame;
}

/* Frames grow down from the end of the stack. The outermost is a dummy. */
uint64_t stack_reader_copy(struct stack_reader *reader, uint64_t context)
{
    struct {
        uint64_t stack, words, innermost;
    } copy;
    size_t frame_size = reader->vm->layout->code.frame_size;
    reader->depth = 0;
    if (!ruby_read(reader->vm, context, &copy, sizeof copy))
        return 0;
    uint64_t used = copy.stack + 8 * copy.words - copy.innermost;
    if (used > 8 * copy.words || used % frame_size || used < 2 * frame_size)
        return 0;
    size_t depth =
        used / frame_size - 1 < MAX_READ_FRAMES ? used / frame_size - 1 : MAX_READ_FRAMES;
    if (!ruby_read(reader->vm, copy.innermost, reader->copy, depth * frame_size))
        return 0;
    reader->address = copy.innermost;
    reader->depth = depth;
    uint64_t hash = frame_at(reader, 0).self;
    for (size_t i = 0; i < depth; i++)
        hash = mix(hash, frame_at(reader, i).pc);
    return hash | 1;
}

static struct stack_frame look_up(struct stack_reader *reader, const struct control_frame *frame,
                                  uint64_t code, uint64_t now_ns)
{
    uint64_t pc = frame->iseq ? frame->pc : 0;
    uint64_t hash = mix(mix(0, code), pc);
    struct cached_frame *cached = &reader->cache[hash % CACHED_FRAMES];
    /* The entries expire at different times. */
    uint32_t period = (now_ns + hash % CACHE_PERIOD_NS) / CACHE_PERIOD_NS;
    if (cached->code == code && cached->pc == pc && cached->period == period)
        return cached->frame;
    struct frame_name name;
    if (!is_address(code) || !frame_name(reader->vm, frame, code, &name))
        return (struct stack_frame){.id = NO_FRAME};
    *cached = (struct cached_frame){
        .code = code,
        .pc = pc,
        .period = period,
        .frame = {.id = stack_store_frame(reader->store, name.text, name.in_library),
                  .in_library = name.in_library,
                  .has_line = name.has_line,
                  .is_agents = strncmp(name.text, "Gctop::", 7) == 0},
    };
    return cached->frame;
}

/*
 * A C method is known only by a further read, by when a running thread may have called another in
 * its place. So one is left out unless it and its caller are still where they were.
 */
static void forget_replaced(const struct stack_reader *reader, uint64_t *codes)
{
    char again[RECHECKED_FRAMES * MAX_CONTROL_FRAME_BYTES];
    size_t frame_size = reader->vm->layout->code.frame_size;
    size_t count = reader->depth < RECHECKED_FRAMES ? reader->depth : RECHECKED_FRAMES;
    bool moved = !ruby_read(reader->vm, reader->address, again, count * frame_size);
    for (size_t i = count; i--;) {
        struct control_frame was = frame_at(reader, i);
        const char *now = again + i * frame_size;
        moved = moved || was.pc != word_at(now, offsetof(struct control_frame, pc)) ||
                was.self != word_at(now, offsetof(struct control_frame, self));
        if (moved && !was.iseq)
            codes[i] = 0;
    }
}

static void read_codes(const struct stack_reader *reader, bool may_run, uint64_t *codes)
{
    for (size_t i = 0; i < reader->depth; i++) {
        struct control_frame frame = frame_at(reader, i);
        codes[i] = frame_code(reader->vm, &frame);
    }
    if (may_run)
        forget_replaced(reader, codes);
}

/* Returns the depth. The site is the user's innermost frame, or else the innermost with a line. */
static size_t name_frames(struct stack_reader *reader, const uint64_t *codes, uint32_t *ids,
                          struct ruby_stack *stack)
{
    uint64_t now_ns = clock_now_ns();
    size_t depth = 0;
    bool has_line = false;
    for (size_t i = 0; i < reader->depth && !(stack->has_user_code &&
                                              depth >= (size_t)stack->site_index + MAX_STACK_DEPTH);
         i++) {
        struct control_frame control = frame_at(reader, i);
        struct stack_frame frame = look_up(reader, &control, codes[i], now_ns);
        stack->in_wrapper |= frame.is_agents && !has_line;
        if (frame.id == NO_FRAME || frame.is_agents)
            continue;
        if (!stack->has_user_code && (!frame.in_library || (frame.has_line && !has_line))) {
            stack->site_index = depth;
            stack->has_user_code = !frame.in_library;
            has_line = true;
        }
        ids[depth++] = frame.id;
    }
    return depth;
}

struct ruby_stack stack_reader_intern(struct stack_reader *reader, bool may_run)
{
    uint64_t codes[MAX_READ_FRAMES];
    uint32_t ids[MAX_READ_FRAMES];
    struct ruby_stack stack = {.id = NO_STACK};
    read_codes(reader, may_run, codes);
    size_t depth = name_frames(reader, codes, ids, &stack), site = stack.site_index;
    if (!depth)
        return stack;
    if (site > MAX_FRAMES_INSIDE_SITE) {
        size_t cut = site - MAX_FRAMES_INSIDE_SITE, kept = MAX_FRAMES_INSIDE_SITE - 4;
        memmove(ids + kept, ids + kept + cut, (depth - kept - cut) * sizeof *ids);
        ids[kept] = stack_store_frame(reader->store, "(more library frames)", true);
        depth -= cut;
        site -= cut;
    }
    size_t call = site - (site > 0);
    stack.site_index = site;
    stack.id = stack_store_intern(reader->store, ids, depth, ids[site]);
    stack.from_site =
        call ? stack_store_intern(reader->store, ids + call, depth - call, ids[site]) : stack.id;
    return stack;
}
