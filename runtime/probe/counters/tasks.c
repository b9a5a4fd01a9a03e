#include "runtime/probe/counters/tasks.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "runtime/common/procfs.h"

struct task {
    uint64_t tid; /* 0 for a vacant slot */
    bool seen, timed;
    int unread_polls;
    struct procfs_stat stat;
    uint64_t cpu_ns;
};

static pid_t pid_of(const struct tasks *tasks)
{
    return tasks->pid ? tasks->pid : getpid();
}

/* Linux has a clock for each thread of this process, which costs far less than a file in /proc. */
static bool read_cpu_ns(const struct tasks *tasks, pid_t tid, uint64_t *cpu_ns)
{
    enum { SCHEDULER_CLOCK_OF_THREAD = 6 };
    struct timespec time;
    char times[128];
    if (tasks->pid) {
        bool known =
            procfs_read(times, sizeof times, "/proc/%d/task/%d/schedstat", tasks->pid, tid);
        *cpu_ns = strtoull(times, NULL, 10);
        return known;
    }
    if (clock_gettime((clockid_t)(~(unsigned)tid << 3 | SCHEDULER_CLOCK_OF_THREAD), &time) != 0)
        return false;
    *cpu_ns = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    return true;
}

static bool load_task(void *context, pid_t tid)
{
    /* Another thread can rename a sleeping one, or a signal stop it. */
    enum { MOST_UNREAD_POLLS = 4 };
    struct tasks *tasks = context;
    struct task *task = slots_find(&tasks->slots, sizeof *task, tid);
    uint64_t cpu_ns = 0;
    if (!task)
        return true;
    bool timed = read_cpu_ns(tasks, tid, &cpu_ns);
    bool still_asleep = task->tid == (uint64_t)tid && timed && cpu_ns == task->cpu_ns &&
                        task->stat.state == 'S' && task->unread_polls < MOST_UNREAD_POLLS;
    task->unread_polls = still_asleep ? task->unread_polls + 1 : 0;
    task->seen = still_asleep || procfs_stat(pid_of(tasks), tid, &task->stat);
    task->tid = tid;
    task->timed = timed;
    task->cpu_ns = cpu_ns;
    return true;
}

static size_t begin(void *context, bool wanted)
{
    struct tasks *tasks = context;
    struct task *all = tasks->slots.items;
    if (!wanted)
        return 0;
    for (size_t i = 0; i < tasks->slots.count; i++) {
        if (!all[i].seen)
            all[i].tid = 0;
        all[i].seen = false;
    }
    return procfs_each_thread(pid_of(tasks), load_task, tasks) ? tasks->slots.count : 0;
}

const char *tasks_state_name(char state)
{
    switch (state) {
    case 'R':
        return "running";
    case 'D':
        return "disk wait";
    case 'T':
    case 't':
        return "stopped";
    case 'Z':
        return "ended";
    default:
        return "sleeping";
    }
}

static bool read_task(void *context, size_t slot, struct row *row)
{
    const struct tasks *tasks = context;
    const struct task *task = (struct task *)tasks->slots.items + slot;
    if (!task->seen)
        return false;
    row->serial = task->tid;
    if (row->wants_text)
        row_format(row, THREAD_ID, "%d", (pid_t)task->tid);
    row_text(row, THREAD_NAME, task->stat.name);
    row_text(row, THREAD_STATE, tasks_state_name(task->stat.state));
    if (task->timed)
        row_number(row, THREAD_CPU, task->cpu_ns);
    return !tasks->annotate || tasks->annotate(tasks->context, (pid_t)task->tid, row);
}

void tasks_init(struct tasks *tasks)
{
    static const struct column columns[] = {THREAD_COLUMNS};
    tasks->table = (struct table){.columns = columns,
                                  .column_count = LENGTH(columns),
                                  .context = tasks,
                                  .begin = begin,
                                  .read = read_task};
}

void tasks_free(struct tasks *tasks)
{
    free(tasks->slots.items);
    tasks->slots = (struct slots){0};
}
