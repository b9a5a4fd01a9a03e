#include "runtime/outside/waits/sampler.h"

#include <string.h>

enum { MEAN_INTERVAL_MS = 12, MANY_THREADS = 200 };
/* The share of a core, as one part in so many, for few threads and for many. */
enum { FEW_THREADS_BUDGET = 80, MANY_THREADS_BUDGET = 40 };
/* A thread that has not run for some time is next visited after this fraction of that time. */
enum { BACK_OFF_DIVISOR = 8 };
#define LONGEST_BACK_OFF_NS NS_PER_S
#define LISTING_INTERVAL_NS (100 * NS_PER_MS)
#define LISTING_INTERVAL_PER_THREAD_NS NS_PER_MS
#define PARKED_AFTER_NS NS_PER_S

/* If the thread ran during the walk, the copy of its stack may be a mixture of two. */
static struct place *find_place(struct wait_sampler *sampler, const struct sampled_thread *thread,
                                const struct thread_call *call)
{
    uint64_t returns[MAX_CALLS];
    struct unwind_start start = {.pc = call->pc, .sp = call->sp, .interrupted = call->number < 0};
    size_t count = unwind(sampler->places.space, start, returns);
    struct recent_place *recent = &sampler->recent[(call->sp ^ call->pc) % RECENT_PLACES];
    struct thread_times after;
    if (remote_thread_times(sampler->remote, (pid_t)thread->tid, &after) &&
        after.runs != thread->times.runs)
        return recent->sp == call->sp && recent->pc == call->pc ? recent->place : NULL;
    *recent = (struct recent_place){
        .sp = call->sp, .pc = call->pc, .place = places_find(&sampler->places, returns, count)};
    return recent->place;
}

static void observe(struct wait_sampler *sampler, struct sampled_thread *thread)
{
    struct thread_wait wait = {.tid = (pid_t)thread->tid};
    bool was_asleep = thread->is_asleep;
    thread->is_asleep = remote_thread_call(sampler->remote, wait.tid, &wait.call);
    /* Without run counts, only the call itself can show that this is the same wait. */
    if (!thread->has_times && was_asleep &&
        !memcmp(&wait.call, &thread->wait.call, sizeof wait.call))
        return;
    thread->lock = NULL;
    thread->holder = 0;
    thread->is_parked = false;
    thread->stat_is_stale = true;
    thread->has_moved = thread->still_since_ns;
    thread->still_since_ns = thread->visited_ns;
    if (!thread->is_asleep)
        return;
    thread_wait_explain(&wait, find_place(sampler, thread, &wait.call));
    if (sampler->hooks.explain_wait)
        sampler->hooks.explain_wait(sampler->hooks.context, &wait);
    thread->wait = wait;
    if (wait.kind == WAIT_LOCK && !wait.counted_elsewhere)
        thread->lock = sampled_locks_find(&sampler->locks, &wait, true);
}

/* What a visit finds stands for the time since the previous one, which was planned without it. */
static void visit(struct wait_sampler *sampler, struct sampled_thread *thread, uint64_t now_ns)
{
    uint64_t runs = thread->times.runs;
    thread->uncharged_ns += thread->visited_ns ? now_ns - thread->visited_ns : 0;
    thread->visited_ns = now_ns;
    thread->has_times = remote_thread_times(sampler->remote, (pid_t)thread->tid, &thread->times) &&
                        thread->times.runs;
    if (!thread->is_asleep || !thread->has_times || thread->times.runs != runs)
        observe(sampler, thread);
    uint64_t gap_ns = (now_ns - thread->still_since_ns) / BACK_OFF_DIVISOR;
    thread->next_visit_ns = now_ns + (gap_ns < LONGEST_BACK_OFF_NS ? gap_ns : LONGEST_BACK_OFF_NS);
}

static void find_holder(struct wait_sampler *sampler, struct sampled_thread *waiter,
                        uint64_t now_ns)
{
    pid_t owner = waiter->wait.owner;
    if (waiter->wait.owner_address)
        remote_read(sampler->remote, waiter->wait.owner_address, &owner, sizeof owner);
    else if (!owner && sampler->hooks.find_owner)
        owner = sampler->hooks.find_owner(sampler->hooks.context, &waiter->wait, now_ns);
    struct sampled_thread *holder = sampled_threads_find_inner(&sampler->threads, owner);
    /* A waiter that has just been given the lock does not wait for itself. */
    if (holder == waiter && waiter->still_since_ns == now_ns)
        holder = NULL;
    waiter->holder = holder ? (pid_t)holder->tid : 0;
    if (holder && holder->visited_ns != now_ns)
        visit(sampler, holder, now_ns);
}

