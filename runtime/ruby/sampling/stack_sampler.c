#include "runtime/ruby/sampling/stack_sampler.h"

#include "runtime/probe/profiles/holder_table.h"
#include "runtime/ruby/sampling/deadlocks.h"
#include "runtime/ruby/sampling/thread_list.h"

/*
 * A hog has had over a third of the GVL's recent use, and its victims next to none. Threads that
 * merely take turns have like shares, however many they are.
 */
#define HOLD_FADES_NS (500 * NS_PER_MS)
#define LEAST_HOG_NS (30 * NS_PER_MS)
#define HOG_SHARE 0.35
#define VICTIM_SHARE 0.05

static struct stack_sampler_options options;
static struct thread_list list;
static struct wait_table waits;
static struct holder_table holders;

static void charge_holder(const struct lock *lock, const struct sampled_thread *holder,
                          uint32_t stack, uint64_t wait_ns)
{
    char label[MAX_TEXT_BYTES], lock_text[MAX_TEXT_BYTES];
    if (stack != NO_STACK && wait_ns)
        holder_table_charge(&holders, &(struct holder_charge){
                                          .lock_class = lock_class_name(lock),
                                          .lock_id = lock_id(lock),
                                          .lock = lock_label(lock, lock_text),
                                          .thread = thread_list_label(&list, holder, label),
                                          .stack = stack,
                                          .caused_wait_ns = wait_ns,
                                      });
}

static const struct lock *awaited_lock(const struct sampled_thread *thread)
{
    return thread->gvl == GVL_WAITING ? &gvl_lock : thread->lock;
}

static enum wait_kind add_wait(const struct sampled_thread *thread, uint64_t wait_ns)
{
    char label[MAX_TEXT_BYTES], lock_text[MAX_TEXT_BYTES];
    const struct lock *lock = awaited_lock(thread);
    struct wait_sample sample = {
        .stack = lock == &gvl_lock ? thread->stack.from_site : thread->stack.id,
        .kind = lock ? WAIT_LOCK : thread->reason.kind,
        .waiting_on = lock ? lock_label(lock, lock_text) : thread->reason.waiting_on,
        .thread = thread_list_label(&list, thread, label),
        .lock_class = lock ? lock_class_name(lock) : NULL,
        .lock_id = lock ? lock_id(lock) : NULL,
        .threads = 1,
        .wait_ns = wait_ns,
    };
    if (!lock && thread->reason.on_queue && options.is_pool && options.is_pool(thread->receiver))
        sample.kind = WAIT_POOL;
    return sample.stack == NO_STACK ? WAIT_OTHER : wait_table_add(&waits, &sample);
}

static void add_lock_wait(struct sampled_thread *thread, uint64_t wait_ns)
{
    const struct sampled_thread *holder = thread->lock_holder;
    /* A wrapper times its own wait. */
    if (options.times_locks && !thread->stack.in_wrapper) {
        lock_table_add_sample(thread->lock, thread->lock_site, wait_ns);
        thread_table_add_lock_sample(thread->tid, wait_ns);
    }
    if (!holder)
        return;
    thread->blocked_ns += wait_ns;
    thread_list_label(&list, holder, thread->lock->holder);
    charge_holder(thread->lock, holder, holder->stack.id, wait_ns);
}

/* Returns the sum over all threads. */
static uint64_t fade_holds(struct tick tick)
{
    double kept = (double)HOLD_FADES_NS / (double)(HOLD_FADES_NS + tick.elapsed_ns);
    uint64_t total_ns = 0;
    for (size_t i = 0; i < list.count; i++) {
        struct sampled_thread *thread = &list.threads[i];
        thread->recent_hold_ns = (uint64_t)((double)thread->recent_hold_ns * kept) +
                                 (thread->gvl == GVL_HELD ? tick.running_ns : 0);
        total_ns += thread->recent_hold_ns;
    }
    return total_ns;
}

