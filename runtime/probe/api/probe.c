/* Serving: puts the library's tables together, and starts and stops its server. */
#include "runtime/probe/api/probe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/probe/api/allocations.h"
#include "runtime/probe/api/holds.h"
#include "runtime/probe/api/library.h"
#include "runtime/probe/api/other_locks.h"
#include "runtime/probe/api/rows.h"
#include "runtime/probe/api/waiters.h"

/* In assembly, as a sanitizer would pad a variable. The numbers are two sizes and the type. */
__asm__(".pushsection .note.gctop, \"a\", %note; .balign 4; .long 6, 4, 1;"
        ".asciz \"" PROBE_NOTE_OWNER "\"; .balign 4; .long 1; .popsection");

static void (*on_poll)(void *context);
static void *on_poll_context;

static void follow_demand(void *context, struct demand demand)
{
    (void)context;
    allocations_run(demand.deep);
    library.deep = library.agent.deep.on = demand.deep;
}

static void prepare(void *context, const struct request *request)
{
    (void)context;
    if (!request->passive)
        other_locks_fetch();
    if (on_poll)
        on_poll(on_poll_context);
    const char *partial = library.has_untimed_collections ? "timed collections only" : NULL;
    figures_cover(&library.agent.figures, TABLE_GC, "time_ns", partial);
    figures_cover(&library.agent.figures, TABLE_GC, "pause_ns", partial);
    if (library.agent.tables[TABLE_HOLDERS] == &holds_table()->table)
        waiters_charge_holders();
}

static void set_up(void)
{
    struct agent *agent = &library.agent;
    library_start();
    agent->tables[TABLE_HEAPS] = rows_served(rows_table(TABLE_HEAPS));
    agent->tables[TABLE_LOCKS] = locks_table();
    agent->tables[TABLE_THREADS] = waiters_table();
    agent->collector = &library.collector;
    agent->demand = follow_demand;
    agent->prepare = prepare;
}

struct agent *probe_agent(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return &library.agent;
}

struct collector *probe_collector(void)
{
    return &library.collector;
}

static void count_from_now(void)
{
    collector_clear(&library.collector);
    rows_clear_counters();
    other_locks_clear();
    locks_clear();
    waiters_clear();
    holder_table_clear(holds_table());
    allocations_clear();
    library.agent.pid = 0;
    library.agent.started_ns = clock_now_ns();
}

/* An agent built on the library has callbacks of its own, and may fill the locks by other means. */
static bool has_own_locks(const struct agent *agent)
{
    return agent->prepare == prepare && agent->tables[TABLE_LOCKS] == locks_table();
}

static void serve_own_locks(struct agent *agent)
{
    if (!has_own_locks(agent))
        return;
    locks_table()->take_changes = locks_take_changes;
    agent->tables[TABLE_HOLDERS] = &holds_table()->table;
}

int gctop_serve(const char *runtime, const char *version, const char *name)
{
    static char copies[3][MAX_TEXT_BYTES];
    static bool stops_at_exit;
    struct agent *agent = probe_agent();
    if (!other_locks_take_over(has_own_locks(agent)))
        return 0;
    if (!library_lock_to_declare())
        return -EALREADY;
    if (library.inherited)
        count_from_now();
    library.inherited = false;
    agent->runtime = library_copy_text(copies[0], runtime);
    agent->version = library_copy_text(copies[1], version);
    agent->name = library_copy_text(copies[2], name);
    serve_own_locks(agent);
    int error = server_start(&library.server, agent, server_options_from_environment());
    library.serving = library.server;
    stops_at_exit = stops_at_exit || atexit(gctop_stop) == 0;
    pthread_mutex_unlock(&library.mutex);
    return error;
}

void gctop_stop(void)
{
    /* exit() from a signal handler may find the mutex held by the code that it interrupted. */
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (pthread_mutex_timedlock(&library.mutex, &deadline) != 0)
        return;
    /* A thread that outlives its deadline still has the agent, so no other may start. */
    if (library.server && server_finish(library.server))
        library.serving = false;
    library.server = NULL;
    pthread_mutex_unlock(&library.mutex);
}

int gctop_on_poll(void (*callback)(void *context), void *context)
{
    if (!library_lock_to_declare())
        return -EBUSY;
    on_poll = callback;
    on_poll_context = context;
    pthread_mutex_unlock(&library.mutex);
    return 0;
}

bool gctop_deep(void)
{
    return atomic_load_explicit(&library.deep, memory_order_relaxed);
}

void gctop_limit(size_t heaps, size_t locks)
{
    rows_limit(rows_table(TABLE_HEAPS), heaps);
    locks_limit(locks);
}