/*
 * Some programs keep an idle thread on a mutex of its own, which they hold until they need it.
 * That is one long wait on a lock that nobody else wants, while the holder goes about its work.
 */
static bool is_parked(const struct sampled_thread *waiter, const struct sampled_thread *holder)
{
    bool is_long =
        !waiter->has_moved || waiter->visited_ns - waiter->still_since_ns > PARKED_AFTER_NS;
    if (waiter->lock->waits_seen > 1 || !is_long || !waiter->wait.lock_address)
        return false;
    return !holder || !holder->lock;
}

static void charge_holder(struct wait_sampler *sampler, const struct sampled_thread *holder,
                          const struct sampled_lock *lock, uint64_t wait_ns)
{
    char name[64];
    const struct wait_hooks *hooks = &sampler->hooks;
    /* It was given the lock a moment ago, and is still seen where it waited. */
    if (holder->lock == lock)
        return;
    uint32_t stack = holder->is_asleep ? holder->wait.stack
                     : hooks->running_stack
                         ? hooks->running_stack(hooks->context, (pid_t)holder->tid)
                         : NO_STACK;
    holder_table_charge(&sampler->holders,
                        &(struct holder_charge){.lock_class = lock->lock_class,
                                                .lock_id = lock->id,
                                                .thread = sampled_thread_name(holder, name),
                                                .stack = stack,
                                                .caused_wait_ns = wait_ns});
}

static void add_to_waits(struct wait_sampler *sampler, const struct sampled_thread *thread,
                         uint64_t threads, uint64_t wait_ns)
{
    char name[2 * MAX_TEXT_BYTES];
    const struct sampled_lock *lock = thread->lock;
    wait_table_add(&sampler->waits,
                   &(struct wait_sample){
                       .stack = thread->wait.stack,
                       .kind = thread->is_parked ? WAIT_IDLE : thread->wait.kind,
                       .waiting_on = lock ? sampled_lock_name(lock, name) : thread->wait.what,
                       .thread = thread->stat.name,
                       .lock_class = lock ? lock->lock_class : thread->wait.lock_class,
                       .lock_id = lock ? lock->id : thread->wait.lock_id,
                       .threads = threads,
                       .wait_ns = wait_ns});
}

static void charge(struct wait_sampler *sampler, struct sampled_thread *thread)
{
    uint64_t wait_ns = thread->uncharged_ns;
    const struct sampled_thread *holder = sampled_threads_find(&sampler->threads, thread->holder);
    thread->uncharged_ns = 0;
    thread->is_parked = thread->lock && is_parked(thread, holder);
    if (!wait_ns || !thread->is_asleep || thread->is_parked || thread->wait.kind == WAIT_IDLE)
        return;
    add_to_waits(sampler, thread, 0, wait_ns);
    if (!thread->lock)
        return;
    thread->lock_wait_ns += wait_ns;
    sampled_locks_charge(&sampler->locks, thread->lock, thread->wait.stack, wait_ns);
    if (holder)
        charge_holder(sampler, holder, thread->lock, wait_ns);
}

static void run_round(struct wait_sampler *sampler, bool everyone)
{
    struct sampled_threads *threads = &sampler->threads;
    uint64_t now_ns = clock_now_ns();
    if (everyone || now_ns >= sampler->next_listing_ns) {
        sampled_threads_list(threads);
        sampler->next_listing_ns =
            now_ns + LISTING_INTERVAL_NS + threads->slots.count * LISTING_INTERVAL_PER_THREAD_NS;
    }
    FOR_SAMPLED_THREADS (thread, threads)
        if (everyone || now_ns >= thread->next_visit_ns)
            visit(sampler, thread, now_ns);
    FOR_SAMPLED_THREADS (thread, threads)
        if (thread->visited_ns == now_ns && thread->lock)
            find_holder(sampler, thread, now_ns);
    FOR_SAMPLED_THREADS (thread, threads)
        if (thread->visited_ns == now_ns)
            charge(sampler, thread);
    sampler->counted_ns += sampler->counted_until_ns ? now_ns - sampler->counted_until_ns : 0;
    sampler->counted_until_ns = now_ns;
}

int wait_sampler_sample(struct wait_sampler *sampler)
{
    uint64_t naming_ns = sampler->places.naming_ns;
    pacing_begin_round(&sampler->pacing);
    run_round(sampler, false);
    sampler->pacing.budget.one_part_in =
        sampler->threads.slots.count < MANY_THREADS ? FEW_THREADS_BUDGET : MANY_THREADS_BUDGET;
    /* Naming a stack happens once, and so does not slow the rounds down. */
    return pacing_next_ms(&sampler->pacing, sampler->places.naming_ns - naming_ns);
}

