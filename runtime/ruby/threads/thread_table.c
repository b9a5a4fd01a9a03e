#include "runtime/ruby/threads/thread_table.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/common/procfs.h"
#include "runtime/probe/counters/tasks.h"
#include "runtime/ruby/vm/api.h"

enum { THREAD_HOLD = THREAD_EXTRA, THREAD_GVL_WAIT };
static const struct column columns[] = {
    THREAD_COLUMNS,
    {"ruby.hold_ns", COLUMN_COUNTER, "HOLD", "ns",
     "Time for which the thread held the GVL, and so kept the others from running Ruby.", 1},
    {"ruby.gvl_wait_ns", COLUMN_COUNTER, "GVLWAIT", "ns",
     "The part of the thread's wait that was for the GVL; the rest was for a Mutex or Monitor.", 5},
};

static struct thread threads[MAX_THREADS];
static _Atomic size_t high_water;
static count_t dropped;
static struct span ended_hold, all_hold;
static pthread_mutex_t tid_mutex = PTHREAD_MUTEX_INITIALIZER;

struct thread *threads_add(void)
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

void threads_remove(struct thread *thread)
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

struct thread *threads_of_tid(pid_t tid)
{
    pthread_mutex_lock(&tid_mutex);
    struct thread *thread = find(tid);
    if (!thread && (thread = threads_add()))
        thread->tid = tid;
    pthread_mutex_unlock(&tid_mutex);
    return thread;
}

void threads_remove_ended(void)
{
    pid_t pid = getpid();
    for (struct thread *thread = threads; thread < threads + high_water; thread++)
        if (thread->tid && syscall(SYS_tgkill, pid, thread->tid, 0) != 0 && errno == ESRCH)
            threads_remove(thread);
}

void threads_set_away(void)
{
    for (struct thread *thread = threads; thread < threads + high_water; thread++)
        thread->state = GVL_AWAY;
}

void threads_clear(void)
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

void threads_read_gvl(struct row *row)
{
    pid_t holder;
    char name[32];
    row_text(row, LOCK_ID, "GVL");
    row_number(row, LOCK_HOLD, total_hold_ns(&holder));
    if (holder && row->wants_text)
        row_format(row, LOCK_HOLDER, "%s (%d)", procfs_thread_name(getpid(), holder, name), holder);
    /* Samples tell how long threads wait, but not how often. */
    if (!rb_internal_thread_add_event_hook) {
        row->known &= ~(1u << LOCK_TRIES | 1u << LOCK_COLLISIONS | 1u << LOCK_MAX);
        row->history = NULL;
        row_number(row, LOCK_WAITERS, count_waiting());
    }
}

static bool annotate(void *context, pid_t tid, struct row *row)
{
    (void)context;
    struct thread *thread = find(tid);
    if (!thread)
        return true;
    uint64_t gvl_wait_ns = span_read_ns(&thread->gvl_wait);
    row_number(row, THREAD_GVL_WAIT, gvl_wait_ns);
    row_number(row, THREAD_WAIT, gvl_wait_ns + span_read_ns(&thread->lock_wait));
    row_number(row, THREAD_HOLD, span_read_ns(&thread->hold));
    enum gvl_state state = thread->state;
    if (state == GVL_HELD) {
        row_text(row, THREAD_STATE, "has GVL");
    } else if (state == GVL_WAITING) {
        row_text(row, THREAD_STATE, "waiting");
        row_text(row, THREAD_WAITING_ON, "GVL");
    } else if (lock_wait_describe(&thread->wait, row)) {
        row_text(row, THREAD_STATE, "waiting");
    }
    return true;
}

void threads_init(struct agent *agent)
{
    static struct tasks tasks;
    tasks_init(&tasks);
    tasks.table.columns = columns;
    tasks.table.column_count = LENGTH(columns);
    tasks.annotate = annotate;
    agent->tables[TABLE_THREADS] = &tasks.table;
}

void threads_describe(struct agent *agent)
{
    agent->about[TABLE_THREADS].dropped = count_get(&dropped);
    agent->about[TABLE_LOCKS].lower_bound = count_get(&dropped);
}
