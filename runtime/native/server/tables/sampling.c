#include "runtime/native/server/tables/sampling.h"

#include <errno.h>
#include <stdio.h>

#include "runtime/native/server/tables/waiters.h"
#include "runtime/outside/stacks/running_thread.h"

static bool passes_through_agent(const struct view *view, uint32_t stack)
{
    enum { HOOK_DEPTH = 8 };
    const char *frames[MAX_STACK_DEPTH];
    size_t depth = stack_store_texts(&view->names.stacks, stack, frames);
    for (size_t i = 0; i < depth && i < HOOK_DEPTH; i++)
        if (stack_frame_matches(frames[i], "*libgctop-native.so+"))
            return true;
    return false;
}

static void explain_counted_wait(struct view *view, const struct waiter *waiter,
                                 struct thread_wait *wait)
{
    char text[2 * MAX_TEXT_BYTES];
    wait->counted_elsewhere = true;
    wait->kind = waiter->is_parked ? WAIT_IDLE : WAIT_LOCK;
    wait->stack = sites_stack(&view->names.sites, waiter->site, ROLE_LOCKING);
    wait->lock_class = wait->what = names_lock_class(&view->names, waiter->lock);
    /* A kept text is never freed, so only locks that last get their ids. */
    if (view->region->locks[waiter->lock].is_static || waiter->lock < MAX_SINGLE_LOCKS)
        wait->lock_id = names_keep(&view->names, names_lock_id(&view->names, waiter->lock, text));
}

static bool is_pool(struct view *view, uint64_t futex)
{
    const struct region_semaphore *semaphore = region_semaphore(view->region, futex);
    return futex && count_get(&semaphore->address) == futex && semaphore->pool_score > 0;
}

static uint32_t find_slot(const struct view *view, uint64_t address)
{
    const struct region *region = view->region;
    for (size_t i = region_end(&region->locks_used, view->names.lock_slots); address && --i > 0;)
        if (count_get(&region->locks[i].address) == address)
            return (uint32_t)i;
    return 0;
}

static void explain_wait(void *context, struct thread_wait *wait)
{
    struct view *view = context;
    const struct sampled_threads *threads = &view->sampler.threads;
    const struct sampled_thread *thread =
        threads->has_own_pids ? sampled_threads_find(threads, wait->tid) : NULL;
    struct waiter waiter = waiters_read(view, thread ? thread->inner_tid : wait->tid);
    if (waiter.lock && wait->futex) {
        explain_counted_wait(view, &waiter, wait);
    } else if (wait->kind == WAIT_LOCK) {
        /* The wait ended as it was being read. */
        wait->counted_elsewhere = passes_through_agent(view, wait->stack);
    } else if (is_pool(view, wait->futex)) {
        wait->kind = WAIT_POOL;
        wait->what = "a semaphore";
    }
}

/* A thread takes its mutex back inside a wait on a condition, where only the sampler sees it. */
static void merge_locks(struct view *view)
{
    const struct sampled_locks *locks = &view->sampler.locks;
    for (; view->merged_count < locks->count; view->merged_count++) {
        struct sampled_lock *lock = locks->all[view->merged_count];
        uint32_t slot = view->merged[view->merged_count].slot = find_slot(view, lock->key);
        if (slot)
            snprintf(lock->lock_class, sizeof lock->lock_class, "%s",
                     names_lock_class(&view->names, slot));
    }
    for (size_t i = 0; i < locks->count; i++) {
        struct merged_lock *merged = &view->merged[i];
        struct region_lock *slot = &view->region->locks[merged->slot];
        uint64_t more_ns = locks->all[i]->wait_ns - merged->wait_ns;
        uint16_t history = slot->history;
        if (!merged->slot || !more_ns)
            continue;
        merged->wait_ns += more_ns;
        if (history < REGION_HISTORIES)
            count_add(&view->region->contentions[history].charged_ns, more_ns);
        count_add(&slot->counts.wait_ns, more_ns);
    }
}

bool sampling_is_merged(const struct view *view, size_t sampled)
{
    return sampled >= view->merged_count || view->merged[sampled].slot;
}

static int sample(void *context)
{
    struct view *view = context;
    if (!view->is_watched || view->ended || view->remote.refusal)
        return -1;
    int next_ms = wait_sampler_sample(&view->sampler);
    if (view->merged_count < view->sampler.locks.count)
        merge_locks(view);
    return next_ms;
}

void sampling_prepare(struct view *view)
{
    wait_sampler_prepare(&view->sampler, &view->agent);
    merge_locks(view);
    /* The agent counts holders from the start, not only while the sampler runs. */
    view->agent.about[TABLE_HOLDERS].counted[0] = (struct counted){.field = NULL};
}

uint32_t sampling_stack(struct view *view, const struct sampled_thread *thread)
{
    struct waiter waiter = waiters_read(view, thread->inner_tid);
    if (waiter.lock)
        return sites_stack(&view->names.sites, waiter.site, ROLE_LOCKING);
    if (thread->is_asleep && thread->wait.stack != NO_STACK)
        return thread->wait.stack;
    uint64_t returns[MAX_CALLS];
    size_t count = unwind_thread(&view->space, (pid_t)thread->tid, returns);
    if (!count)
        count = unwind_running_thread(&view->space, (pid_t)thread->tid, returns);
    struct named_stack stack;
    frames_name(&view->live_frames, returns, count, &stack);
    return stack.depth
               ? frames_store(&view->live_frames, &stack, code_site(stack.frames, stack.depth))
               : NO_STACK;
}

/* The modules are listed when the first stack is read. */
void sampling_open(struct view *view)
{
    struct agent *agent = &view->agent;
    if (!remote_open(&view->remote, agent->pid))
        view->remote.refusal = ESRCH;
    view->space.remote = &view->remote;
    view->live_frames = (struct frame_names){
        .find_module = address_space_code, .modules = &view->space, .store = &view->names.stacks};
    wait_sampler_init(&view->sampler, &view->space, &view->names.stacks);
    view->sampler.hooks = (struct wait_hooks){.context = view, .explain_wait = explain_wait};
    agent->sample = sample;
    agent->tables[TABLE_HOLDERS] = &view->sampler.holders.table;
    agent->tables[TABLE_WAITS] = view->remote.refusal ? NULL : &view->sampler.waits.table;
    agent->about[TABLE_WAITS].note =
        !view->remote.refusal ? "sampled time asleep"
        : view->remote.refusal == ESRCH
            ? "the program has ended"
            : "the kernel does not let native-server read this process; run `gctop run` as root, "
              "or set kernel.yama.ptrace_scope to 0";
}

void sampling_close(struct view *view)
{
    frames_free(&view->live_frames);
    wait_sampler_free(&view->sampler);
    address_space_close(&view->space);
    remote_close(&view->remote);
}
