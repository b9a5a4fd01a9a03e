/*
 * Unwinds and explains a stack that the watched process has corrupted. The modules are the fuzzer's
 * own; each three bytes of input are a word that points into libc's code or the stack, or is junk.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/outside/waits/sampled_locks.h"

enum { WORDS = 512, WORD_BYTES = 3, STACK = 0x7000, CODE_STEP = 19 };

static uint64_t make_word(const struct module *libc, const uint8_t *bytes)
{
    uint64_t number = bytes[1] | bytes[2] << 8;
    return bytes[0] % 4 == 0   ? STACK + number % WORDS * 8
           : bytes[0] % 4 == 1 ? number << bytes[0] / 4
                               : libc->code_start + number * CODE_STEP;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct remote remote;
    static struct address_space space;
    static struct stack_store stacks;
    static struct places places = {.space = &space, .stacks = &stacks};
    static struct sampled_locks locks;
    if (!space.remote && remote_open(&remote, getpid())) {
        address_space_open(&space, &remote);
        sampled_locks_init(&locks, &space, &stacks);
    }
    const struct module *libc = address_space_match(&space, "libc.so*");
    uint64_t words[WORDS] = {0}, returns[MAX_CALLS];
    if (!libc)
        abort();
    for (size_t i = 0; i < WORDS && (i + 1) * WORD_BYTES <= size; i++)
        words[i] = make_word(libc, data + i * WORD_BYTES);

    struct unwind_start start = {
        .pc = words[0], .sp = STACK, .bp = words[1], .copy = words, .copy_bytes = sizeof words};
    size_t count = unwind(&space, start, returns);
    for (size_t i = 0; i < count; i++)
        if (!address_space_find(&space, returns[i] - 1))
            abort();
    struct thread_wait wait = {.call.number = size % 2 ? SYS_futex : (long)words[2]};
    memcpy(wait.call.arguments, words + 3, sizeof wait.call.arguments);
    thread_wait_explain(&wait, places_find(&places, returns, count));
    if (wait.kind == WAIT_LOCK)
        sampled_locks_find(&locks, &wait, true);
    return 0;
}
