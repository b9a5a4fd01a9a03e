#include "runtime/ruby/sampling/thread_list.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/probe/counters/sites.h"
#include "runtime/ruby/reader/frames.h"
#include "runtime/ruby/reader/objects.h"
#include "runtime/ruby/reader/paths.h"

static struct sampled_thread *at_address(const struct thread_list *list, size_t from,
                                         uint64_t address)
{
    for (size_t i = from; i < list->count; i++)
        if (list->threads[i].read.address == address)
            return &list->threads[i];
    return NULL;
}

static struct sampled_thread *append(struct thread_list *list)
{
    if (list->count == list->capacity) {
        size_t capacity = list->capacity * 2 + 16;
        struct sampled_thread *threads = realloc(list->threads, capacity * sizeof *threads);
        if (!threads)
            return NULL;
        list->threads = threads;
        list->capacity = capacity;
    }
    list->threads[list->count] = (struct sampled_thread){0};
    return &list->threads[list->count++];
}

/* Brings a thread's record to this place, where it usually is already. */
static bool place_thread(struct thread_list *list, size_t place, const struct ruby_thread *read)
{
    struct sampled_thread *found = at_address(list, place, read->address);
    /* A list that changes as it is read can lead back to an earlier thread. */
    if (!found && (at_address(list, 0, read->address) || !(found = append(list))))
        return false;
    if (found != &list->threads[place]) {
        struct sampled_thread moved = *found;
        *found = list->threads[place];
        list->threads[place] = moved;
    }
    list->threads[place].read = *read;
    list->threads[place].gvl = read->is_runnable ? GVL_TAKING : GVL_AWAY;
    return true;
}

static void walk_threads(struct thread_list *list, const struct ruby_ractor *ractor)
{
    struct ruby_thread read = {.next = ractor->first_thread};
    size_t count = 0;
    while (count < MAX_THREADS && ruby_thread_read(list->reader.vm, read.next, &read) &&
           place_thread(list, count, &read))
        count++;
    list->count = count;
    list->is_cut = count == MAX_THREADS;

    struct sampled_thread *thread = at_address(list, 0, ractor->first_in_queue);
    for (; thread && thread->gvl != GVL_WAITING;
         thread = at_address(list, 0, thread->read.next_in_queue))
        thread->gvl = GVL_WAITING;
    /* A thread whose time slice has ended joins the queue only when it next gets a core. */
    for (size_t i = 0; i < count && (ractor->gvl_holder || ractor->first_in_queue); i++)
        if (list->threads[i].gvl == GVL_TAKING)
            list->threads[i].gvl = GVL_WAITING;
    if ((thread = at_address(list, 0, ractor->gvl_holder)))
        thread->gvl = GVL_HELD;
}

/* The number of a frame's "file:line", or 0 if it has none or only passes the call on. */
static uint64_t line_of(const char *frame)
{
    char line[MAX_FRAME_BYTES];
    size_t length = strlen(frame);
    const char *block_end = strncmp(frame, "block (", 7) == 0 ? frame + 7 : frame;
    const char *top_end = strstr(block_end, "(required)>");
    const char *start = strstr(top_end ? top_end : block_end, " (");
    if (!start || frame[length - 1] != ')' || paths_is_forwarder(start + 2))
        return 0;
    snprintf(line, sizeof line, "%.*s", (int)(frame + length - 1 - (start + 2)), start + 2);
    return sites_number(line);
}

/* The lock's row is found as runtime/ruby/locks/call_site.c finds it. */
static void judge_lock(struct sampled_thread *thread, const struct named_stack *stack)
{
    uint64_t caller = 0;
    for (size_t i = 0; i < stack->depth && !caller; i++)
        caller = line_of(stack->frames[i]);
    caller = caller ? caller : sites_number(NO_RUBY_CALLER);
    bool is_monitor = strncmp(stack->frames[0], "Monitor#", 8) == 0;
    thread->lock = lock_table_line(is_monitor ? CLASS_MONITOR : CLASS_MUTEX, caller);
    thread->lock_site = stack->has_user_code ? line_of(stack->frames[stack->site]) : caller;
    thread->reason = (struct wait_reason){.kind = WAIT_LOCK};
}

