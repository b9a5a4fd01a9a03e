#include "src/advice/growth.h"

#include <string.h>

#include "src/advice/stacks.h"

enum { FOLLOWED_SITES = 24, LIVE_LEAST_S = 10, UNCONFIRMED_LEAST_S = 15, RSS_LEAST_S = 15 };

/* Growth that ends within this time was most likely a program warming up. */
enum { WARMING_UP_S = 120 };

struct leak_site rule_leak_site(struct rule_context *context, double bytes_per_s,
                                bool (*eligible)(const struct row *row))
{
    struct leak_site sites[FOLLOWED_SITES], best = {0};
    size_t count = 0;
    /* Sites too small to matter would crowd the others out. */
    double least = sample_sum(context->sample, TABLE_ALLOCATIONS, COL_LIVE_BYTES) / 100;
    FOR_ROWS (row, rule_rows(context, TABLE_ALLOCATIONS)) {
        if (count == FOLLOWED_SITES || !(row_number(row, COL_LIVE_BYTES) > fmax(least, 0)) ||
            !row_has(row, COL_SITE) || (eligible && !eligible(row)))
            continue;
        struct trend trend = rule_trend(context, row, COL_LIVE_BYTES, 3, MIB);
        sites[count++] = (struct leak_site){.row = row, .bytes_per_s = trend_rate(trend)};
        if (trend_rate(trend) > best.bytes_per_s)
            best = sites[count - 1];
    }
    for (size_t i = 0; best.row && i < count; i++)
        if (sites[i].row != best.row &&
            row_text_is(sites[i].row, COL_SITE, row_text(best.row, COL_SITE)))
            best.bytes_per_s += sites[i].bytes_per_s;
    return best.bytes_per_s >= bytes_per_s / 5 ? best : (struct leak_site){0};
}

void say_leak_site(struct rule_context *context, struct leak_site site)
{
    const char *type = row_text(site.row, COL_TYPE);
    if (!site.row)
        return;
    blame(context, site.row);
    say(context, EVIDENCE, " About %s a minute of it%s%s%s is allocated in ",
        BYTES(60 * site.bytes_per_s), type ? " (" : "", type ? NAME(type, 60) : "",
        type ? ")" : "");
    say_stack(context, EVIDENCE, site.row);
    say(context, EVIDENCE, ".");
}

void say_leak_remedy(struct rule_context *context, struct leak_site site)
{
    const struct row *heap = context->piece.culprit;
    if (site.row)
        say(context, REMEDY,
            "Find what keeps the memory that %s allocates: free it on every path, or give that "
            "cache, list or queue a bound.",
            NAME(rule_culprit_frame(context, site.row, COL_LIVE_BYTES), 100));
    else if (sample_lacks_deep(context->sample, TABLE_ALLOCATIONS))
        say(context, REMEDY,
            "Press D, or add --deep: gctop then samples allocations, and names the code that "
            "keeps the memory.");
    else if (context->runtime->say_how_to_find_leak)
        context->runtime->say_how_to_find_leak(context);
    else
        say(context, REMEDY,
            "Look in %s for a cache, list or queue that is never trimmed, and give it a bound.",
            heap ? rule_row_name(heap).text : "the program");
}

void say_time_left(struct rule_context *context, struct trend trend, double limit,
                   const char *limit_name)
{
    const struct row *host = sample_row(context->sample, TABLE_HOST);
    double cgroup = row_number(host, COL_MEMORY_LIMIT_BYTES);
    double own_room = limit - trend.to, cgroup_room = cgroup - row_number(host, COL_MEMORY_BYTES);
    double room = fmin(fmin(own_room, cgroup_room), row_number(host, COL_AVAILABLE_BYTES));
    if (isnan(room))
        return;
    if (room == own_room || room == cgroup_room)
        say(context, EVIDENCE, " At this rate it reaches %s of %s",
            room == own_room ? limit_name : "its cgroup's limit",
            BYTES(room == own_room ? limit : cgroup));
    else
        say(context, EVIDENCE, " At this rate the machine runs out of memory");
    say(context, EVIDENCE, " in about %s.", SECONDS(fmax(round(room / trend_rate(trend)), 1)));
}

static void say_growth_summary(struct rule_context *context, const char *what, struct trend trend,
                               struct leak_site site)
{
    if (site.row)
        say(context, SUMMARY, "%s keeps memory: %s grows %s a minute",
            NAME(rule_culprit_frame(context, site.row, COL_LIVE_BYTES), 36), what,
            BYTES(60 * trend_rate(trend)));
    else
        say(context, SUMMARY, "%s keeps growing: %s a minute", what, BYTES(60 * trend_rate(trend)));
    context->piece.provisional |= trend.seconds < WARMING_UP_S;
}