void wait_sampler_rest(struct wait_sampler *sampler)
{
    sampler->counted_until_ns = 0;
    FOR_SAMPLED_THREADS (thread, &sampler->threads)
        thread->visited_ns = thread->next_visit_ns = 0;
}

static void count_waiters(struct wait_sampler *sampler)
{
    for (size_t i = 0; i < sampler->locks.count; i++) {
        sampler->locks.all[i]->waiters = 0;
        *sampler->locks.all[i]->holder = '\0';
    }
    FOR_SAMPLED_THREADS (thread, &sampler->threads) {
        const struct sampled_thread *holder =
            sampled_threads_find(&sampler->threads, thread->holder);
        if (thread->is_asleep)
            add_to_waits(sampler, thread, 1, 0);
        if (thread->lock)
            thread->lock->waiters++;
        if (thread->lock && holder)
            sampled_thread_name(holder, thread->lock->holder);
    }
    wait_table_end_round(&sampler->waits);
}

static void set_counted(struct agent *agent, enum table_id id, const struct table *table,
                        const char *field, uint64_t counted_ns)
{
    if (agent->tables[id] == table)
        agent->about[id].counted[0] = (struct counted){.field = field, .ns = counted_ns};
}

void wait_sampler_prepare(struct wait_sampler *sampler, struct agent *agent)
{
    bool rests = !sampler->counted_until_ns;
    run_round(sampler, true);
    count_waiters(sampler);
    if (rests)
        wait_sampler_rest(sampler);
    set_counted(agent, TABLE_LOCKS, &sampler->locks.table, "", sampler->counted_ns);
    set_counted(agent, TABLE_WAITS, &sampler->waits.table, "", sampler->counted_ns);
    set_counted(agent, TABLE_HOLDERS, &sampler->holders.table, "", sampler->counted_ns);
    set_counted(agent, TABLE_THREADS, &sampler->threads.table, "wait_ns", sampler->counted_ns);
}

void wait_sampler_install(struct wait_sampler *sampler, struct agent *agent)
{
    agent->tables[TABLE_LOCKS] = &sampler->locks.table;
    agent->tables[TABLE_THREADS] = &sampler->threads.table;
    agent->tables[TABLE_WAITS] = &sampler->waits.table;
    agent->tables[TABLE_HOLDERS] = &sampler->holders.table;
    agent->about[TABLE_LOCKS].note = "sampled time asleep; tries and spinning are not seen";
    agent->about[TABLE_LOCKS].lower_bound = true;
    agent->about[TABLE_WAITS].note = "sampled time asleep";
    agent->about[TABLE_HOLDERS].note =
        "sampled, for locks that record their owner; a holder that is running has no stack";
}

static void add_running_stack(void *threads, size_t slot, struct row *row)
{
    const struct wait_sampler *sampler =
        (const void *)((char *)threads - offsetof(struct wait_sampler, threads));
    const struct sampled_thread *thread =
        (struct sampled_thread *)sampler->threads.slots.items + slot;
    const struct wait_hooks *hooks = &sampler->hooks;
    if (thread->is_asleep || !hooks->running_stack)
        return;
    uint32_t stack = hooks->running_stack(hooks->context, (pid_t)thread->tid);
    row_text(row, THREAD_SITE, stack_store_site(sampler->threads.stacks, stack));
    stack_store_fill(sampler->threads.stacks, stack, row, THREAD_STACK);
}

void wait_sampler_init(struct wait_sampler *sampler, struct address_space *space,
                       struct stack_store *stacks)
{
    memset(sampler, 0, sizeof *sampler);
    sampler->remote = space->remote;
    sampler->places = (struct places){.space = space, .stacks = stacks};
    sampler->pacing = pacing_start(MEAN_INTERVAL_MS, FEW_THREADS_BUDGET);
    sampled_locks_init(&sampler->locks, space, stacks);
    sampled_threads_init(&sampler->threads, space->remote, stacks);
    sampler->threads.table.finish = add_running_stack;
    wait_table_init(&sampler->waits, stacks, NULL);
    holder_table_init(&sampler->holders, stacks);
}

void wait_sampler_free(struct wait_sampler *sampler)
{
    holder_table_clear(&sampler->holders);
    wait_table_clear(&sampler->waits);
    sampled_threads_free(&sampler->threads);
    sampled_locks_free(&sampler->locks);
    places_free(&sampler->places);
}
