#include "runtime/ruby/sampling/wait_kinds.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* How many frames, from the site outward, can be those of a pool that the program wrote. */
enum { OWN_POOL_FRAMES = 4 };

/* The pools of libraries. Sidekiq uses connection_pool's TimedStack by itself, only to sleep. */
static const struct {
    const char *pattern, *waiting_on;
} pools[] = {
    {"*connection_adapters/abstract/connection_pool", "ActiveRecord connection"},
    {"ConnectionPool#checkout ", "ConnectionPool"},
    {"*sequel/connection_pool", "Sequel connection"},
    {"*mongo/server/connection_pool", "MongoDB connection"},
    {"*semaphore.rb", "Semaphore"},
};

/* The lists below have patterns for stack_frame_matches. */
static const char *const queue_methods[] = {"Thread::Queue#", "Thread::SizedQueue#", NULL};
static const char *const condition_methods[] = {"Thread::Mutex#sleep", "Thread::ConditionVariable#",
                                                "Monitor#wait_for_cond", NULL};
static const char *const full_queue_methods[] = {"Thread::SizedQueue#push", "Thread::SizedQueue#<<",
                                                 "Thread::SizedQueue#enq", NULL};
/* A thread beneath one of these has its job already. */
static const char *const job_frames[] = {
    "Puma::Request#handle_request", "Sidekiq::Processor#execute_job",
    "Unicorn::HttpServer#process_client", "*active_job/execution.rb", NULL};
static const char *const future_frames[] = {"Concurrent::Event#wait", "Concurrent::CountDownLatch#",
                                            "*concurrent/promises.rb", NULL};
static const char *const resting_methods[] = {"Kernel#sleep", "Thread#join", "Thread#value", NULL};
static const char *const top_level_frames[] = {"<main>", "<top (required)>", NULL};

/* These have shell patterns for a method with its class, in any letter case. */
static const char *const pool_names[] = {"*[#.]checkout",   "*[#.]checkout_conn*", "*[#.]check_out",
                                         "*[#.]acquire*",   "*[#.]borrow*",        "*[#.]lease*",
                                         "*[#.]with_conn*", "*[#.]get_conn*",      "*pool[#.]*",
                                         "*semaphore[#.]*", "*limiter[#.]*",       NULL};
static const char *const worker_names[] = {
    "*thread*",   "*work*",    "*job*",       "*task*",        "*execut*",
    "*[#.]run*",  "*loop*",    "*process*",   "*next*",        "*[#.]wait",
    "*terminat*", "*[#.]join", "*[#.]start*", "*[#.]shutdown", NULL};

static bool matches(const char *frame, const char *const *patterns)
{
    while (*patterns && !stack_frame_matches(frame, *patterns))
        patterns++;
    return *patterns;
}

static bool any_matches(const char *const *frames, size_t count, const char *const *patterns)
{
    for (size_t i = 0; i < count; i++)
        if (matches(frames[i], patterns))
            return true;
    return false;
}

/* A frame without its line: "Store#sweep (store.rb". */
static size_t length_without_line(const char *frame)
{
    const char *colon = strrchr(frame, ':');
    return colon && strchr(colon, ')') ? (size_t)(colon - frame) : 0;
}

/* The name of the method that a frame or its block is in, without the class. */
static const char *method_name(const char *frame, size_t *length)
{
    const char *in = strstr(frame, " in ");
    const char *name = in ? in + 4 : frame;
    size_t owner = strcspn(name, "#. ");
    name += name[owner] == '#' || name[owner] == '.' ? owner + 1 : 0;
    *length = strcspn(name, " ");
    return name;
}

static bool is_in_same_method(const char *frame, const char *other)
{
    size_t length, other_length;
    const char *name = method_name(frame, &length), *other_name = method_name(other, &other_length);
    return length == other_length && memcmp(name, other_name, length) == 0;
}

static bool is_block(const char *frame)
{
    return strncmp(frame, "block ", 6) == 0;
}

