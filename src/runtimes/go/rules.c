#include "src/runtimes/go/rules.h"

#include "src/advice/collector.h"
#include "src/advice/stacks.h"

enum { GOROUTINES, HEAP_GOAL, GOGC, MAPPED, STACKS, GC_CPU };

static const struct rule_key keys[] = {
    [GOROUTINES] = {.table = TABLE_GAUGES, .key = "go.goroutines"},
    [HEAP_GOAL] = {.table = TABLE_GAUGES, .key = "go.heap_goal_bytes", .optional = true},
    [GOGC] = {.table = TABLE_GAUGES, .key = "go.gc_percent", .optional = true},
    [MAPPED] = {.table = TABLE_GAUGES, .key = "go.mapped_bytes"},
    [STACKS] = {.table = TABLE_GAUGES, .key = "go.stack_bytes"},
    [GC_CPU] = {.table = TABLE_GAUGES, .key = "go.gc_cpu_ns"},
};

enum { LEAK_LEAST_S = 10, LEAK_LEAST_GOROUTINES = 100, FOLLOWED_PLACES = 16, RAMP_UP_S = 120 };
enum { GOGC_FACTOR = 4 };

static double gauge(const struct rule_context *context, int key)
{
    return row_number(rule_gauge(context, key), COL_VALUE);
}

/* A queue for a lock or a pool grows too, but has a rule of its own. */
static const struct row *fastest_filling_place(struct rule_context *context, struct trend *fastest)
{
    const struct row *found = NULL;
    size_t followed = 0;
    *fastest = (struct trend){0};
    FOR_ROWS (row, rule_rows(context, TABLE_WAITS)) {
        if (!(row_number(row, COL_THREADS) >= LEAK_LEAST_GOROUTINES / 4.0) ||
            !row_has(row, COL_SITE) || row_text_is(row, COL_KIND, "lock") ||
            row_text_is(row, COL_KIND, "pool") || followed++ >= FOLLOWED_PLACES)
            continue;
        struct trend trend =
            rule_trend(context, row, COL_THREADS, LEAK_LEAST_S, LEAK_LEAST_GOROUTINES);
        if (trend_rate(trend) > trend_rate(*fastest)) {
            *fastest = trend;
            found = row;
        }
    }
    return found;
}

static void check_goroutine_leak(struct rule_context *context)
{
    struct trend its, all = rule_trend(context, rule_gauge(context, GOROUTINES), COL_VALUE,
                                       LEAK_LEAST_S, LEAK_LEAST_GOROUTINES);
    const struct row *place = fastest_filling_place(context, &its);
    /* Otherwise goroutines only move from one place to another. */
    if (!place || !all.steady)
        return;
    const char *frame = rule_culprit_frame(context, place, COL_THREADS);
    blame(context, place);
    context->piece.provisional = its.seconds < RAMP_UP_S;
    say(context, SUMMARY, "goroutines pile up in %s: %s more a minute", NAME(frame, 40),
        COUNT(round(60 * trend_rate(its))));
    say(context, EVIDENCE, "Those that wait for \"%s\" in ",
        NAME(row_text(place, COL_WAITING_ON), 40));
    say_stack(context, EVIDENCE, place);
    say(context, EVIDENCE,
        " rose steadily from %s to %s in %s. The program has %s, with %s of stacks.",
        COUNT(its.from), COUNT(its.to), SECONDS(its.seconds), COUNT(gauge(context, GOROUTINES)),
        BYTES(gauge(context, STACKS)));
    say(context, MEANING,
        "Unless the load is rising, nothing will ever wake them. The collector frees neither a "
        "goroutine nor anything that it refers to.");
    say(context, REMEDY,
        "Give %s a way to end: select on a context or a timeout too, close the channel or the "
        "connection, or buffer a channel whose reader may have left.",
        NAME(frame, 100));
}

/* In cores. The runtime adds to its total as each collection ends. */
static double collector_cores(struct rule_context *context)
{
    struct growth cpu = rule_gauge_growth(context, GC_CPU);
    return cpu.amount / 1e9 / cpu.seconds;
}

static void say_collections(struct rule_context *context, struct collections collections,
                            const char *cause, double cores)
{
    say(context, EVIDENCE, "%s collections in %s were for %s. The collector used %s of a core.",
        COUNT(collections.count), SECONDS(collections.seconds), cause, PERCENT(cores));
}

