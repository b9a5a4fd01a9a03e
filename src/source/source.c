#include "src/source/source_kind.h"

#include <stdlib.h>

#include "src/advice/advice.h"
#include "src/model/derive.h"
#include "src/recording/recording.h"

#define TELL(source, event, ...)                                                                   \
    do {                                                                                           \
        if ((source)->events && (source)->events->event)                                           \
            (source)->events->event((source)->context, __VA_ARGS__);                               \
    } while (0)

struct feed *source_add_feed(struct source *source, pid_t pid)
{
    struct feed **end = &source->feeds;
    while (*end)
        end = &(*end)->next;
    *end = must(calloc(1, sizeof **end));
    (*end)->source = source;
    (*end)->pid = pid;
    return *end;
}

void source_drop_feed(struct source *source, struct feed *feed)
{
    struct feed **link = &source->feeds;
    while (*link != feed)
        link = &(*link)->next;
    *link = feed->next;
    TELL(source, dropped, feed);
    feed_disconnect(feed);
    sample_release(feed->latest);
    advisor_free(feed->advisor);
    host_close(&feed->host);
    free(feed);
}

struct feed *source_find_feed(const struct source *source, pid_t pid)
{
    struct feed *feed = source->feeds;
    while (feed && (feed->pid != pid || feed->state == FEED_ENDED))
        feed = feed->next;
    return feed;
}

const char *source_feed_name(const struct feed *feed, char name[static 128])
{
    const char *target = feed->source->settings.target;
    if (feed->pid)
        snprintf(name, 128, "pid %d", feed->pid);
    else
        snprintf(name, 128, "%s", target ? target : "an agent");
    return name;
}

void source_set_state(struct feed *feed, enum feed_state state)
{
    if (state == feed->state && state != FEED_STALLED)
        return;
    feed->state = state;
    if (!feed->source->finished)
        TELL(feed->source, changed, feed);
}

void source_check_count(struct source *source)
{
    bool reached = false;
    for (const struct feed *feed = source->feeds; feed; feed = feed->next) {
        if (feed->asked && feed->state != FEED_STALLED && feed->samples < source->settings.count)
            return;
        /* A command that ends on its last counted sample still has a status to give. */
        reached |= source->settings.count && feed->samples >= source->settings.count &&
                   !(source->settings.command && sample_is_final(feed->latest));
    }
    if (reached)
        source_finish(source, 0, NULL);
}

bool source_check_sort(struct source *source, const struct schema *schema, bool one_of_many)
{
    const struct query *query = source->settings.query;
    struct problem problem;
    /* A tree may have several runtimes, and a field with a runtime's prefix need not be in all. */
    if (query_check_sort(query, schema, &problem) || (one_of_many && query_sorts_by_extra(query)))
        return true;
    source_finish(source, 2, problem.text);
    return false;
}

json_t *source_selections(const struct query *query, const struct schema *schema)
{
    /* Beside each table's default order. The last ones give way if a poll is full. */
    static const struct selection main_orders[] = {
        {TABLE_HEAPS, "heap_bytes"},
        {TABLE_LOCKS, "wait_ns_per_s"},
        {TABLE_THREADS, "cpu_ns_per_s"},
        {TABLE_HEAPS, "gc_count_per_s"},
        {TABLE_LOCKS, "wait_ns"},
        {TABLE_THREADS, "wait_ns_per_s"},
        {TABLE_HEAPS, "gc_time_ns_per_s"},
        {TABLE_HEAPS, "allocated_bytes_per_s"},
        {TABLE_LOCK_OWNERS, "wait_ns_per_s"},
        {TABLE_THREADS, "allocated_bytes_per_s"},
        {TABLE_LOCKS, "collisions"},
        {TABLE_HEAPS, "gc_count"},
    };
    json_t *selections = query_selections(query, schema);
    if (!query->passive)
        advice_select(selections, schema);
    for (size_t i = 0; query->every_order && i < LENGTH(main_orders); i++)
        query_select(selections, schema, main_orders[i],
                     query->limits[tables[main_orders[i].table].family]);
    return selections;
}

/* A recording has the advice that was given at the time, and a glance lacks the rows for any. */
static void advise(struct feed *feed, struct sample *sample)
{
    const struct query *query = feed->query ? feed->query : feed->source->settings.query;
    if (sample->schema->recorded || query->passive)
        return;
    if (!feed->advisor)
        feed->advisor = advisor_new(ADVICE_LATELY);
    sample_advise(sample, advisor_review(feed->advisor, sample, feed->latest));
}

void source_deliver(struct feed *feed, struct sample *sample)
{
    struct source *source = feed->source;
    derive_rates(sample, feed->latest);
    advise(feed, sample);
    sample_release(feed->latest);
    feed->latest = sample;
    feed->samples++;
    source_set_state(feed, FEED_LIVE);
    if (!source->finished && (!source->settings.count || feed->samples <= source->settings.count))
        TELL(source, sample, feed);
    source_check_count(source);
}

void source_finish(struct source *source, int status, const char *problem)
{
    if (source->finished)
        return;
    source->finished = true;
    uv_timer_stop(&source->timer);
    for (struct feed *feed = source->feeds; feed; feed = feed->next)
        feed_disconnect(feed);
    TELL(source, done, status, problem);
}

static void on_tick(uv_timer_t *timer)
{
    struct source *source = timer->data;
    if (source->kind->tick)
        source->kind->tick(source);
    for (struct feed *feed = source->feeds; feed && !source->finished; feed = feed->next)
        if (!feed->asked)
            feed_poll(feed);
}

void source_refresh(struct source *source)
{
    if (source->finished)
        return;
    for (struct feed *feed = source->feeds; feed; feed = feed->next)
        feed->ask_again = feed->asked;
    uv_timer_start(&source->timer, on_tick, 0, source->settings.interval_ms);
}

struct source *source_open(uv_loop_t *loop, const struct source_settings *settings,
                           const struct source_events *events, void *context,
                           struct problem *problem)
{
    struct source *source = must(malloc(sizeof *source));
    *source = (struct source){loop, *settings, .command_status = -1, .context = context};
    source->kind = settings->command                         ? &command_source
                   : recording_is_named_by(settings->target) ? &replay_source
                   : settings->target                        ? &single_source
                                                             : &machine_source;
    uv_timer_init(loop, &source->timer);
    source->timer.data = source;
    uv_update_time(loop);
    uv_timer_start(&source->timer, on_tick, settings->interval_ms, settings->interval_ms);
    if (!source->kind->start(source, problem)) {
        source_close(source);
        return NULL;
    }
    source->events = events;
    return source;
}

/* From the loop, so that an event that closes the source can still return through it. */
static void on_closed(uv_handle_t *timer)
{
    struct source *source = timer->data;
    while (source->feeds)
        source_drop_feed(source, source->feeds);
    if (source->kind->stop)
        source->kind->stop(source);
    free(source);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    for (struct feed *feed = source->feeds; feed; feed = feed->next)
        TELL(source, dropped, feed);
    source->events = NULL;
    source_finish(source, 0, NULL);
    uv_close((uv_handle_t *)&source->timer, on_closed);
}