/* A block, then a method of another name, and then the code that the block is written in. */
void lenders_learn(struct lenders *lenders, const struct named_stack *stack)
{
    for (const char *const *frame = stack->frames; frame + 2 < stack->frames + stack->depth;
         frame++) {
        if (!is_block(frame[0]) || is_block(frame[1]) || !length_without_line(frame[1]) ||
            !is_in_same_method(frame[0], frame[2]) || is_in_same_method(frame[0], frame[1]))
            continue;
        size_t known = 0;
        while (known < MAX_LENDERS && lenders->frames[known] != frame[1])
            known++;
        if (known == MAX_LENDERS)
            lenders->frames[lenders->added++ % MAX_LENDERS] = frame[1];
    }
}

/* Whether this is such a method, at another line than its yield. */
static bool is_before_lending(const char *frame, const struct lenders *lenders)
{
    size_t length = length_without_line(frame);
    bool lends = false;
    for (size_t i = 0; length && i < MAX_LENDERS && lenders->frames[i]; i++) {
        if (lenders->frames[i] == frame)
            return false;
        lends |= strncmp(lenders->frames[i], frame, length + 1) == 0;
    }
    return lends;
}

static bool is_named(const char *frame, const char *const *patterns)
{
    char name[MAX_TEXT_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(frame, " "), frame);
    while (*patterns && fnmatch(*patterns, name, FNM_CASEFOLD) != 0)
        patterns++;
    return *patterns;
}

/* The frames between a block and its method only yielded to it, so they are not what waits. */
static size_t method_around(const struct named_stack *stack, size_t index)
{
    const char *frame = stack->frames[index];
    while (index < stack->depth && is_block(frame) &&
           (is_block(stack->frames[index]) || !is_in_same_method(frame, stack->frames[index])))
        index++;
    return index;
}

static bool is_own_pool(const struct named_stack *stack, const struct lenders *lenders)
{
    size_t index = stack->site;
    for (size_t seen = 0; seen < OWN_POOL_FRAMES && index < stack->depth; seen++, index++) {
        if ((index = method_around(stack, index)) == stack->depth)
            break;
        const char *frame = stack->frames[index];
        if (is_named(frame, worker_names))
            break;
        if (is_named(frame, pool_names) || is_before_lending(frame, lenders))
            return true;
    }
    return false;
}

/* A pool above the site only called the user's block. */
static const char *library_pool(const struct named_stack *stack)
{
    size_t inside = stack->has_user_code ? stack->site : stack->depth;
    for (size_t i = 0; i < inside; i++)
        for (size_t pool = 0; pool < LENGTH(pools); pool++)
            if (stack_frame_matches(stack->frames[i], pools[pool].pattern))
                return pools[pool].waiting_on;
    return NULL;
}

static enum wait_kind kind_of_handover(const struct named_stack *stack,
                                       const struct lenders *lenders)
{
    if (any_matches(stack->frames, stack->site, future_frames))
        return WAIT_OTHER;
    if (stack->has_user_code && is_own_pool(stack, lenders))
        return WAIT_POOL;
    return matches(stack->frames[0], full_queue_methods) ||
                   any_matches(stack->frames, stack->depth, job_frames)
               ? WAIT_OTHER
               : WAIT_IDLE;
}

struct wait_reason wait_reason_of(const struct named_stack *stack, const struct lenders *lenders)
{
    const char *top = stack->frames[0];
    struct wait_reason reason = {.waiting_on = top, .on_queue = matches(top, queue_methods)};
    bool on_condition = matches(top, condition_methods);
    const char *pool = reason.on_queue || on_condition ? library_pool(stack) : NULL;
    if (pool)
        return (struct wait_reason){.kind = WAIT_POOL, .waiting_on = pool};
    if (on_condition)
        reason.waiting_on = "Thread::ConditionVariable#wait";
    if (reason.on_queue || on_condition)
        reason.kind = kind_of_handover(stack, lenders);
    else if (!stack->has_user_code)
        reason.kind = any_matches(stack->frames, stack->depth, job_frames) ? WAIT_OTHER : WAIT_IDLE;
    else if (matches(top, resting_methods) && matches(stack->frames[stack->site], top_level_frames))
        reason.kind = WAIT_IDLE;
    return reason;
}