struct live_trend {
    struct trend trend;
    const struct row *heap; /* NULL for the whole of the heap */
    bool unconfirmed;
};

static struct trend live_trend_of(struct rule_context *context, const struct row *row,
                                  enum column_id column)
{
    return rule_trend(context, row, column, LIVE_LEAST_S, 8 * MIB);
}

/* Old garbage passes for live data until a marking of the whole heap has gone over it. */
static struct live_trend floor_trend(struct rule_context *context, const struct row *gc)
{
    const struct sample *sample = context->sample;
    struct live_trend floor = {.trend = live_trend_of(context, gc, COL_FLOOR_BYTES)};
    double marked_ago_s = (sample->uptime_ns - sample_about(sample, TABLE_GC)->confirmed_ns) / 1e9;
    floor.unconfirmed = marked_ago_s > floor.trend.seconds / 2;
    if (floor.unconfirmed && floor.trend.seconds < UNCONFIRMED_LEAST_S)
        floor.trend = (struct trend){0};
    return floor;
}

static struct live_trend find_live_growth(struct rule_context *context)
{
    const struct row *gc = sample_row(context->sample, TABLE_GC);
    struct live_trend worst = {.trend = live_trend_of(context, gc, COL_LIVE_BYTES)};
    struct live_trend floor = floor_trend(context, gc);
    size_t followed = 0;
    /* Where the whole heap is measured, a space of it may fill with what is only not yet swept. */
    if (row_has(gc, COL_LIVE_BYTES) || row_has(gc, COL_FLOOR_BYTES))
        return worst.trend.steady ? worst : floor;
    FOR_ROWS (heap, rule_rows(context, TABLE_HEAPS)) {
        if (!(row_number(heap, COL_LIVE_BYTES) >= MIB) || followed++ >= MAX_SERIES / 8)
            continue;
        struct trend trend = live_trend_of(context, heap, COL_LIVE_BYTES);
        if (trend.to - trend.from > worst.trend.to - worst.trend.from)
            worst = (struct live_trend){.trend = trend, .heap = heap};
    }
    return worst;
}

/*
 * Some collectors tell what is live only at a rare marking, so a site has too few steps for a
 * trend. All its live bytes were allocated under deep probes; a site that has nearly all of them
 * stands out.
 */
static struct leak_site site_by_marking(const struct rule_context *context, double bytes_per_s)
{
    const struct sample *sample = context->sample;
    double least = 0.75 * sample_sum(sample, TABLE_ALLOCATIONS, COL_LIVE_BYTES);
    double seconds = sample_counted_ns(sample, TABLE_ALLOCATIONS, COL_NONE) / 1e9;
    FOR_ROWS (row, rule_rows(context, TABLE_ALLOCATIONS)) {
        double bytes = row_number(row, COL_LIVE_BYTES);
        if (sample_about(sample, TABLE_ALLOCATIONS)->confirmed_ns > 0 && row_has(row, COL_SITE) &&
            bytes >= least && bytes / seconds >= bytes_per_s / 10)
            return (struct leak_site){.row = row,
                                      .bytes_per_s = fmin(bytes / seconds, bytes_per_s)};
    }
    return (struct leak_site){0};
}

void check_live_growth(struct rule_context *context)
{
    struct live_trend live = find_live_growth(context);
    struct trend trend = live.trend;
    struct leak_site site = rule_leak_site(context, trend_rate(trend), NULL);
    struct words what = {.text = "the heap"};
    if (!trend.steady)
        return;
    if (!site.row)
        site = site_by_marking(context, trend_rate(trend));
    if (!site.row)
        what = words_format("live data of %s",
                            live.heap ? rule_short_name(live.heap).text : "the heap");
    blame(context, live.heap);
    say_growth_summary(context, what.text, trend, site);
    say(context, EVIDENCE, "What survives collection in %s rose steadily from %s to %s in %s.",
        live.heap ? rule_row_name(live.heap).text : "the heap", BYTES(trend.from), BYTES(trend.to),
        SECONDS(trend.seconds));
    say_leak_site(context, site);
    say_time_left(
        context, trend,
        row_number(live.heap ? live.heap : sample_row(context->sample, TABLE_GC), COL_LIMIT_BYTES),
        "the heap's limit");
    say(context, MEANING,
        "Unless the program is still warming up, it holds on to more and more data. No setting of "
        "the collector frees what is still referred to.");
    if (live.unconfirmed) {
        context->piece.provisional = true;
        say(context, SUMMARY, " (unconfirmed)");
        say(context, MEANING,
            " This is unconfirmed: until the collector has marked the whole heap, old garbage "
            "looks the same. The advice goes if a marking clears it.");
    }
    say_leak_remedy(context, site);
}

