#include "runtime/jvm/attach/fallback.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/jvm/counters/spaces.h"
#include "runtime/probe/counters/tasks.h"
#include "runtime/probe/server/server.h"

enum { LOOK_EVERY_MS = 200 };

struct fallback {
    struct agent agent;
    struct collector collector;
    struct gc_totals totals;
    struct spaces spaces;
    struct tasks tasks;
    struct perfdata *perfdata;
    char lack[640], last_cause[768];
};

static void prepare(void *context, const struct request *request)
{
    (void)request;
    struct fallback *fallback = context;
    char text[CAUSE_BYTES];
    perfdata_refresh(fallback->perfdata);
    gc_totals_catch_up(&fallback->totals);
    gc_totals_show_pause(&fallback->totals);
    spaces_refresh(&fallback->spaces, NULL);
    fallback->agent.about[TABLE_GC].marked_ns = count_get(&fallback->totals.floor_marked_ns);
    const char *cause = counter_cause(fallback->totals.counters.last_cause, text);
    snprintf(fallback->last_cause, sizeof fallback->last_cause, "Last cause: %s. %s",
             cause ? cause : "none yet", fallback->lack);
}

static void describe(struct fallback *fallback, const char *obstacle)
{
    struct about *about = fallback->agent.about;
    char limit[24];
    about[TABLE_GC].needs_marking = true;
    snprintf(fallback->lack, sizeof fallback->lack, "Needs the agent: %s.", obstacle);
    about[TABLE_REASONS].note = fallback->last_cause;
    about[TABLE_HOLDERS].note = about[TABLE_ALLOCATIONS].note = fallback->lack;
    about[TABLE_PHASES].note = about[TABLE_LOCKS].note = about[TABLE_WAITS].note = fallback->lack;
    about[TABLE_GC].note = gc_totals_counts_collections(&fallback->totals) ? NULL : fallback->lack;
    about[TABLE_THREADS].note = "As the kernel sees them; Java's states and stacks need the agent.";
    snprintf(limit, sizeof limit, "%" PRIu64, fallback->spaces.heap_limit_bytes);
    if (fallback->spaces.heap_limit_bytes)
        metadata_define(&fallback->agent.metadata.settings, "MaxHeapSize", limit);
}

bool fallback_serve(struct process *process, struct perfdata *perfdata, int monitor,
                    const char *obstacle)
{
    static struct fallback fallback;
    static char version[64];
    const struct counters *counters = &perfdata->counters;
    fallback.perfdata = perfdata;
    fallback.agent =
        (struct agent){.runtime = "jvm",
                       .version = counter_text(counters->version, version, sizeof version),
                       .pid = process->pid,
                       .started_ns = counters_created_ns(counters),
                       .collector = &fallback.collector,
                       .context = &fallback,
                       .prepare = prepare};
    fallback.totals = (struct gc_totals){.agent = &fallback.agent,
                                         .collector = &fallback.collector,
                                         .counters = *counters,
                                         .family = counters_family(counters),
                                         .release = counters_release(counters)};
    gc_totals_init(&fallback.totals);
    spaces_init(&fallback.spaces, &fallback.totals, 0);
    fallback.tasks.pid = process->pid;
    tasks_init(&fallback.tasks);
    fallback.agent.tables[TABLE_THREADS] = &fallback.tasks.table;
    describe(&fallback, obstacle);

    struct server *server;
    struct pollfd hangup = {.fd = monitor, .events = POLLRDHUP};
    if (server_start(&server, &fallback.agent, (struct server_options){.only_fd = dup(monitor)}) !=
        0)
        return false;
    /* The open file outlives the JVM, so its last figures still make a final snapshot. */
    while (poll(&hangup, 1, LOOK_EVERY_MS) == 0 && process_is_alive(process)) {
    }
    server_finish(server);
    return true;
}
