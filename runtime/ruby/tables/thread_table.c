#include "runtime/ruby/tables/thread_table.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/common/procfs.h"
#include "runtime/probe/counters/tasks.h"

enum { THREAD_HOLD = THREAD_EXTRA, THREAD_GVL_WAIT };
static const struct column columns[] = {
    THREAD_COLUMNS,
    {.key = "ruby.hold_ns",
     .type = COLUMN_COUNTER,
     .label = "HOLD",
     .unit = "ns",
     .help = "Time for which the thread held the GVL, and so kept the others from running Ruby.",
     .priority = 1},
    {.key = "ruby.gvl_wait_ns",
     .type = COLUMN_COUNTER,
     .label = "GVLWAIT",
     .unit = "ns",
     .help =
         "The part of the thread's wait that was for the GVL; the rest was for a Mutex or Monitor.",
     .priority = 5},
};

static struct thread_table_options options;
static struct thread threads[MAX_THREADS];
static _Atomic size_t high_water;
static count_t dropped;
static struct span ended_hold, all_hold;
static pthread_mutex_t tid_mutex = PTHREAD_MUTEX_INITIALIZER;

struct thread *thread_table_add(void)
{
    for (size_t i = 0; i < MAX_THREADS; i++) {
        if (threads[i].taken || atomic_exchange(&threads[i].taken, true))
            continue;
        size_t seen = high_water;
        while (seen <= i && !atomic_compare_exchange_weak(&high_water, &seen, i + 1)) {
        }
        return &threads[i];
    }
    count_add(&dropped, 1);
    return NULL;
}

void thread_table_remove(struct thread *thread)
{
    uint64_t hold_ns = count_get(&thread->hold.total_ns);
    thread->tid = 0;
    thread->migrates = false;
    thread->state = GVL_AWAY;
    thread->native = 0;
    thread->wait.lock = NULL;
    thread->gvl_wait = thread->lock_wait = thread->hold = (struct span){0};
    count_add(&ended_hold.total_ns, hold_ns);
    thread->taken = false;
}

/* NULL unless exactly one Ruby thread runs on that kernel thread. */
static struct thread *find(pid_t tid)
{
    struct thread *found = NULL;
    for (struct thread *thread = threads; thread < threads + high_water; thread++) {
        if (thread->tid != tid)
            continue;
        if (found || thread->migrates)
            return NULL;
        found = thread;
    }
    return found;
}

struct thread *thread_table_of_tid(pid_t tid)
{
    pthread_mutex_lock(&tid_mutex);
    struct thread *thread = find(tid);
    if (!thread && (thread = thread_table_add()))
        thread->tid = tid;
    pthread_mutex_unlock(&tid_mutex);
    return thread;
}

static pid_t process_id(void)
{
    return options.pid ? options.pid : getpid();
}

static bool has_ended(pid_t tid)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/task/%d", process_id(), tid);
    return access(path, F_OK) != 0 && errno == ENOENT;
}

/* No event tells of a thread's end, so each sample checks one record. */
void thread_table_begin_gvl_sample(void)
{
    static size_t turn;
    for (struct thread *thread = threads; thread < threads + high_water; thread++)
        thread->state = GVL_AWAY;
    struct thread *thread = high_water ? &threads[turn++ % high_water] : NULL;
    if (thread && thread->tid && has_ended(thread->tid))
        thread_table_remove(thread);
}

void thread_table_add_gvl_sample(pid_t tid, enum gvl_state state, uint64_t elapsed_ns)
{
    if (state == GVL_AWAY || state == GVL_TAKING)
        return;
    if (state == GVL_WAITING)
        count_add(&gvl_lock.counts.wait_ns, elapsed_ns);
    struct thread *thread = tid > 0 ? thread_table_of_tid(tid) : NULL;
    if (!thread)
        return;
    thread->state = state;
    count_add(state == GVL_HELD ? &thread->hold.total_ns : &thread->gvl_wait.total_ns, elapsed_ns);
}

void thread_table_add_lock_sample(pid_t tid, uint64_t elapsed_ns)
{
    struct thread *thread = tid > 0 ? thread_table_of_tid(tid) : NULL;
    if (thread)
        count_add(&thread->lock_wait.total_ns, elapsed_ns);
}