static void charge_gvl(const struct sampled_thread *holder, struct tick tick)
{
    double total_ns = (double)fade_holds(tick);
    uint64_t waiters = 0, victims = 0;
    for (size_t i = 0; i < list.count; i++) {
        bool waits_for_gvl = list.threads[i].gvl == GVL_WAITING;
        waiters += waits_for_gvl;
        victims +=
            waits_for_gvl && (double)list.threads[i].recent_hold_ns < VICTIM_SHARE * total_ns;
    }
    if (!holder)
        return;
    charge_holder(&gvl_lock, holder, holder->stack.from_site, waiters * tick.running_ns);
    if (holder->recent_hold_ns >= LEAST_HOG_NS &&
        (double)holder->recent_hold_ns >= HOG_SHARE * total_ns)
        count_add(&gvl_lock.hog_wait_ns, victims * tick.running_ns);
}

enum activity stack_sampler_sample(struct tick tick)
{
    enum activity activity = NOTHING_RUNS;
    const struct sampled_thread *holder = NULL;
    if (tick.program_ran || !list.count)
        thread_list_read(&list);
    lock_table_begin_round();
    if (options.times_gvl)
        thread_table_begin_gvl_sample();
    for (size_t i = 0; i < list.count; i++) {
        struct sampled_thread *thread = &list.threads[i];
        enum wait_kind kind = WAIT_OTHER;
        if (options.times_gvl)
            thread_table_add_gvl_sample(thread->tid, thread->gvl, tick.running_ns);
        if (thread->gvl == GVL_HELD)
            holder = thread;
        else if (thread->gvl != GVL_TAKING)
            kind = add_wait(thread, thread->gvl == GVL_AWAY ? tick.elapsed_ns : tick.running_ns);
        if (thread->lock)
            add_lock_wait(thread, tick.elapsed_ns);
        if (kind == WAIT_LOCK || kind == WAIT_POOL)
            activity = THREADS_CONTEND;
    }
    wait_table_end_round(&waits);
    charge_gvl(holder, tick);
    return holder ? GVL_IN_USE : activity;
}

void stack_sampler_stop(void)
{
    list.count = 0;
    lock_table_begin_round();
    wait_table_end_round(&waits);
}

void stack_sampler_describe(struct agent *agent, uint64_t counted_ns)
{
    agent->about[TABLE_WAITS] = (struct about){
        .note = list.is_cut ? "Sampled, for the first 4,096 threads." : "Sampled while watched.",
        .lower_bound = list.is_cut,
        .counted = {{.field = "wait_ns", .ns = counted_ns}},
    };
    agent->about[TABLE_HOLDERS] = (struct about){
        .note = agent->about[TABLE_WAITS].note,
        .lower_bound = list.is_cut,
        .counted = {{.field = "", .ns = counted_ns}},
    };
}

void stack_sampler_annotate(pid_t tid, struct row *row)
{
    const struct sampled_thread *thread = thread_list_find(&list, tid);
    if (!thread)
        return;
    if (*thread->name)
        row_text(row, THREAD_NAME, thread->name);
    stack_store_fill(options.stacks, thread->stack.id, row, THREAD_STACK);
    if (!row_has(row, THREAD_SITE))
        row_text(row, THREAD_SITE, stack_store_site(options.stacks, thread->stack.id));
    if (row_has(row, THREAD_WAITING_ON) || thread->gvl != GVL_AWAY)
        return;
    if (thread->lock)
        lock_describe_waiter(thread->lock, row);
    else
        row_text(row, THREAD_WAITING_ON, thread->reason.waiting_on);
}

void stack_sampler_extend(void *context, struct json_writer *out)
{
    (void)context;
    deadlocks_write(&list, out);
}

void stack_sampler_init(struct agent *agent, struct stack_sampler_options chosen)
{
    if (options.vm) {
        wait_table_clear(&waits);
        holder_table_clear(&holders);
    } else {
        wait_table_init(&waits, chosen.stacks, NULL);
        holder_table_init(&holders, chosen.stacks);
    }
    options = chosen;
    /* At a fork the server's thread may have been growing the list, so the child leaves it. */
    list.threads = NULL;
    list.count = list.capacity = 0;
    list.pid = options.pid;
    list.translate_tid = options.translate_tid;
    list.reader.vm = options.vm;
    list.reader.store = options.stacks;
    agent->tables[TABLE_WAITS] = &waits.table;
    agent->tables[TABLE_HOLDERS] = &holders.table;
}