static void check_memory_limit(struct rule_context *context)
{
    struct collections limited = rule_collections(context, context->lately, NULL, "memory limit");
    const struct row *gc = sample_row(context->sample, TABLE_GC);
    double live = row_number(gc, COL_LIVE_BYTES), limit = row_number(gc, COL_LIMIT_BYTES);
    double cores = collector_cores(context), goal = gauge(context, HEAP_GOAL);
    /* With room to spare, running at the limit is just what GOMEMLIMIT is for. */
    if (!(limited.count >= 10 && cores >= 0.05 && goal < 1.5 * live && limit > 0))
        return;
    double wanted = fmax(limit, gauge(context, MAPPED)) + fmax(2 * live - goal, 0) + 8 * MIB;
    say(context, SUMMARY, "the collector thrashes at GOMEMLIMIT: %s collections a second",
        COUNT(limited.count / limited.seconds));
    say_collections(context, limited, "the memory limit", cores);
    say(context, EVIDENCE, " %s is live, and the limit of %s leaves %s to allocate in between.",
        BYTES(live), BYTES(limit), BYTES(fmax(goal - live, 0)));
    say(context, MEANING,
        "Each collection marks all that is live and frees little. The program must keep less, or "
        "be allowed more.");
    say_if_too_large(context, wanted - limit);
    say(context, REMEDY, "GOMEMLIMIT=%.0fMiB", ceil(wanted / MIB));
}

static void check_gogc(struct rule_context *context)
{
    struct collections grown = rule_collections(context, context->lately, NULL, "heap growth");
    const struct row *gc = sample_row(context->sample, TABLE_GC);
    double cores = collector_cores(context), percent = gauge(context, GOGC);
    double live = row_number(gc, COL_LIVE_BYTES), goal = gauge(context, HEAP_GOAL);
    double all_cores = row_number(sample_row(context->sample, TABLE_HOST), COL_CPU_NS_PER_S) / 1e9;
    double more = (GOGC_FACTOR - 1) * (goal - live);
    struct allocator allocator = rule_top_allocator(context);
    if (!(grown.count >= 10 && grown.count >= grown.seconds && cores >= 0.05 && percent > 0) ||
        cores < all_cores / 10 || goal + more > row_number(gc, COL_LIMIT_BYTES))
        return;
    say(context, SUMMARY, "%s collections a second take %s of a core, at GOGC=%.0f",
        COUNT(grown.count / grown.seconds), PERCENT(cores), percent);
    say_collections(context, grown, "heap growth", cores);
    say(context, EVIDENCE, " %s is live, and the heap is collected at %s.", BYTES(live),
        BYTES(goal));
    say_allocator(context, allocator);
    say(context, MEANING,
        "The collector's work follows how often it runs. This setting makes that %d times rarer, "
        "for about %s more memory.",
        GOGC_FACTOR, BYTES(more));
    say_if_too_large(context, more);
    say(context, REMEDY, "GOGC=%.0f", GOGC_FACTOR * percent);
}

static void say_how_to_find_leak(struct rule_context *context)
{
    say(context, REMEDY,
        "Look for a map, slice or cache that is never trimmed. If the program imports "
        "runtime/pprof, the Memory pane (8) names the code that allocated what it keeps.");
}

static const struct rule rules[] = {
    {.name = "go_goroutine_leak",
     .check = check_goroutine_leak,
     .rank = RANK_FAULT,
     .finds_growth = true,
     .reads = {{.table = TABLE_WAITS, .column = COL_THREADS, .rows = 8}}},
    {.name = "go_memory_limit",
     .check = check_memory_limit,
     .rank = RANK_STALL,
     .finds_gc_cause = true},
    {.name = "go_gogc", .check = check_gogc, .rank = RANK_SETTING, .finds_gc_cause = true},
};

static const struct explicit_gc explicit_gc = {
    .reason = "forced",
    .enough = 5,
    .call = "runtime.GC",
    .note = "",
    .remedy = "Remove the calls. To find them: grep -rnE 'runtime\\.GC\\(|FreeOSMemory' .",
};

const struct rule_set go_rules = {
    .rules = rules,
    .rule_count = LENGTH(rules),
    .keys = keys,
    .key_count = LENGTH(keys),
    .explicit_gc = &explicit_gc,
    .say_how_to_find_leak = say_how_to_find_leak,
};
