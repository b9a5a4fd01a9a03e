/* Serving: the library's one agent and its server, through fork and exit. */
#include "runtime/probe/api/probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/probe/api/heaps.h"
#include "runtime/probe/api/locks.h"
#include "runtime/probe/api/waiters.h"
#include "runtime/probe/base/slab.h"
#include "runtime/probe/server/server.h"

/* In assembly, as a sanitizer would pad a variable. The numbers are two sizes and the type. */
__asm__(".pushsection .note.gctop, \"a\", %note; .balign 4; .long 6, 0, 1;"
        ".asciz \"" PROBE_NOTE_OWNER "\"; .balign 4; .popsection");

static struct collector collector;
static struct agent agent;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static atomic_bool deep;

/* Guards the metadata and what follows. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct server *server;
static bool serving, inherited;

static void follow_demand(void *context, struct demand demand)
{
    (void)context;
    deep = agent.deep.on = demand.deep;
}

static void before_fork(void)
{
    pthread_mutex_lock(&mutex);
    slab_lock();
}

static void after_fork_in_parent(void)
{
    slab_unlock();
    pthread_mutex_unlock(&mutex);
}

/* Most children only go on to exec, so the counters are left for gctop_serve to clear. */
static void after_fork_in_child(void)
{
    if (server)
        server_abandon(server);
    server = NULL;
    deep = serving = agent.deep.on = false;
    inherited = true;
    slab_unlock_in_child();
    pthread_mutex_unlock(&mutex);
}

static void set_up(void)
{
    agent.tables[TABLE_HEAPS] = heaps_table();
    agent.tables[TABLE_LOCKS] = locks_table();
    agent.tables[TABLE_THREADS] = waiters_table();
    agent.collector = &collector;
    agent.demand = follow_demand;
    agent.started_ns = clock_now_ns();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

struct agent *probe_agent(void)
{
    pthread_once(&once, set_up);
    return &agent;
}

struct collector *probe_collector(void)
{
    return &collector;
}

static void count_from_now(void)
{
    uint64_t known = count_get(&collector.known);
    /* Reasons and phases keep their names and numbers, which the runtime may have noted. */
    memset(&collector, 0, offsetof(struct collector, reasons));
    count_set(&collector.known, known & ~(uint64_t)KNOWS_LIVE);
    for (size_t i = 0; i < MAX_REASONS + MAX_PHASES; i++) {
        struct collector_row *row =
            i < MAX_REASONS ? &collector.reasons[i] : &collector.phases[i - MAX_REASONS];
        row->count = row->time_ns = row->max_ns = row->reclaimed_bytes = 0;
    }
    collector.last_seq = 0;
    heaps_clear();
    locks_clear();
    waiters_clear();
    agent.pid = 0;
    agent.started_ns = clock_now_ns();
}

static const char *keep(char copy[static MAX_TEXT_BYTES], const char *text)
{
    if (text && text != copy)
        snprintf(copy, MAX_TEXT_BYTES, "%s", text);
    return text ? copy : NULL;
}

/* Under `gctop run --agent native` that agent serves the process; otherwise it gives way. */
static bool is_served_natively(void)
{
    bool (*give_way)(void) =
        getenv("GCTOP_NATIVE") ? dlsym(RTLD_DEFAULT, "gctop_native_give_way") : NULL;
    return give_way && !give_way();
}

int gctop_serve(const char *runtime, const char *version, const char *name)
{
    static char copies[3][MAX_TEXT_BYTES];
    static bool stops_at_exit;
    int error = -EALREADY;
    probe_agent();
    if (is_served_natively())
        return 0;
    pthread_mutex_lock(&mutex);
    if (!serving) {
        if (inherited)
            count_from_now();
        inherited = false;
        agent.runtime = keep(copies[0], runtime);
        agent.version = keep(copies[1], version);
        agent.name = keep(copies[2], name);
        error = server_start(&server, &agent, server_options_from_environment());
        serving = server;
        stops_at_exit = stops_at_exit || atexit(gctop_stop) == 0;
    }
    pthread_mutex_unlock(&mutex);
    return error;
}

void gctop_stop(void)
{
    /* exit() from a signal handler may find the mutex held by the code that it interrupted. */
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (pthread_mutex_timedlock(&mutex, &deadline) != 0)
        return;
    /* A thread that outlives its deadline still has the agent, so no other may start. */
    if (server && server_finish(server))
        serving = false;
    server = NULL;
    pthread_mutex_unlock(&mutex);
}

static int define(struct definitions *definitions, const char *name, const char *text)
{
    pthread_mutex_lock(&mutex);
    int error = metadata_define(definitions, name, text);
    pthread_mutex_unlock(&mutex);
    return error;
}

int gctop_setting(const char *name, const char *value)
{
    return define(&probe_agent()->metadata.settings, name, value);
}

int gctop_explain(const char *reason, const char *meaning)
{
    return define(&probe_agent()->metadata.glossary, reason, meaning);
}

gctop_gauge *gctop_gauge_add(const struct gctop_field *field)
{
    struct metadata *metadata = &probe_agent()->metadata;
    pthread_mutex_lock(&mutex);
    gctop_gauge *gauge = metadata_add_gauge(metadata, field);
    pthread_mutex_unlock(&mutex);
    return gauge;
}

static int add_column(struct table *table, size_t most, const struct gctop_field *field)
{
    if (!field || !field->key)
        return -EINVAL;
    pthread_mutex_lock(&mutex);
    int column = serving                                ? -EBUSY
                 : table_column(table, field->key) >= 0 ? -EEXIST
                 : table->column_count == most          ? -ENOSPC
                                                        : (int)table->column_count++;
    if (column >= 0)
        ((struct column *)table->columns)[column] = metadata_column(field);
    pthread_mutex_unlock(&mutex);
    return column;
}

int gctop_heap_column(const struct gctop_field *field)
{
    int column = add_column(heaps_table(), HEAP_EXTRA + MAX_HEAP_EXTRAS, field);
    return column < 0 ? column : column - HEAP_BYTES;
}

int gctop_lock_column(const struct gctop_field *field)
{
    int column = add_column(locks_table(), LOCK_EXTRA + MAX_LOCK_EXTRAS, field);
    return column < 0 ? column : column - LOCK_EXTRA;
}

void gctop_offer_deep(const char *adds, const char *cost)
{
    static char copies[2][MAX_TEXT_BYTES];
    pthread_mutex_lock(&mutex);
    if (!serving) {
        agent.deep.adds = keep(copies[0], adds);
        agent.deep.cost = keep(copies[1], cost);
    }
    pthread_mutex_unlock(&mutex);
}

bool gctop_deep(void)
{
    return atomic_load_explicit(&deep, memory_order_relaxed);
}

void gctop_limit(size_t heaps, size_t locks)
{
    heaps_limit(heaps);
    locks_limit(locks);
}
