#include "src/source/summing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/advice/members.h"
#include "src/analysis/tree.h"
#include "src/base/process.h"
#include "src/base/shared_memory.h"
#include "src/base/timestamp.h"
#include "src/model/decode.h"
#include "src/model/encode.h"
#include "src/source/feeds.h"
#include "src/source/host_row.h"

struct summing {
    struct tree *tree;
    struct shared_memory shared_memory;
    const struct schema *schema;
    char instance[48];
    bool round_is_open;
    uint64_t round_began_ms;
};

static bool is_member_feed(const struct feed *feed)
{
    return feed->pid && !feed->is_sum;
}

static bool has_reading(const struct member_reading *readings, size_t count, pid_t pid)
{
    for (size_t i = 0; i < count; i++)
        if (readings[i].pid == pid)
            return true;
    return false;
}

static const char *state_of(const struct source *source, pid_t pid)
{
    const struct feed *feed = feeds_find(source, pid);
    if (!feed || !feed->latest)
        return feed ? "connecting" : "no agent";
    return feed->state == FEED_STALLED                          ? "not answering"
           : strcmp(feed->latest->schema->view, "outside") == 0 ? "from outside"
                                                                : "live";
}

static bool read_member(struct source *source, pid_t pid, struct member_reading *reading)
{
    struct procfs_status status;
    struct procfs_stat stat;
    if (!procfs_status(pid, &status) || !procfs_stat(pid, pid, &stat))
        return false;
    const struct feed *feed = feeds_find(source, pid);
    *reading = (struct member_reading){.pid = pid,
                                       .parent = status.parent,
                                       .state = state_of(source, pid),
                                       .is_answering = feed && feed->state == FEED_LIVE,
                                       .age_ns = process_age_ns(pid),
                                       .cpu_ns = process_cpu_ns(pid),
                                       .reaped_cpu_ns = (int64_t)stat.reaped_cpu_ns,
                                       .rss_bytes = status.rss_bytes,
                                       .swap_bytes = status.swap_bytes,
                                       .anonymous_bytes = status.anonymous_bytes};
    reading->share_bytes = shared_memory_share(&source->summing->shared_memory, pid, &status);
    if (!procfs_title(pid, reading->title, sizeof reading->title))
        snprintf(reading->title, sizeof reading->title, "%s", stat.name);
    return true;
}

/* The descendants, and the members that have lost their parent. The caller frees them. */
static struct member_reading *read_members(struct source *source, size_t *count)
{
    pid_t *pids = process_tree(source->sum->pid);
    size_t room = 0;
    while (pids[room])
        room++;
    for (const struct feed *feed = source->feeds; feed; feed = feed->next)
        room++;
    struct member_reading *readings = must(calloc(room + 1, sizeof *readings));
    *count = 0;
    shared_memory_begin(&source->summing->shared_memory, pids);
    for (const pid_t *pid = pids; *pid; pid++)
        *count += read_member(source, *pid, &readings[*count]);
    for (const struct feed *feed = source->feeds; feed; feed = feed->next)
        if (is_member_feed(feed) && !has_reading(readings, *count, feed->pid))
            *count += read_member(source, feed->pid, &readings[*count]);
    free(pids);
    return readings;
}

/* The hello follows the root's pid and the members' runtime, and stays one run all the same. */
static void update_schema(struct source *source)
{
    struct summing *summing = source->summing;
    struct problem ignored;
    char *hello = encode_tree_hello(summing->tree->typical, source->service, source->sum->pid,
                                    summing->instance);
    if (!summing->schema || strcmp(hello, summing->schema->hello) != 0) {
        schema_release(summing->schema);
        summing->schema = must(decode_hello(hello, strlen(hello), &ignored));
    }
    free(hello);
}

static void deliver_sum(struct source *source, bool final)
{
    struct summing *summing = source->summing;
    struct feed *feed = source->sum;
    size_t count;
    summing->round_is_open = false;
    struct member_reading *readings = read_members(source, &count);
    /* While a service is down there is nothing to add up. */
    if (!count && !final) {
        free(readings);
        feed_set_state(feed, FEED_ENDED);
        return;
    }
    update_schema(source);
    struct sample *sum = sample_new(summing->schema, timestamp_now_ms());
    sum->final = final;
    host_open(&feed->host, feed->pid);
    struct row *root = host_row(&feed->host);
    tree_sum(summing->tree, readings, count, root, sum);
    row_release(root);
    struct sample *sample = tree_complete(sum, feed->latest);
    sample_release(sum);
    free(readings);
    if (!sample) {
        feeds_notice(source, "the sum has too many rows for one sample; give a lower --limit");
        return;
    }
    feed_deliver_with(feed, sample, members_advise(summing->tree, sample));
}

static bool is_awaited(const struct feed *feed, bool first_round)
{
    return is_member_feed(feed) && feed->state != FEED_ENDED && feed->state != FEED_STALLED &&
           (feed->asked || (first_round && !feed->latest));
}

static void on_member(struct feed *member, bool has_sample, const struct sample *previous)
{
    struct source *source = member->source;
    struct summing *summing = source->summing;
    if (has_sample && is_member_feed(member))
        tree_take(summing->tree, member->pid, previous, member->latest);
    for (const struct feed *feed = source->feeds; feed; feed = feed->next)
        if (is_awaited(feed, !source->sum->latest))
            return;
    if (summing->round_is_open && !source->finished)
        deliver_sum(source, false);
}

static bool has_finished(const struct source *source)
{
    return source->sum->latest && source->sum->latest->final;
}

void summing_start(struct source *source, pid_t root)
{
    struct summing *summing = source->summing = must(calloc(1, sizeof *summing));
    summing->tree = tree_new(source->settings.command != NULL);
    summing->round_is_open = true;
    summing->round_began_ms = uv_now(source->loop);
    snprintf(summing->instance, sizeof summing->instance, "tree-%d-%lld", root,
             (long long)timestamp_now_ms());
    source->sum = feeds_add(source, root);
    source->sum->is_sum = true;
    source->on_member = on_member;
}

void summing_begin_round(struct source *source)
{
    struct summing *summing = source->summing;
    uint64_t waited_ms = uv_now(source->loop) - summing->round_began_ms;
    /* The first sum waits for the members to connect; a later one for one interval at most. */
    if (!source->sum->latest && waited_ms < STALL_S * UINT64_C(1000))
        return;
    if (summing->round_is_open)
        deliver_sum(source, false);
    summing->round_is_open = !has_finished(source);
    summing->round_began_ms = uv_now(source->loop);
}

void summing_finish(struct source *source)
{
    if (!source->sum || source->finished || has_finished(source))
        return;
    deliver_sum(source, true);
    feed_set_state(source->sum, FEED_ENDED);
}

void summing_stop(struct source *source)
{
    struct summing *summing = source->summing;
    if (!summing)
        return;
    tree_free(summing->tree);
    shared_memory_clear(&summing->shared_memory);
    schema_release(summing->schema);
    free(summing);
}
