#include "runtime/native/agent/stacks/unwind.h"

#include <errno.h>
#include <unwind.h>

#include "runtime/native/agent/process/own_memory.h"
#include "runtime/native/agent/process/sandbox.h"

/*
 * Without optimisation, four of the standard library's frames can lie between a std::mutex and the
 * line that locks it. Only the server can tell them by name, but all are short functions.
 */
enum { WRAPPER_BYTES = 256, MAX_WRAPPERS = 8 };
/* A frame that the cache cannot describe ends a stack this deep; a shorter one is walked slowly. */
enum { ENOUGH_FRAMES = 6, MAX_OWN_FRAMES = 16 };

struct walk {
    struct unwound *stack;
    size_t past_wrappers;
    bool in_wrappers;
};

extern HIDDEN const char __ehdr_start[], __etext[]; /* NOLINT(bugprone-reserved-identifier) */

bool unwind_is_agent(uintptr_t address)
{
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)__etext;
}

uintptr_t unwind_function(uintptr_t return_address)
{
    return (uintptr_t)_Unwind_FindEnclosingFunction((void *)return_address);
}

/* Returns whether the walk goes on. */
static inline bool add_frame(struct walk *walk, uintptr_t address, bool is_short)
{
    struct unwound *stack = walk->stack;
    if (unwind_is_agent(address))
        return true;
    stack->returns[stack->depth++] = address;
    stack->wrapper_depth += walk->in_wrappers;
    walk->in_wrappers &= is_short && stack->depth < MAX_WRAPPERS;
    if (walk->past_wrappers && !walk->in_wrappers && stack->depth >= walk->past_wrappers)
        return false;
    return stack->depth < SITE_FRAMES;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *walk)
{
    uintptr_t address = _Unwind_GetIP(frame);
    return address && add_frame(walk, address,
                                address - _Unwind_GetRegionStart(frame) <= WRAPPER_BYTES)
               ? _URC_NO_REASON
               : _URC_END_OF_STACK;
}

#ifdef __x86_64__

enum { RBP = 6, RSP = 7, RETURN_ADDRESS = 16, REGISTERS = 18, PAGE_BYTES = 4096 };
enum { UNSAVED = 0, SAVED_AT_OFFSET = 1 };

/* libgcc's interface for programs from before GCC 3, whose layout therefore never changes. */
struct frame_state {
    void *cfa, *eh_ptr;
    long cfa_offset, args_size, offsets[REGISTERS];
    unsigned short cfa_register, return_column;
    char saved[REGISTERS];
};
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
struct frame_state *__frame_state_for(void *address, struct frame_state *state);

enum frame_kind { UNUSUAL, OUTERMOST, FROM_RSP, FROM_RBP };

/* How to get from a return address to the caller's. It fits one word, so it needs no lock. */
union rule {
    uint64_t word;
    struct {
        uint64_t kind : 2, is_short : 1;
        uint64_t frame_words : 16; /* from rsp or rbp to the end of the frame */
        uint64_t rbp_words : 4;    /* from the saved rbp to the end of the frame; 0 if unsaved */
        uint64_t tag : 41;
    };
};

static enum frame_kind classify(const struct frame_state *state)
{
    long rbp_offset = state->offsets[RBP];
    if (state->return_column != RETURN_ADDRESS)
        return UNUSUAL;
    if (state->saved[RETURN_ADDRESS] != SAVED_AT_OFFSET)
        return OUTERMOST;
    if (state->offsets[RETURN_ADDRESS] != -8 || state->cfa_offset <= 0 ||
        state->cfa_offset >= 8 << 16 || state->cfa_offset % 8)
        return UNUSUAL;
    if (state->saved[RBP] != UNSAVED &&
        (state->saved[RBP] != SAVED_AT_OFFSET || rbp_offset >= 0 || rbp_offset <= -(8 << 4)))
        return UNUSUAL;
    return state->cfa_register == RSP ? FROM_RSP : state->cfa_register == RBP ? FROM_RBP : UNUSUAL;
}