void thread_table_clear(void)
{
    memset(threads, 0, high_water * sizeof *threads);
    high_water = dropped = 0;
    ended_hold = all_hold = (struct span){0};
    tid_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static uint64_t span_so_far_ns(const struct span *span)
{
    uint64_t total_ns = atomic_load(&span->total_ns), now_ns = clock_now_ns();
    uint64_t since_ns = atomic_load(&span->since_ns);
    return total_ns + (since_ns && since_ns < now_ns ? now_ns - since_ns : 0);
}

static uint64_t never_falling(struct span *span, uint64_t value_ns)
{
    if (value_ns > span->reported_ns)
        span->reported_ns = value_ns;
    return span->reported_ns;
}

static uint64_t span_read_ns(struct span *span)
{
    return never_falling(span, span_so_far_ns(span));
}

static uint64_t total_hold_ns(pid_t *holder)
{
    uint64_t hold_ns = span_so_far_ns(&ended_hold);
    *holder = 0;
    for (struct thread *thread = threads; thread < threads + high_water; thread++) {
        hold_ns += span_so_far_ns(&thread->hold);
        if (thread->state == GVL_HELD)
            *holder = thread->tid;
    }
    return never_falling(&all_hold, hold_ns);
}

static size_t count_waiting(void)
{
    size_t count = 0;
    for (const struct thread *thread = threads; thread < threads + high_water; thread++)
        count += thread->state == GVL_WAITING;
    return count;
}

static void read_gvl(struct row *row)
{
    pid_t holder;
    char name[32];
    row_number(row, LOCK_HOLD, total_hold_ns(&holder));
    if (holder && row->wants_text)
        row_format(row, LOCK_HOLDER, "%s (%d)", procfs_thread_name(process_id(), holder, name),
                   holder);
    /* Samples tell how long threads wait, but not how often. */
    if (options.gvl_is_sampled) {
        row->known &= ~(1u << LOCK_TRIES | 1u << LOCK_COLLISIONS | 1u << LOCK_MAX);
        row->history = NULL;
        row_number(row, LOCK_WAITERS, count_waiting());
    }
}

static void read_record(struct thread *thread, struct row *row)
{
    uint64_t gvl_wait_ns = span_read_ns(&thread->gvl_wait);
    row_number(row, THREAD_GVL_WAIT, gvl_wait_ns);
    row_number(row, THREAD_WAIT, gvl_wait_ns + span_read_ns(&thread->lock_wait));
    row_number(row, THREAD_HOLD, span_read_ns(&thread->hold));
    enum gvl_state state = thread->state;
    if (state == GVL_HELD)
        row_text(row, THREAD_STATE, "has GVL");
    else if (state == GVL_WAITING)
        lock_describe_waiter(&gvl_lock, row);
    else
        lock_wait_describe(&thread->wait, row);
}

static bool annotate(void *context, pid_t tid, struct row *row)
{
    (void)context;
    struct thread *thread = find(tid);
    if (thread)
        read_record(thread, row);
    if (options.annotate && row->wants_text)
        options.annotate(tid, row);
    return true;
}

void thread_table_init(struct agent *agent, struct thread_table_options chosen)
{
    static struct tasks tasks;
    options = chosen;
    tasks_init(&tasks);
    tasks.pid = options.pid;
    tasks.table.columns = columns;
    tasks.table.column_count = LENGTH(columns);
    tasks.annotate = annotate;
    agent->tables[TABLE_THREADS] = &tasks.table;
    lock_table_init(agent, read_gvl);
}

void thread_table_set_counted(struct agent *agent, uint64_t counted_ns)
{
    static const char *const fields[] = {"wait_ns", "ruby.hold_ns", "ruby.gvl_wait_ns"};
    agent->about[TABLE_LOCKS].counted[0] = (struct counted){.field = "", .ns = counted_ns};
    for (size_t i = 0; i < LENGTH(fields); i++)
        agent->about[TABLE_THREADS].counted[i] =
            (struct counted){.field = fields[i], .ns = counted_ns};
}

void thread_table_describe(struct agent *agent)
{
    agent->about[TABLE_THREADS].dropped = count_get(&dropped);
    agent->about[TABLE_LOCKS].lower_bound = count_get(&dropped);
}