static bool is_runtime_s_part(const struct sample *sample, const struct row *part)
{
    for (size_t i = 0; i < sample->memory_range_count; i++)
        if (row_text_is(part, COL_NAME, sample->memory_ranges[i].name))
            return true;
    return false;
}

/*
 * The process's private memory, without what grows for no fault of the program: files and shared
 * memory as they are read, a bounded heap as it is first used, and garbage not yet collected.
 */
static double unmanaged_bytes(const struct rule_context *context)
{
    const struct sample *sample = context->sample;
    double bytes = row_number(sample_row(sample, TABLE_HOST), COL_PRIVATE_BYTES), managed = NAN;
    FOR_ROWS (part, rule_rows(context, TABLE_MEMORY))
        if (is_runtime_s_part(sample, part))
            managed = fmax(managed, 0) + row_number(part, COL_RESIDENT_BYTES);
    if (sample->memory_range_count || row_has(sample_row(sample, TABLE_GC), COL_LIMIT_BYTES) ||
        context->runtime->reserves_heap)
        bytes -= managed;
    if (context->runtime->uncollected_bytes)
        bytes -= fmax(context->runtime->uncollected_bytes(context), 0);
    return bytes;
}

/* The part of the `memory` table that has grown the most. */
static const struct row *growing_part(struct rule_context *context)
{
    const struct row *worst = NULL;
    double most = 0;
    FOR_ROWS (part, rule_rows(context, TABLE_MEMORY)) {
        double rate = trend_rate(rule_trend(context, part, COL_RESIDENT_BYTES, 3, 8 * MIB));
        if (rate > most && !is_runtime_s_part(context->sample, part)) {
            most = rate;
            worst = part;
        }
    }
    return worst;
}

void check_rss_growth(struct rule_context *context)
{
    const struct row *host = sample_row(context->sample, TABLE_HOST);
    struct trend trend =
        rule_trend_of(context, "unmanaged memory", unmanaged_bytes(context), RSS_LEAST_S, 32 * MIB);
    const struct row *part = growing_part(context);
    if (!trend.steady || rule_memory_rises(context))
        return;
    struct leak_site site = rule_leak_site(context, trend_rate(trend), NULL);
    say_growth_summary(context, "RSS", trend, site);
    say(context, EVIDENCE, "Resident memory rose steadily by %s in %s, to %s",
        BYTES(trend.to - trend.from), SECONDS(trend.seconds),
        BYTES(row_number(host, COL_RSS_BYTES)));
    say(context, EVIDENCE, part ? ", mostly in %s." : ".", NAME(row_text(part, COL_NAME), 40));
    say_leak_site(context, site);
    say_time_left(context, trend, NAN, "");
    say(context, MEANING,
        "Unless the program is still warming up or filling a cache, it keeps memory that it no "
        "longer needs, and will be killed when there is none left.");
    say_leak_remedy(context, site);
}

static void say_near_limit(struct rule_context *context, const char *what, double used,
                           const char *limit_name, double limit)
{
    say(context, SUMMARY, "%s is at %s of %s", what, PERCENT(used / limit), limit_name);
    say(context, EVIDENCE, "%s of %s is in use.", BYTES(used), BYTES(limit));
}

void check_near_limit(struct rule_context *context)
{
    const struct row *gc = sample_row(context->sample, TABLE_GC);
    const struct row *host = sample_row(context->sample, TABLE_HOST);
    double live = row_number(gc, COL_LIVE_BYTES), heap_limit = row_number(gc, COL_LIMIT_BYTES);
    double used = row_number(host, COL_MEMORY_BYTES),
           limit = row_number(host, COL_MEMORY_LIMIT_BYTES);
    if (live >= 0.9 * heap_limit && !(row_number(gc, COL_FLOOR_BYTES) < 0.9 * heap_limit)) {
        say_near_limit(context, "live data", live, "the heap's limit", heap_limit);
        say(context, MEANING, "The collector runs more and more often, and then allocation fails.");
    } else if (used >= 0.9 * limit && row_number(host, COL_PRIVATE_BYTES) >= used / 2) {
        /* A cgroup that is full of file cache, or of other processes, is not this one's trouble. */
        say_near_limit(context, "memory", used, "its cgroup's limit", limit);
        say(context, MEANING, "At the limit, the kernel kills a process of the cgroup.");
    } else {
        return;
    }
    context->piece.offers_memory = true;
    say(context, REMEDY,
        "Raise that limit, or keep less: the Memory pane (8) shows where the memory is.");
}
