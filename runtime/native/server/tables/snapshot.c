#include "runtime/native/server/tables/snapshot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/native/server/tables/allocations.h"
#include "runtime/native/server/tables/boehm_heap.h"
#include "runtime/native/server/tables/deadlocks.h"
#include "runtime/native/server/tables/holders.h"
#include "runtime/native/server/tables/locks.h"
#include "runtime/native/server/tables/parked.h"
#include "runtime/native/server/tables/sampling.h"
#include "runtime/native/server/tables/threads.h"
#include "runtime/native/server/tables/waiters.h"

static void demand(void *context, struct demand demand)
{
    struct view *view = context;
    view->is_watched = demand.watched;
    if (!demand.watched)
        wait_sampler_rest(&view->sampler);
    allocations_switch(view, demand.deep);
}

static bool asks_for(const struct request *request, enum table_id table)
{
    return request_wants(request, table) || request->detail_table == table;
}

static void prepare(void *context, const struct request *request)
{
    struct view *view = context;
    struct agent *agent = &view->agent;
    bool ended = view->ended;
    /* A program can retitle itself, and has no title from the moment that it begins to exit. */
    char title[MAX_TEXT_BYTES];
    if (!ended && procfs_title(agent->pid, title, sizeof title))
        memcpy(view->title, title, sizeof title);
    agent->tables[TABLE_THREADS] = ended ? NULL : &view->threads;
    agent->about[TABLE_THREADS].note = ended ? "the program has ended" : NULL;
    agent->about[TABLE_THREADS].dropped = count_get(&view->region->dropped_threads);
    if (view->is_watched || asks_for(request, TABLE_HOLDERS) || asks_for(request, TABLE_THREADS) ||
        asks_for(request, TABLE_WAITS))
        sampling_prepare(view);
    waiters_gather(view);
    parked_find(view);
    waiters_read_totals(view);
    if (view->is_watched || asks_for(request, TABLE_HOLDERS))
        holders_refresh(view);
    allocations_refresh(view, asks_for(request, TABLE_ALLOCATIONS));
    boehm_heap_refresh(view);
}

static void extend(void *context, struct json_writer *out)
{
    struct view *view = context;
    json_write_text(out, "name", view->title);
    native_deadlocks_write(view, out);
}

struct view *view_open(struct region *region, size_t lock_slots, pid_t pid, uid_t uid)
{
    struct view *view = calloc(1, sizeof *view);
    if (!view)
        return NULL;
    view->region = region;
    names_init(&view->names, region, lock_slots, pid, uid);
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
    agent->demand = demand;
    agent->prepare = prepare;
    agent->extend = extend;

    char limit[24];
    snprintf(limit, sizeof limit, "%zu", lock_slots - 1);
    metadata_define(&agent->metadata.settings, "GCTOP_MAX_LOCKS", limit);
    sampling_open(view);
    locks_init(view);
    allocations_init(view);
    threads_init(view);
    boehm_heap_init(view);
    return view;
}

void view_close(struct view *view)
{
    metadata_free(&view->agent.metadata);
    allocation_table_clear(&view->allocations);
    sampling_close(view);
    names_free(&view->names);
    free(view->fingerprints);
    free(view->waiters);
    free(view);
}
