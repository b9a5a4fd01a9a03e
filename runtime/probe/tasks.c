#include "runtime/probe/tasks.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/probe/procfs.h"

struct task {
    uint64_t tid; /* 0 for a vacant slot */
    bool seen, timed;
    char state, name[32];
    uint64_t cpu_ns;
};

static void load_task(struct task *task, pid_t pid, pid_t tid)
{
    char text[128];
    *task = (struct task){.tid = tid};
    procfs_read(text, sizeof text, "/proc/%d/task/%d/stat", pid, tid);
    const char *name = strchr(text, '('), *name_end = strrchr(text, ')');
    if (!name || !name_end || !name_end[1])
        return;
    task->seen = true;
    task->state = name_end[2];
    snprintf(task->name, sizeof task->name, "%.*s", (int)(name_end - name - 1), name + 1);
    task->timed = procfs_read(text, sizeof text, "/proc/%d/task/%d/schedstat", pid, tid);
    task->cpu_ns = strtoull(text, NULL, 10);
}

static size_t begin(void *context, bool wanted)
{
    struct tasks *tasks = context;
    pid_t pid = tasks->pid ? tasks->pid : getpid();
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *folder = wanted ? opendir(path) : NULL;
    if (!folder)
        return 0;
    struct task *all = tasks->slots.items;
    for (size_t i = 0; i < tasks->slots.count; i++) {
        if (!all[i].seen)
            all[i].tid = 0;
        all[i].seen = false;
    }
    for (struct dirent *entry; (entry = readdir(folder));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct task *task = tid > 0 ? slots_find(&tasks->slots, sizeof *task, tid) : NULL;
        if (task)
            load_task(task, pid, tid);
    }
    closedir(folder);
    return tasks->slots.count;
}

static const char *state_name(char state)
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
    row_text(row, THREAD_NAME, task->name);
    row_text(row, THREAD_STATE, state_name(task->state));
    if (task->timed)
        row_number(row, THREAD_CPU, task->cpu_ns);
    return !tasks->annotate || tasks->annotate(tasks->context, (pid_t)task->tid, row);
}

void tasks_init(struct tasks *tasks)
{
    static const struct column columns[] = {THREAD_COLUMNS};
    tasks->table = (struct table){columns, LENGTH(columns), tasks, begin, read_task};
}

void tasks_free(struct tasks *tasks)
{
    free(tasks->slots.items);
    tasks->slots = (struct slots){0};
}
