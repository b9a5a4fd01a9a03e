/* The rules for HotSpot. */
#include "src/runtimes/jvm/rules.h"

#include <stdlib.h>
#include <string.h>

#define PUT_IT " Add this to the JVM's options, after any that it replaces."

enum key { HEAP_BYTES, EVACUATION_FAILURES, STALLS, STALL_NS, TIME_TO_SAFEPOINT_NS, SAFEPOINTS };

static const struct rule_key keys[] = {
    [HEAP_BYTES] = {.table = TABLE_GAUGES, .key = "jvm.heap_bytes"},
    [EVACUATION_FAILURES] = {.table = TABLE_GAUGES,
                             .key = "jvm.evacuation_failures",
                             .optional = true},
    [STALLS] = {.table = TABLE_GAUGES, .key = "jvm.allocation_stalls", .optional = true},
    [STALL_NS] = {.table = TABLE_GAUGES, .key = "jvm.allocation_stall_ns", .optional = true},
    [TIME_TO_SAFEPOINT_NS] = {.table = TABLE_GAUGES, .key = "jvm.time_to_safepoint_ns"},
    [SAFEPOINTS] = {.table = TABLE_GAUGES, .key = "jvm.safepoints"},
};

static double in_whole_mib(double bytes)
{
    return ceil(bytes / (32 * MIB)) * 32;
}

static double metaspace_bytes(const struct rule_context *context)
{
    return row_number(rows_with(rule_rows(context, TABLE_HEAPS), COL_ID, "metaspace"),
                      COL_HEAP_BYTES);
}

static double heap_limit(const struct rule_context *context)
{
    return fmax(rule_setting(context, "MaxHeapSize"),
                row_number(rule_gauge(context, HEAP_BYTES), COL_LIMIT));
}

static void say_larger_java_heap(struct rule_context *context, double least_factor)
{
    double limit = heap_limit(context);
    double size = sample_sum(context->sample, TABLE_HEAPS, COL_HEAP_BYTES) -
                  fmax(metaspace_bytes(context), 0);
    double live = row_number(sample_row(context->sample, TABLE_GC), COL_LIVE_BYTES);
    if (!(limit > 0 && size > 0)) {
        say(context, REMEDY, "Give the JVM a larger heap, with -Xms and -Xmx.");
        return;
    }
    /* Collections come as often as the free part fills: make that four times as large. */
    double wanted = in_whole_mib(fmax(4 * size - 3 * fmax(live, 0), least_factor * size));
    say(context, EVIDENCE, " The heap has %s of at most %s", BYTES(size), BYTES(limit));
    say(context, EVIDENCE, isnan(live) ? "." : ", and %s is live.", BYTES(live));
    say(context, MEANING, " A larger heap costs up to %s more memory." PUT_IT,
        BYTES(wanted * MIB - size));
    say_if_too_large(context, wanted * MIB - size);
    say(context, REMEDY, wanted * MIB > limit ? "-Xms%.0fm -Xmx%.0fm" : "-Xms%.0fm", wanted,
        wanted);
    /* The JVM by itself gives the young generation a third or more; less was pinned by hand. */
    if (rule_setting(context, "MaxNewSize") < limit / 4)
        say(context, REMEDY, " -Xmn%.0fm", ceil(wanted / 3));
}

static void check_jvm_humongous(struct rule_context *context)
{
    struct collections humongous =
        rule_rare_collections(context, NULL, "G1 Humongous Allocation", 10);
    struct collections ordinary =
        rule_collections(context, context->lately, NULL, "G1 Evacuation Pause");
    double region = rule_setting(context, "G1HeapRegionSize");
    double rate = humongous.count / humongous.seconds;
    if (humongous.count < 10 || !(rate >= 0.1) || rate < ordinary.count / ordinary.seconds / 4)
        return;
    /* 32 MiB is the most that every release takes, and G1 needs some regions to work with. */
    double wanted = fmin(fmin(8 * region, 32 * MIB), exp2(floor(log2(heap_limit(context) / 16))));
    say(context, SUMMARY, "humongous allocations started %s collections in %s",
        COUNT(humongous.count), SECONDS(humongous.seconds));
    say(context, EVIDENCE, "%s collections in %s were for a humongous allocation",
        COUNT(humongous.count), SECONDS(humongous.seconds));
    say_their_time(context, humongous);
    say(context, EVIDENCE, isnan(region) ? "." : ". Regions have %s.", BYTES(region));
    say(context, MEANING,
        "An object of half a region or more goes straight to the old generation, "
        "and starts a collection and a marking cycle early.");
    if (wanted > region) {
        say(context, MEANING, " With larger regions, those under %s are ordinary." PUT_IT,
            BYTES(wanted / 2));
        say(context, REMEDY, "-XX:G1HeapRegionSize=%.0fm", wanted / MIB);
    } else {
        say(context, REMEDY, "Reuse the large arrays and buffers, or work in smaller pieces.");
    }
}

