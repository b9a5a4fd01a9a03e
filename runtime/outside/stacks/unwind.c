#include "runtime/outside/stacks/unwind.h"

#include <string.h>

#ifdef __x86_64__
enum { CAN_UNWIND = true };
#else
enum { CAN_UNWIND = false };
#endif

enum { PAGE_BYTES = 4096, WINDOW_BYTES = 2 * PAGE_BYTES, LONGEST_CALL_BYTES = 7 };
enum { CALL_DIRECT = 0xe8, CALL_INDIRECT = 0xff, MAX_PUSHED_ARGUMENT_BYTES = 48 };

struct walk {
    struct address_space *space;
    uint64_t pc, sp, bp;
    bool may_read;
    /* The part of the stack that is at hand. */
    const unsigned char *bytes;
    uint64_t start;
    size_t size;
    unsigned char window[WINDOW_BYTES];
};

static bool holds_word(const struct walk *walk, uint64_t address)
{
    return walk->size >= sizeof address && address - walk->start <= walk->size - sizeof address;
}

/* 0 if it cannot be read. */
static uint64_t stack_word(struct walk *walk, uint64_t address)
{
    uint64_t word = 0;
    if (!holds_word(walk, address) && walk->may_read) {
        walk->bytes = walk->window;
        walk->start = address;
        walk->size = remote_read_some(walk->space->remote, address, walk->window,
                                      WINDOW_BYTES - address % PAGE_BYTES);
    }
    if (holds_word(walk, address))
        memcpy(&word, walk->bytes + (address - walk->start), sizeof word);
    return word;
}

/* Whether a call ends at this address, which, if it names its target, could lead to `function`. */
static bool follows_call(struct walk *walk, uint64_t address, uint64_t function)
{
    const struct code_module *module = address_space_code(walk->space, address);
    size_t size = 0;
    const unsigned char *code =
        module ? symbols_bytes(module->symbols, address - LONGEST_CALL_BYTES - module->bias, &size)
               : NULL;
    if (size < LONGEST_CALL_BYTES)
        return false;
    const unsigned char *end = code + LONGEST_CALL_BYTES;
    if (end[-5] == CALL_DIRECT) {
        int32_t distance;
        memcpy(&distance, end - sizeof distance, sizeof distance);
        uint64_t target = address + distance;
        /* A stub that jumps on, as those in the PLT do, may have been called instead. */
        const unsigned char *callee = symbols_bytes(module->symbols, target - module->bias, &size);
        return target == function || (size >= 8 && (callee[0] == 0xff || callee[4] == 0xf2 ||
                                                    callee[4] == 0xff || callee[0] == 0xe9));
    }
    for (int length = 2; length <= LONGEST_CALL_BYTES; length++)
        if (end[-length] == CALL_INDIRECT && (end[1 - length] >> 3 & 7) == 2)
            return true;
    return false;
}

/*
 * The kernel shows sp and pc alone. The prologue says how far above sp the frame pointer is, but
 * for arguments pushed since, or alloca: so a guess counts only if a call to this function fits it.
 */
static uint64_t infer_frame_pointer(struct walk *walk, const struct frame_rule *rule, uint64_t bias)
{
    for (int pushed = 0; rule->frame_bytes >= 0 && pushed <= MAX_PUSHED_ARGUMENT_BYTES;
         pushed += 8) {
        uint64_t bp = walk->sp + rule->frame_bytes + pushed;
        if (bp % 16 == 0 && follows_call(walk, stack_word(walk, bp + 8), rule->function + bias))
            return bp;
    }
    return 0;
}

/* 0 if it is not known. */
static uint64_t locate(const struct walk *walk, struct frame_place place, uint64_t cfa)
{
    uint64_t base = place.base == FRAME_FROM_CFA  ? cfa
                    : place.base == FRAME_FROM_SP ? walk->sp
                    : place.base == FRAME_FROM_BP ? walk->bp
                                                  : 0;
    return base ? base + place.offset : 0;
}

static bool step_out(struct walk *walk, const struct code_module *module)
{
    struct frame_rule rule;
    if (!symbols_frame_rule(module->symbols, walk->pc - 1 - module->bias, &rule))
        return false;
    if (rule.cfa.base == FRAME_FROM_BP && !walk->bp)
        walk->bp = infer_frame_pointer(walk, &rule, module->bias);
    uint64_t cfa = locate(walk, rule.cfa, 0);
    if (cfa && rule.cfa_is_indirect)
        cfa = stack_word(walk, cfa);
    uint64_t return_at = locate(walk, rule.return_address, cfa);
    uint64_t bp_at = locate(walk, rule.frame_pointer, cfa);
    /* Only a signal handler may run on another stack. */
    if (!cfa || !return_at || (cfa <= walk->sp && !rule.is_signal_frame))
        return false;
    if (rule.frame_pointer.base != FRAME_UNCHANGED)
        walk->bp = bp_at ? stack_word(walk, bp_at) : 0;
    walk->pc = stack_word(walk, return_at);
    walk->pc += walk->pc && rule.is_signal_frame;
    walk->sp = cfa;
    return walk->pc;
}

size_t unwind(struct address_space *space, struct unwind_start start,
              uint64_t returns[static MAX_CALLS])
{
    /* No initialiser, which would clear the window for each stack. */
    struct walk walk;
    walk.space = space;
    walk.pc = start.pc + start.interrupted;
    walk.sp = walk.start = start.sp;
    walk.bp = start.bp;
    walk.may_read = !start.copy;
    walk.bytes = start.copy ? start.copy : walk.window;
    walk.size = start.copy ? start.copy_bytes : 0;

    size_t count = 0;
    const struct code_module *module;
    do {
        module = address_space_code(space, walk.pc - 1);
        if (!module && address_space_refresh(space))
            module = address_space_code(space, walk.pc - 1);
        /* A word that points into no module may be the program's data, and is not passed on. */
        if (module)
            returns[count++] = walk.pc;
    } while (CAN_UNWIND && module && count < MAX_CALLS && step_out(&walk, module));
    return count;
}

size_t unwind_thread(struct address_space *space, pid_t tid, uint64_t returns[static MAX_CALLS])
{
    struct thread_times before, after;
    struct thread_call call;
    if (!remote_thread_times(space->remote, tid, &before) ||
        !remote_thread_call(space->remote, tid, &call))
        return 0;
    struct unwind_start start = {.pc = call.pc, .sp = call.sp, .interrupted = call.number < 0};
    size_t count = unwind(space, start, returns);
    return remote_thread_times(space->remote, tid, &after) && after.runs == before.runs ? count : 0;
}
