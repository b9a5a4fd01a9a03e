#include "src/runtimes/python/rules.h"

#include <math.h>

#include "src/advice/hot_lock.h"
#include "src/advice/stacks.h"

enum { THRESHOLD, GC_ENABLED };

static const struct rule_key keys[] = {
    [THRESHOLD] = {.table = TABLE_HEAPS, .key = "python.threshold"},
    [GC_ENABLED] = {.table = TABLE_GAUGES, .key = "python.gc_enabled"},
};

static bool is_gil(const struct rule_context *context, const struct row *row)
{
    (void)context;
    return row_text_is(row, COL_CLASS, "GIL");
}

/* The thread with the most CPU time lately, and its share of all the threads'. */
static const struct row *busiest_thread(struct rule_context *context, double *share)
{
    struct growth most;
    const struct row *busiest = rule_fastest(context, TABLE_THREADS, COL_CPU_NS, NULL, &most);
    double all = 0;
    FOR_ROWS (thread, rule_rows(context, TABLE_THREADS)) {
        struct growth cpu = rule_growth(context, thread, COL_CPU_NS);
        all += cpu.amount > 0 ? cpu.amount / cpu.seconds : 0;
    }
    *share = most.amount / most.seconds / all;
    return busiest;
}

static void say_hog(struct rule_context *context, const struct row *thread, double share,
                    struct holder holder)
{
    const struct row *code = holder.row ? holder.row : thread;
    const char *site = row_text(code, COL_SITE);
    blame(context, code);
    say(context, SUMMARY, "one thread hogs the GIL%s%s", site ? ", in " : "",
        site ? NAME(site, 48) : "");
    say(context, EVIDENCE, " Thread %s used %s of the CPU time", rule_row_name(thread).text,
        PERCENT(fmin(share, 1)));
    if (site) {
        say(context, EVIDENCE, ", in ");
        say_stack(context, EVIDENCE, code);
    }
    say(context, EVIDENCE, ".");
    say(context, MEANING,
        "One thread runs Python at a time. Each time that another wakes from I/O, it waits up to "
        "the switch interval, 5 ms by default, or for as long as a call into C keeps the GIL.");
    say(context, REMEDY, "Move the work of %s to another process, as with a ProcessPoolExecutor.",
        site ? NAME(site, 100) : "that thread");
}

static void check_gil(struct rule_context *context)
{
    struct growth wait;
    double share;
    const struct row *gil = rule_fastest(context, TABLE_LOCK_CLASSES, COL_WAIT_NS, is_gil, &wait);
    const struct row *thread = busiest_thread(context, &share);
    struct holder holder = rule_top_holder(context, gil);
    double waiting = wait.amount / 1e9 / wait.seconds;
    bool has_hog = thread && share >= 0.75;
    if (!(waiting >= (has_hog ? 0.25 : 0.9) && wait.amount >= (has_hog ? 1e9 : 2e9)))
        return;
    say(context, EVIDENCE, "Threads that were ready to run waited %s in %s for the GIL.",
        SECONDS(wait.amount / 1e9), SECONDS(wait.seconds));
    if (has_hog) {
        say_hog(context, thread, share, holder);
        return;
    }
    blame(context, gil);
    say(context, SUMMARY, "too many busy threads: on average %s wait for the GIL", COUNT(waiting));
    if (holder.row) {
        say(context, EVIDENCE, " For %s of that it was held in ", PERCENT(holder.share));
        say_stack(context, EVIDENCE, holder.row);
        say(context, EVIDENCE, ".");
    }
    say(context, MEANING,
        "One thread runs Python at a time, so the others add delay and no throughput.");
    say(context, REMEDY, "Run more processes, with about %.0f fewer threads in each.", waiting);
}

static double threshold_of(const struct rule_context *context, const char *generation)
{
    FOR_ROWS (heap, rule_rows(context, TABLE_HEAPS))
        if (row_text_is(heap, COL_ID, generation))
            return row_number(heap, rule_column(context, THRESHOLD));
    return NAN;
}

/* By itself, the collector runs more than `threshold` younger collections for each full one. */
static void check_collector(struct rule_context *context)
{
    struct growth time = rule_gc(context, COL_TIME_NS), count = rule_gc(context, COL_COUNT);
    struct collections full = rule_collections(context, context->lately, "generation 2", NULL);
    double share = time.amount / 1e9 / time.seconds, young = threshold_of(context, "generation 0");
    if (!(share >= 0.1 && time.amount >= 0.4e9 && count.amount >= 3))
        return;
    say(context, EVIDENCE, "Of %s collections in %s, %s were full ones", COUNT(count.amount),
        SECONDS(count.seconds), COUNT(full.count));
    say_their_time(context, full);
    say(context, EVIDENCE, ".");
    if (full.count >= 3 && count.amount - full.count < full.count * 5) {
        say(context, SUMMARY, "calls of gc.collect() take %s of the time", PERCENT(share));
        say(context, MEANING,
            "The thresholds would not start full collections this often. Each one visits every "
            "container in the program, while no thread runs Python.");
        say(context, REMEDY,
            "Remove the calls. To find them: grep -rn --include='*.py' 'gc.collect' .");
    } else {
        say(context, SUMMARY, "the cycle collector takes %s of the time", PERCENT(share));
        say(context, MEANING,
            "It runs each time that the containers have grown by its threshold, and no thread runs "
            "Python meanwhile. A higher one lets more objects die unvisited, and keeps cycles "
            "longer. gc.freeze() after start-up spares it the objects that stay.");
        say(context, REMEDY, "gc.set_threshold(%.0f)", fmax(young * 10, 50000));
    }
}

static void say_how_to_find_leak(struct rule_context *context)
{
    if (row_number(rule_gauge(context, GC_ENABLED), COL_VALUE) == 0)
        say(context, REMEDY, "The cycle collector is off, so cycles stay: call gc.enable(). ");
    say(context, REMEDY,
        "To see which lines keep memory, start it with PYTHONTRACEMALLOC=10, and compare two of "
        "tracemalloc.take_snapshot().");
}

static const struct rule rules[] = {
    {.name = "python_gil",
     .check = check_gil,
     .rank = RANK_CONTENTION,
     .reads = {{.table = TABLE_THREADS, .column = COL_CPU_NS_PER_S, .rows = 16},
               {.table = TABLE_HOLDERS, .column = COL_CAUSED_WAIT_NS_PER_S, .rows = 16}}},
    {.name = "python_gc",
     .check = check_collector,
     .rank = RANK_SETTING,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_HEAPS, .column = COL_GC_COUNT, .rows = 4}}},
};

const struct rule_set python_rules = {
    .rules = rules,
    .rule_count = LENGTH(rules),
    .keys = keys,
    .key_count = LENGTH(keys),
    .say_how_to_find_leak = say_how_to_find_leak,
};