/* Its stack is read a moment after its Mutex, and it may have moved on. */
static bool is_locking(const struct sampled_thread *thread, const struct named_stack *stack)
{
    const char *top = stack->frames[0];
    return thread->read.mutex &&
           (strncmp(top, "Thread::Mutex#", 14) == 0 || strncmp(top, "Monitor#", 8) == 0);
}

static void judge(struct thread_list *list, struct sampled_thread *thread)
{
    struct named_stack stack = {.site = thread->stack.site_index,
                                .has_user_code = thread->stack.has_user_code};
    stack.depth = stack_store_texts(list->reader.store, thread->stack.id, stack.frames);
    thread->reason = (struct wait_reason){.kind = WAIT_OTHER};
    thread->lock = NULL;
    if (stack.site >= stack.depth)
        return;
    if (stack.has_user_code)
        lenders_learn(&list->lenders, &stack);
    thread->lenders_known = list->lenders.added;
    if (thread->gvl != GVL_AWAY)
        return;
    if (is_locking(thread, &stack))
        judge_lock(thread, &stack);
    else
        thread->reason = wait_reason_of(&stack, &list->lenders);
}

static void read_identity(const struct thread_list *list, struct sampled_thread *thread,
                          bool is_main)
{
    pid_t tid = is_main ? 0 : ruby_thread_id(list->reader.vm, &thread->read);
    thread->tid = is_main ? list->pid : tid && list->translate_tid ? list->translate_tid(tid) : tid;
    thread->as_owner = ruby_thread_as_owner(list->reader.vm, &thread->read);
}

static void read_stack(struct thread_list *list, struct sampled_thread *thread, bool is_main)
{
    uint64_t hash = stack_reader_copy(&list->reader, thread->read.context);
    /* A thread begins and ends a wait without changing its stack. */
    hash += thread->read.mutex + (thread->gvl == GVL_AWAY);
    bool changed = hash != thread->stack_hash;
    if (changed) {
        thread->stack_hash = hash;
        thread->stack = stack_reader_intern(&list->reader, true);
        thread->receiver = word_at(list->reader.copy, offsetof(struct control_frame, self));
        thread->blocked_ns = 0;
        read_identity(list, thread, is_main);
    }
    if (changed || thread->lenders_known != list->lenders.added)
        judge(list, thread);
    if (thread->read.name != thread->name_object)
        ruby_string(list->reader.vm, thread->read.name, thread->name, sizeof thread->name);
    thread->name_object = thread->read.name;
}

static void find_holder(const struct thread_list *list, struct sampled_thread *waiter)
{
    uint64_t owner = waiter->lock ? ruby_mutex_owner(list->reader.vm, waiter->read.mutex) : 0;
    if (owner != waiter->mutex_owner)
        waiter->blocked_ns = 0;
    waiter->mutex_owner = owner;
    waiter->lock_holder = NULL;
    for (size_t i = 0; owner && i < list->count && !waiter->lock_holder; i++)
        if (list->threads[i].as_owner == owner && &list->threads[i] != waiter)
            waiter->lock_holder = &list->threads[i];
}

void thread_list_read(struct thread_list *list)
{
    struct ruby_ractor ractor = {0};
    ruby_ractor_read(list->reader.vm, &ractor);
    walk_threads(list, &ractor);
    for (size_t i = 0; i < list->count; i++)
        read_stack(list, &list->threads[i], list->threads[i].read.address == ractor.main_thread);
    for (size_t i = 0; i < list->count; i++)
        find_holder(list, &list->threads[i]);
}

const struct sampled_thread *thread_list_find(const struct thread_list *list, pid_t tid)
{
    const struct sampled_thread *found = NULL;
    for (size_t i = 0; i < list->count; i++) {
        if (list->threads[i].tid != tid)
            continue;
        if (found)
            return NULL;
        found = &list->threads[i];
    }
    return found;
}

const char *thread_list_label(const struct thread_list *list, const struct sampled_thread *thread,
                              char label[static MAX_HOLDER_BYTES])
{
    const char *name = *thread->name ? thread->name : thread->tid == list->pid ? "main" : "thread";
    snprintf(label, MAX_HOLDER_BYTES, thread->tid ? "%s (%d)" : "%s", name, thread->tid);
    return label;
}
