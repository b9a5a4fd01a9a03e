/* The table of threads: what the kernel says of each, and what the region says it waits for. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/procfs.h"
#include "runtime/native/server/tables/view.h"

static int compare_tids(const void *a, const void *b)
{
    pid_t first = ((const struct waiter *)a)->tid, second = ((const struct waiter *)b)->tid;
    return (first > second) - (first < second);
}

static struct waiter read_waiter(const struct view *view, uint32_t number)
{
    struct region_thread *record = &view->region->threads[number];
    struct row totals;
    totals.known = 0;
    lockstat_read(&record->counts, &totals);
    struct waiter idle = {record->tid, number, totals.cells[LOCK_WAIT].number}, waiter = idle;

    uint64_t began_ns = record->began_ns;
    waiter.lock = record->lock;
    waiter.site = record->site;
    waiter.holder = record->holder;
    waiter.owner_address = record->owner_address;
    waiter.blocker = record->deadlocked_ns == began_ns ? record->blocker : 0;
    waiter.waited_ns = clock_now_ns() - began_ns;
    bool sound = began_ns && record->began_ns == began_ns && waiter.lock < view->names.lock_slots;
    return sound ? waiter : idle;
}

void threads_gather(struct view *view)
{
    size_t end = region_end(&view->region->threads_used, REGION_THREADS);
    free(view->waiters);
    view->waiters = malloc(end * sizeof *view->waiters);
    view->waiter_count = 0;
    if (!view->waiters)
        return;
    for (uint32_t number = 1; number < end; number++)
        view->waiters[view->waiter_count++] = read_waiter(view, number);
    qsort(view->waiters, view->waiter_count, sizeof *view->waiters, compare_tids);
}

static const struct waiter *find_waiter(const struct view *view, pid_t tid)
{
    return view->waiter_count ? bsearch(&(struct waiter){tid}, view->waiters, view->waiter_count,
                                        sizeof *view->waiters, compare_tids)
                              : NULL;
}

const char *threads_describe(const struct view *view, pid_t tid, char text[static 64])
{
    char name[32];
    procfs_thread_name(view->agent.pid, tid, name);
    snprintf(text, 64, "%s (%d)", *name ? name : "thread", tid);
    return text;
}

const char *threads_describe_lock(struct view *view, const struct waiter *waiter,
                                  char text[static 2 * MAX_TEXT_BYTES])
{
    char id[MAX_TEXT_BYTES];
    snprintf(text, 2 * MAX_TEXT_BYTES, "%s %s", names_lock_class(&view->names, waiter->lock),
             names_lock_id(&view->names, waiter->lock, id));
    return text;
}

static bool annotate(void *context, pid_t tid, struct row *row)
{
    struct view *view = context;
    /* In a pid namespace of its own, it knows its threads by other numbers than we do. */
    if (view->region->pid != view->agent.pid)
        return true;
    const struct waiter *waiter = find_waiter(view, tid);
    row_number(row, THREAD_WAIT, waiter ? waiter->wait_ns : 0);
    if (waiter && waiter->lock && row->wants_text) {
        char lock[2 * MAX_TEXT_BYTES];
        row_text(row, THREAD_STATE, "blocked");
        row_format(row, THREAD_WAITING_ON, "%s", threads_describe_lock(view, waiter, lock));
        row_text(row, THREAD_SITE, names_site(&view->names, waiter->site));
    }
    return true;
}

/* The table's own context is `tasks`. */
static struct view *view_of(void *tasks)
{
    return ((struct tasks *)tasks)->context;
}

/* A thread that waits for none of our locks is asleep in some function of the kernel. */
static void explain_sleep(void *context, size_t slot, struct row *row)
{
    static const struct {
        const char *function, *meaning;
    } sleeps[] = {{"futex", "a condition, semaphore or thread"},
                  {"poll", "input or output"},
                  {"select", "input or output"},
                  {"nanosleep", "a timer"},
                  {"pipe", "a pipe"},
                  {"accept", "a connection"},
                  {"sig", "a signal"},
                  {"do_wait", "a child process"}};
    char function[64];
    (void)slot;
    if (strcmp(row_get_text(row, THREAD_STATE), "sleeping") != 0)
        return;
    procfs_read(function, sizeof function, "/proc/%d/task/%d/wchan", view_of(context)->agent.pid,
                (pid_t)row->serial);
    for (size_t i = 0; i < LENGTH(sleeps) && !row_has(row, THREAD_WAITING_ON); i++)
        if (strstr(function, sleeps[i].function))
            row_text(row, THREAD_WAITING_ON, sleeps[i].meaning);
}

static void write_detail(void *context, size_t slot, struct json_writer *out)
{
    struct view *view = view_of(context);
    struct row row;
    const struct waiter *waiter = table_read(&view->tasks.table, slot, false, &row)
                                      ? find_waiter(view, (pid_t)row.serial)
                                      : NULL;
    if (waiter && waiter->lock)
        names_write_stack(&view->names, waiter->site, out);
}

void threads_init(struct view *view)
{
    tasks_init(&view->tasks);
    view->tasks.pid = view->agent.pid;
    view->tasks.annotate = annotate;
    view->tasks.context = view;
    view->tasks.table.finish = explain_sleep;
    view->tasks.table.detail = write_detail;
    view->agent.tables[TABLE_THREADS] = &view->tasks.table;
}
