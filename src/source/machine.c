#include "src/source/machine.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/process.h"
#include "src/runtimes/runtimes.h"
#include "src/source/discovery.h"
#include "src/source/feeds.h"

/* A young process may yet load its runtime, so it is looked at again sooner. */
enum { LONGEST_TRUST_MS = 30000 };

static struct recognised recognise(pid_t pid, uint64_t now_ms)
{
    char name[MAX_NAME_BYTES];
    const struct runtime *runtime = runtimes_recognise(pid);
    bool named = runtime && runtime->identify && runtime->identify(pid, name);
    double trust_ms = fmin(fmax((double)process_age_ns(pid), 0) / 4e6, LONGEST_TRUST_MS);
    return (struct recognised){.pid = pid,
                               .stale_at_ms = now_ms + (uint64_t)trust_ms,
                               .runtime = runtime,
                               .name = named ? must(strdup(name)) : NULL};
}

static void forget(struct recognised *list)
{
    for (const struct recognised *entry = list; entry && entry->pid; entry++)
        free(entry->name);
    free(list);
}

const struct recognised *machine_recognise(const struct source *source)
{
    struct recognised **held = source->state, *old = *held;
    uint64_t now_ms = uv_now(source->loop);
    pid_t *pids = process_all();
    size_t count = 0;
    while (pids[count])
        count++;
    struct recognised *list = must(calloc(count + 1, sizeof *list));
    /* /proc lists them in rising order. */
    for (size_t i = 0; i < count; i++) {
        while (old && old->pid && old->pid < pids[i])
            old++;
        if (old && old->pid == pids[i] && now_ms < old->stale_at_ms) {
            list[i] = *old;
            old->name = NULL;
        } else {
            list[i] = recognise(pids[i], now_ms);
        }
    }
    free(pids);
    forget(*held);
    return *held = list;
}

static void tick(struct source *source)
{
    struct process process;
    for (struct feed *feed = source->feeds, *next; feed; feed = next) {
        next = feed->next;
        if (feed->state == FEED_ENDED &&
            !(*feed->problem.text && process_read(feed->pid, &process)))
            feeds_drop(feed);
    }
    discovery_connect(source, 0);
    /* A count that no agent is there to reach. */
    for (const struct feed *feed = source->feeds; feed; feed = feed->next)
        if (feed->state == FEED_CONNECTING || feed->state == FEED_LIVE)
            return;
    if (source->settings.count)
        feeds_finish(source, 0, NULL);
}

static bool start(struct source *source, struct problem *problem)
{
    (void)problem;
    source->state = must(calloc(1, sizeof(struct recognised *)));
    discovery_connect(source, 0);
    return true;
}

static void stop(struct source *source)
{
    forget(*(struct recognised **)source->state);
    free(source->state);
}

const struct source_kind machine_source = {.start = start, .tick = tick, .stop = stop};
