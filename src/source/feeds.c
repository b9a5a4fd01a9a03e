#include "src/source/feeds.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "src/advice/advisor.h"
#include "src/model/encode.h"
#include "src/runtimes/runtimes.h"
#include "src/source/evidence.h"
#include "src/source/link.h"
#include "src/source/memory_table.h"

/* For the streams and the loop, for reading /proc, and for starting a helper. */
enum { OWN_DESCRIPTORS = 24 };
enum { RESTART_SHOWN_MS = 10000 };

struct feed *feeds_add(struct source *source, pid_t pid)
{
    struct feed **end = &source->feeds;
    while (*end)
        end = &(*end)->next;
    *end = must(calloc(1, sizeof **end));
    (*end)->source = source;
    (*end)->pid = pid;
    (*end)->note = "";
    return *end;
}

void feeds_drop(struct feed *feed)
{
    struct source *source = feed->source;
    struct feed **link = &source->feeds;
    while (*link != feed)
        link = &(*link)->next;
    *link = feed->next;
    SOURCE_EMIT(source, dropped, feed);
    feed_disconnect(feed);
    sample_release(feed->latest);
    advisor_free(feed->advisor);
    host_close(&feed->host);
    memory_table_close(&feed->memory);
    free(feed);
}

struct feed *feeds_find(const struct source *source, pid_t pid)
{
    struct feed *feed = source->feeds;
    while (feed && (feed->pid != pid || feed->state == FEED_ENDED || feed->is_sum))
        feed = feed->next;
    return feed;
}

const char *feed_name(const struct feed *feed, char name[static 128])
{
    const char *target = feed->source->settings.target;
    if (feed->is_sum && *feed->source->service)
        snprintf(name, 128, "%s", feed->source->service);
    else if (feed->pid)
        snprintf(name, 128, "pid %d", feed->pid);
    else
        snprintf(name, 128, "%s", target ? target : "an agent");
    return name;
}

void feed_set_state(struct feed *feed, enum feed_state state)
{
    if (state == feed->state && state != FEED_STALLED)
        return;
    feed->state = state;
    if (!feed->source->finished)
        SOURCE_EMIT(feed->source, changed, feed);
    if (feed->source->on_member && !feed->is_sum && state != FEED_LIVE)
        feed->source->on_member(feed, false, NULL);
}

void feeds_check_count(struct source *source)
{
    bool reached = false;
    for (const struct feed *feed = source->feeds; feed; feed = feed->next) {
        if (source->sum && !feed->is_sum)
            continue;
        if (feed->asked && feed->state != FEED_STALLED && feed->samples < source->settings.count)
            return;
        /* A command that ends on its last counted sample still has a status to give. */
        reached |= source->settings.count && feed->samples >= source->settings.count &&
                   !(source->settings.command && feed->latest->final);
    }
    if (reached)
        feeds_finish(source, 0, NULL);
}

bool feeds_check_query(struct source *source, const struct schema *schema, bool one_of_many)
{
    const struct query *query = source->settings.query;
    struct problem problem;
    /* A tree may have several runtimes, and what is particular to one need not be in all. */
    if (query_check(query, schema, &problem) || (one_of_many && query_is_runtime_specific(query)))
        return true;
    feeds_finish(source, 2, problem.text);
    return false;
}

bool feeds_have_room(struct source *source)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t needed = OWN_DESCRIPTORS + source->settings.spare_descriptors;
    if (link_count() + needed < limit.rlim_cur)
        return true;
    if (!source->short_of_descriptors)
        feeds_notice(source,
                     "some processes are left out: gctop may open only %ju files, and each takes "
                     "one; raise `ulimit -n`",
                     (uintmax_t)limit.rlim_cur);
    source->short_of_descriptors = source->opened;
    return false;
}

void feeds_notice(struct source *source, const char *format, ...)
{
    struct problem notice;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice.text, sizeof notice.text, format, arguments);
    va_end(arguments);
    SOURCE_EMIT(source, notice, notice.text);
}

const struct query *feed_query(const struct feed *feed)
{
    return feed->query ? feed->query : feed->source->settings.query;
}

void feed_disconnect(struct feed *feed)
{
    link_close(feed->link);
    schema_release(feed->schema);
    feed->link = NULL;
    feed->schema = NULL;
    feed->asked = false;
}

/* As advice, a restart is marked in the history, in a recording and in its report. */
static void mark_restart(struct feed *feed, struct advice_list *advice)
{
    struct restart *restart = &feed->restart;
    const char *name = feed->source->service;
    uint64_t now_ms = uv_now(feed->source->loop);
    if (restart->to && !restart->shown_until_ms)
        restart->shown_until_ms = now_ms + RESTART_SHOWN_MS;
    if (now_ms >= restart->shown_until_ms)
        return;
    struct advice piece = {
        .rule = "restarted",
        .summary = must_format("%s has restarted, as pid %d", name, restart->to),
        .evidence = must_format("Pid %d ended, and pid %d now goes by the name %s.", restart->from,
                                restart->to, name),
        .meaning =
            "Its memory and its caches start afresh, so the figures before and after differ.",
        .remedy =
            "If nobody meant to restart it, see its log, and the kernel's for a lack of memory."};
    advice_append(advice, &piece);
    free(piece.summary);
    free(piece.evidence);
}

static struct advice_list review(struct feed *feed, const struct sample *sample)
{
    if (!sample_continues(feed->latest, sample) || !feed->advisor) {
        advisor_free(feed->advisor);
        feed->advisor = advisor_new(ADVICE_LATELY, runtimes_rules(sample->schema->runtime));
    }
    struct advice_list advice = advisor_review(feed->advisor, sample, feed->latest);
    evidence_attach(&advice, sample, feed->latest);
    return advice;
}

void feed_deliver_with(struct feed *feed, struct sample *sample, struct advice_list further)
{
    /* A recording has the advice that was given at the time, and a passive poll lacks the rows. */
    if (!sample->schema->recorded && !feed_query(feed)->passive) {
        struct advice_list advice = review(feed, sample);
        FOR_ADVICE (piece, &further)
            if (!advice_find(&advice, piece->rule))
                advice_append(&advice, piece);
        mark_restart(feed, &advice);
        encode_advice(sample, advice);
    }
    advice_clear(&further);
    feed_hand_on(feed, sample);
}

void feed_deliver(struct feed *feed, struct sample *sample)
{
    feed_deliver_with(feed, sample, (struct advice_list){0});
}

void feed_hand_on(struct feed *feed, const struct sample *sample)
{
    struct source *source = feed->source;
    const struct sample *previous = feed->latest;
    feed->latest = sample;
    feed->samples++;
    feed_set_state(feed, FEED_LIVE);
    /* A recording keeps the count for each of its targets by itself, and a tree counts its sums. */
    bool is_member = source->sum && !feed->is_sum;
    long count = feed->recorded || is_member ? 0 : source->settings.count;
    if (!source->finished && (!count || feed->samples <= count))
        SOURCE_EMIT(source, sample, feed);
    if (is_member)
        source->on_member(feed, true, previous);
    sample_release(previous);
    if (count)
        feeds_check_count(source);
}

void feeds_finish(struct source *source, int status, const char *problem)
{
    if (source->finished)
        return;
    source->finished = true;
    uv_timer_stop(&source->timer);
    for (struct feed *feed = source->feeds; feed; feed = feed->next)
        feed_disconnect(feed);
    SOURCE_EMIT(source, done, status, problem);
}
