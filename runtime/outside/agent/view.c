#include "runtime/outside/agent/view.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/outside/readers.h"
#include "runtime/outside/waits/sampled_deadlocks.h"

/* For how long after its start a process may still be setting its runtime up. */
#define STARTING_NS (2 * NS_PER_S)
enum { RETRY_US = 20000 };

static void demand(void *context, struct demand demand)
{
    struct outside_view *view = context;
    view->is_watched = demand.watched;
    if (!demand.watched)
        wait_sampler_rest(&view->sampler);
}

static int sample(void *context)
{
    struct outside_view *view = context;
    bool reads = view->reader && view->reader->sample;
    if (!view->is_watched || view->ended || !(view->samples || reads))
        return -1;
    if (!view->samples)
        return view->reader->sample(view->reader_state);
    /* The reader goes with the sampler's rounds, which saves its wake-ups. */
    int next_ms = wait_sampler_sample(&view->sampler);
    uint64_t now_ns = clock_now_ns();
    if (reads && now_ns >= view->next_read_ns)
        view->next_read_ns = now_ns + view->reader->sample(view->reader_state) * NS_PER_MS;
    return next_ms;
}

static bool shows_sampler(const struct outside_view *view)
{
    const struct table *const *tables = view->agent.tables;
    return tables[TABLE_LOCKS] == &view->sampler.locks.table ||
           tables[TABLE_THREADS] == &view->sampler.threads.table ||
           tables[TABLE_WAITS] == &view->sampler.waits.table ||
           tables[TABLE_HOLDERS] == &view->sampler.holders.table;
}

static void prepare(void *context, const struct request *request)
{
    struct outside_view *view = context;
    char title[MAX_TEXT_BYTES];
    bool ended = view->ended;
    /* A program can retitle itself, and has no title from the moment that it begins to exit. */
    if (!ended && procfs_title(view->agent.pid, title, sizeof title))
        memcpy(view->title, title, sizeof title);
    if (shows_sampler(view))
        wait_sampler_prepare(&view->sampler, &view->agent);
    if (view->reader && view->reader->prepare)
        view->reader->prepare(view->reader_state, request);
    if (ended) {
        view->agent.tables[TABLE_THREADS] = NULL;
        view->agent.about[TABLE_THREADS].note = "the program has ended";
    }
}

static void extend(void *context, struct json_writer *out)
{
    struct outside_view *view = context;
    json_write_text(out, "name", view->title);
    if (view->agent.tables[TABLE_LOCKS] == &view->sampler.locks.table && !view->ended)
        sampled_deadlocks_write(&view->sampler.threads, out);
    if (view->reader && view->reader->extend)
        view->reader->extend(view->reader_state, out);
}

static bool is_starting(const struct remote *remote)
{
    struct procfs_stat stat;
    return procfs_stat(remote->pid, remote->pid, &stat) && !remote_is_gone(remote) &&
           clock_read_ns(CLOCK_BOOTTIME) - stat.started_ns < STARTING_NS;
}

/* Leaves `why` empty unless there is a reader that cannot read this build. */
static void open_reader(struct outside_view *view, char why[static READER_REASON_BYTES])
{
    const struct runtime_reader *reader = readers_recognise(view->host.space);
    if (!reader)
        return;
    while (!(view->reader_state = reader->open(&view->host, why)) && is_starting(view->host.remote))
        usleep(RETRY_US);
    if (!view->reader_state)
        return;
    *why = '\0';
    view->reader = reader;
    view->agent.runtime = reader->name;
    view->agent.collector = &view->collector;
    view->sampler.hooks = (struct wait_hooks){.context = view->reader_state,
                                              .explain_wait = reader->explain_wait,
                                              .find_owner = reader->find_owner,
                                              .running_stack = reader->running_stack};
}

static void show_threads_alone(struct outside_view *view, const char *refusal)
{
    snprintf(view->note, sizeof view->note, "No locks or stacks, because %s.", refusal);
    view->agent.view_note = view->note;
    view->agent.tables[TABLE_THREADS] = &view->sampler.threads.table;
    view->agent.about[TABLE_LOCKS].note = view->agent.about[TABLE_WAITS].note = view->note;
    view->agent.about[TABLE_GC].note = view->note;
}

void outside_view_open(struct outside_view *view, struct address_space *space, const char *better,
                       const char *refusal)
{
    struct agent *agent = &view->agent;
    agent->runtime = "native";
    agent->name = view->title;
    agent->pid = space->remote->pid;
    agent->view = "outside";
    agent->context = view;
    agent->demand = demand;
    agent->sample = sample;
    agent->prepare = prepare;
    agent->extend = extend;
    procfs_title(agent->pid, view->title, sizeof view->title);
    wait_sampler_init(&view->sampler, space, &view->stacks);
    if (refusal) {
        show_threads_alone(view, refusal);
        return;
    }

    char why[READER_REASON_BYTES] = "";
    view->host = (struct reader_host){.remote = space->remote,
                                      .space = space,
                                      .stacks = &view->stacks,
                                      .agent = agent,
                                      .collector = &view->collector,
                                      .sampler = &view->sampler};
    agent->view_note = "`gctop run` would add exact counts and times of locks, their holders and "
                       "allocation sites";
    wait_sampler_install(&view->sampler, agent);
    open_reader(view, why);
    view->samples = shows_sampler(view);
    /* A reader clears the note where no way in would add anything. */
    if (*why || (better && agent->view_note)) {
        snprintf(view->note, sizeof view->note, "%s", *why ? why : better);
        agent->view_note = view->note;
    }
    if (!view->reader)
        agent->about[TABLE_GC].note = agent->about[TABLE_HEAPS].note =
            *why ? view->note : "no garbage collector is known in this process, seen from outside";
}

void outside_view_close(struct outside_view *view)
{
    if (view->reader)
        view->reader->close(view->reader_state);
    wait_sampler_free(&view->sampler);
    stack_store_free(&view->stacks);
    metadata_free(&view->agent.metadata);
}