__attribute__((noinline)) static union rule learn_rule(uintptr_t address)
{
    struct frame_state state;
    uintptr_t function = unwind_function(address);
    union rule rule = {.kind = function ? UNUSUAL : OUTERMOST, .tag = address / UNWIND_RULES};
    rule.is_short = address - function <= WRAPPER_BYTES;
    if (function && __frame_state_for((void *)(address - 1), &state)) {
        rule.kind = classify(&state);
        rule.frame_words = state.cfa_offset / 8;
        rule.rbp_words = state.saved[RBP] == SAVED_AT_OFFSET ? -state.offsets[RBP] / 8 : 0;
    }
    return rule;
}

static inline union rule find_rule(struct tracker *tracker, uintptr_t address)
{
    count_t *place = &tracker->unwind_rules[(address ^ address / UNWIND_RULES) % UNWIND_RULES];
    union rule rule = {.word = count_get(place)};
    if (rule.tag != address / UNWIND_RULES || !rule.word) {
        rule = learn_rule(address);
        count_set(place, rule.word);
    }
    return rule;
}

/* The part of this thread's stack that is known to be there. */
static THREAD_LOCAL struct {
    uintptr_t start, end;
} readable;

/* A wrong unwind table, or a coroutine's first frame, can lead off the end of the stack. */
static inline bool is_on_stack(uintptr_t frame_end)
{
    char byte;
    if (frame_end <= readable.end)
        return true;
    if (!sandbox_is_likely() && own_memory_read(&byte, frame_end - 1, 1) == EFAULT)
        return false;
    readable.end = (frame_end + PAGE_BYTES - 1) & -(uintptr_t)PAGE_BYTES;
    return true;
}

static inline void enter_stack(uintptr_t sp)
{
    enum { MAX_GROWTH_BYTES = 64 << 10 };
    if (sp >= readable.start && sp < readable.end)
        return;
    if (sp >= readable.end || readable.start - sp > MAX_GROWTH_BYTES)
        readable.end = (sp | (PAGE_BYTES - 1)) + 1;
    readable.start = sp & -(uintptr_t)PAGE_BYTES;
}

/* False if it met a frame that only libgcc can unwind. */
__attribute__((noinline)) static bool walk_cached(struct tracker *tracker, struct walk *walk)
{
    enum { MAX_FRAME_BYTES = 1 << 20 };
    const uintptr_t *own_frame = __builtin_frame_address(0);
    uintptr_t bp = own_frame[0], address = own_frame[1], sp = (uintptr_t)(own_frame + 2);
    enter_stack(sp);
    for (int i = 0; address >= PAGE_BYTES && i < SITE_FRAMES + MAX_OWN_FRAMES; i++) {
        union rule rule = find_rule(tracker, address);
        if (!add_frame(walk, address, rule.is_short) || rule.kind == OUTERMOST)
            break;
        if (rule.kind == UNUSUAL)
            return walk->stack->depth >= ENOUGH_FRAMES;
        uintptr_t end = (rule.kind == FROM_RSP ? sp : bp) + 8 * (uintptr_t)rule.frame_words;
        if (end <= sp || end - sp > MAX_FRAME_BYTES || end % 8 || !is_on_stack(end))
            break;
        if (rule.rbp_words)
            bp = ((const uintptr_t *)end)[-(int)rule.rbp_words];
        address = ((const uintptr_t *)end)[-1];
        sp = end;
    }
    return true;
}

#else
#define walk_cached(tracker, walk) ((void)(tracker), false)
#endif

static struct walk start_walk(struct unwound *stack, size_t past_wrappers)
{
    stack->depth = stack->wrapper_depth = 0;
    return (struct walk){.stack = stack, .past_wrappers = past_wrappers, .in_wrappers = true};
}

/* backtrace() would load libgcc_s on first use, and that allocates. */
void unwind_here(struct tracker *tracker, size_t past_wrappers, struct unwound *stack)
{
    struct walk walk = start_walk(stack, past_wrappers);
    if (walk_cached(tracker, &walk))
        return;
    walk = start_walk(stack, past_wrappers);
    _Unwind_Backtrace(visit, &walk);
}
