#include "runtime/native/server/tables/view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/procfs.h"

static void prepare(void *context, const struct request *request)
{
    struct view *view = context;
    bool ended = view->ended;
    (void)request;
    /* A program can retitle itself, and has no title from the moment that it begins to exit. */
    char title[MAX_TEXT_BYTES];
    if (!ended && procfs_title(view->agent.pid, title, sizeof title))
        memcpy(view->title, title, sizeof title);
    view->agent.tables[TABLE_THREADS] = ended ? NULL : &view->tasks.table;
    view->agent.about[TABLE_THREADS].note = ended ? "the program has ended" : NULL;
    view->agent.about[TABLE_THREADS].dropped = count_get(&view->region->dropped_threads);
    threads_gather(view);
    boehm_heap_refresh(view);
}

static void extend(void *context, struct json_writer *out)
{
    struct view *view = context;
    json_write_text(out, "name", view->title);
    deadlocks_write(view, out);
}

struct view *view_open(struct region *region, size_t lock_slots, pid_t pid, uid_t uid)
{
    struct view *view = calloc(1, sizeof *view);
    if (!view)
        return NULL;
    view->region = region;
    view->names.region = region;
    view->names.lock_slots = lock_slots;
    view->names.pid = pid;
    view->names.uid = uid;
    snprintf(view->title, sizeof view->title, "%.*s", (int)sizeof region->title - 1, region->title);
    snprintf(view->version, sizeof view->version, "glibc %.*s", (int)sizeof region->libc_version,
             region->libc_version);

    uint64_t started_ns = region->started_ns;
    struct agent *agent = &view->agent;
    agent->runtime = "native";
    agent->version = view->version;
    agent->name = view->title;
    agent->pid = pid;
    agent->started_ns = started_ns < clock_now_ns() ? started_ns : 0;
    agent->collector = &region->collector;
    agent->context = view;
    agent->prepare = prepare;
    agent->extend = extend;

    char limit[24];
    snprintf(limit, sizeof limit, "%zu", lock_slots - 1);
    metadata_define(&agent->metadata.settings, "GCTOP_MAX_LOCKS", limit);
    locks_init(view);
    threads_init(view);
    boehm_heap_init(view);
    return view;
}

void view_close(struct view *view)
{
    metadata_free(&view->agent.metadata);
    tasks_free(&view->tasks);
    names_free(&view->names);
    free(view->waiters);
    free(view);
}