/* A larger heap does nothing for one that somebody asked for, or that metaspace caused. */
static struct collections forced_by_the_heap(struct rule_context *context, struct series_set *span)
{
    static const char *const reasons[] = {"Allocation Failure",      "Ergonomics",
                                          "G1 Compaction Pause",     "G1 Evacuation Pause",
                                          "G1 Humongous Allocation", "G1 Preventive Collection"};
    struct collections all = rule_collections(context, span, "degenerated", NULL);
    for (size_t i = 0; i < LENGTH(reasons); i++) {
        struct collections some = rule_collections(context, span, "full", reasons[i]);
        all.count += some.count;
        all.seconds = fmax(all.seconds, some.seconds);
        all.time_s = isnan(some.time_s) ? all.time_s : fmax(all.time_s, 0) + some.time_s;
    }
    return all;
}

static void check_jvm_full_gc(struct rule_context *context)
{
    struct collections lately = forced_by_the_heap(context, context->lately);
    struct collections longer = forced_by_the_heap(context, context->longer);
    struct collections full = lately.count >= 3 ? lately : longer;
    struct growth failures = rule_gauge_growth(context, EVACUATION_FAILURES);
    bool often = full.count >= 3 && !(full.time_s / full.seconds < 0.01);
    if (!often && !(failures.amount >= 3))
        return;
    say(context, SUMMARY, "the heap is too full: %s %s in %s",
        COUNT(often ? full.count : failures.amount),
        often ? "full collections" : "evacuation failures",
        SECONDS(often ? full.seconds : failures.seconds));
    if (often) {
        say(context, EVIDENCE, "%s full collections in %s for lack of room", COUNT(full.count),
            SECONDS(full.seconds));
        say_their_time(context, full);
        say(context, EVIDENCE, failures.amount > 0 ? ". " : ".");
    }
    if (failures.amount > 0)
        say(context, EVIDENCE, "%s collections in %s had no room to copy live objects to.",
            COUNT(failures.amount), SECONDS(failures.seconds));
    say(context, MEANING,
        "The old generation fills up, and the JVM falls back on its longest pauses.");
    say_larger_java_heap(context, 2);
}

static void check_jvm_metadata(struct rule_context *context)
{
    struct collections metadata = rule_rare_collections(context, NULL, "Metadata GC Threshold", 3);
    double threshold = rule_setting(context, "MetaspaceSize");
    double size = metaspace_bytes(context);
    double wanted = in_whole_mib(fmax(fmax(2 * size, 4 * threshold), 128 * MIB));
    if (metadata.count < 3 || metadata.time_s / metadata.seconds < 0.002)
        return;
    say(context, SUMMARY, "class metadata started %s collections in %s", COUNT(metadata.count),
        SECONDS(metadata.seconds));
    say(context, EVIDENCE, "%s collections in %s were for the metadata threshold",
        COUNT(metadata.count), SECONDS(metadata.seconds));
    say_their_time(context, metadata);
    say(context, EVIDENCE, isnan(threshold) ? "." : ". MetaspaceSize is %s.", BYTES(threshold));
    say(context, MEANING,
        "Each time that loaded classes outgrow a threshold, the JVM collects "
        "before it raises it. This starts it higher." PUT_IT);
    say(context, REMEDY, "-XX:MetaspaceSize=%.0fm", wanted);
    if (rule_setting(context, "MaxMetaspaceSize") < wanted * MIB)
        say(context, REMEDY, " -XX:MaxMetaspaceSize=%.0fm", 2 * wanted);
}

static void check_jvm_stalls(struct rule_context *context)
{
    struct growth stalls = rule_gauge_growth(context, STALLS);
    struct growth time = rule_gauge_growth(context, STALL_NS);
    if (!(stalls.amount >= 5 && time.amount / 1e9 / time.seconds >= 0.005))
        return;
    say(context, SUMMARY, "threads stalled for memory %s times in %s", COUNT(stalls.amount),
        SECONDS(stalls.seconds));
    say(context, EVIDENCE, "In %s, threads had to wait for the collector %s times, for %s in all.",
        SECONDS(stalls.seconds), COUNT(stalls.amount), SECONDS(time.amount / 1e9));
    say(context, MEANING,
        "The heap fills before ZGC can finish a cycle. These waits show in no "
        "pause time.");
    /* What ZGC has in use after a cycle includes all that was allocated during it. */
    say_larger_java_heap(context, 4);
}

static void check_jvm_safepoint(struct rule_context *context)
{
    struct growth reaching = rule_gauge_growth(context, TIME_TO_SAFEPOINT_NS);
    struct growth count = rule_gauge_growth(context, SAFEPOINTS);
    double seconds = reaching.amount / 1e9, share = seconds / reaching.seconds;
    /* JDK 8 calls itself 1.8. */
    double release = strtod(context->sample->schema->version, NULL);
    if (!(count.amount >= 3 && seconds >= 0.25 && share >= 0.02 && seconds / count.amount >= 0.02))
        return;
    say(context, SUMMARY, "threads are slow to stop: %s before each pause",
        SECONDS(seconds / count.amount));
    say(context, EVIDENCE, "Reaching %s safepoints took %s in %s, %s of the time.",
        COUNT(count.amount), SECONDS(seconds), SECONDS(reaching.seconds), PERCENT(share));
    say(context, MEANING,
        "All threads stand still until the last one stops, which no GC log counts "
        "as a pause.");
    if (strcmp(rule_setting_text(context, "UseCountedLoopSafepoints"), "false") == 0) {
        say(context, MEANING, " In this JVM a compiled loop over an int cannot be stopped." PUT_IT);
        say(context, REMEDY, "-XX:+UseCountedLoopSafepoints%s",
            release >= 10 ? " -XX:LoopStripMiningIter=1000" : "");
    } else {
        say(context, MEANING,
            " Huge array copies, swapping and CPU throttling are the usual causes.");
        say(context, REMEDY,
            "Have the JVM name the slow thread, with -XX:+SafepointTimeout "
            "-XX:SafepointTimeoutDelay=%.0f",
            ceil(500 * seconds / count.amount));
    }
}

static void say_more_heap(struct rule_context *context)
{
    say_larger_java_heap(context, 2);
}

static void say_how_to_find_leak(struct rule_context *context)
{
    say(context, REMEDY,
        "Run this twice, a minute apart, and see which classes grow (it stops "
        "the program for a full collection): jcmd %.0f GC.class_histogram",
        context->sample->schema->pid);
}

static const struct rule rules[] = {
    {.name = "jvm_allocation_stall",
     .check = check_jvm_stalls,
     .rank = RANK_STALL,
     .finds_gc_cause = true},
    {.name = "jvm_full_gc", .check = check_jvm_full_gc, .rank = RANK_STALL, .finds_gc_cause = true},
    {.name = "jvm_safepoint", .check = check_jvm_safepoint, .rank = RANK_STALL},
    {.name = "jvm_humongous",
     .check = check_jvm_humongous,
     .rank = RANK_SETTING,
     .finds_gc_cause = true},
    {.name = "jvm_metadata",
     .check = check_jvm_metadata,
     .rank = RANK_SETTING,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_HEAPS, .column = COL_HEAP_BYTES, .rows = 8}}},
};

static const struct explicit_gc explicit_gc = {
    .reason = "System.gc()",
    .enough = 5,
    .call = "System.gc()",
    .note = " Remove the call, or add this option to the JVM; direct buffers are then freed later.",
    .remedy = "-XX:+DisableExplicitGC",
};

const struct rule_set jvm_rules = {
    .rules = rules,
    .rule_count = LENGTH(rules),
    .keys = keys,
    .key_count = LENGTH(keys),
    .explicit_gc = &explicit_gc,
    .reserves_heap = true,
    .say_more_heap = say_more_heap,
    .say_how_to_find_leak = say_how_to_find_leak,
};
