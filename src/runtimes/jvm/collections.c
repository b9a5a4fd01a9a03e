#include "src/runtimes/jvm/collections.h"

#include <string.h>

#include "src/advice/stacks.h"
#include "src/runtimes/jvm/keys.h"

static double in_whole_mib(double bytes)
{
    return ceil(bytes / (32 * MIB)) * 32;
}

static double metaspace_bytes(const struct rule_context *context)
{
    return row_number(rows_with(rule_rows(context, TABLE_HEAPS), COL_ID, "metaspace"),
                      COL_HEAP_BYTES);
}

/* An agent of release 0.1.0 has metaspace in its sums, so the spaces are added up here. */
static double java_heap_bytes(const struct rule_context *context)
{
    double bytes = 0;
    FOR_ROWS (space, rule_rows(context, TABLE_HEAPS))
        if (!row_text_is(space, COL_ID, "metaspace"))
            bytes += fmax(row_number(space, COL_HEAP_BYTES), 0);
    return bytes;
}

static double heap_limit(const struct rule_context *context)
{
    return fmax(rule_setting(context, "MaxHeapSize"),
                row_number(rule_gauge(context, HEAP_BYTES), COL_LIMIT));
}

static void say_larger_java_heap(struct rule_context *context, double least_factor)
{
    double limit = heap_limit(context);
    double size = java_heap_bytes(context);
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

static bool is_humongous(const struct rule_context *context, const struct row *row)
{
    (void)context;
    return row_has(row, COL_TYPE) && strstr(row_text(row, COL_TYPE), "(humongous)");
}

static void say_humongous_remedy(struct rule_context *context, double region,
                                 const struct row *site)
{
    double size = row_number(rule_gauge(context, HUMONGOUS_BYTES), COL_VALUE);
    /* 32 MiB is the most that every release takes, and G1 needs some regions to work with. */
    double largest = fmin(32 * MIB, exp2(floor(log2(heap_limit(context) / 16))));
    double wanted = fmin(fmax(8 * region, exp2(ceil(log2(2 * size)))), largest);
    if (size > 0)
        say(context, EVIDENCE, " The objects take up to %s.", BYTES(size));
    if (site) {
        blame(context, site);
        say(context, EVIDENCE, " Most are allocated in ");
        say_stack(context, EVIDENCE, site);
        say(context, EVIDENCE, ".");
    }
    if (wanted > region && size <= wanted / 2) {
        say(context, MEANING, " With larger regions, those under %s are ordinary." PUT_IT,
            BYTES(wanted / 2));
        say(context, REMEDY, "-XX:G1HeapRegionSize=%.0fm", wanted / MIB);
        return;
    }
    if (size > 0)
        say(context, MEANING, " No region size that suits this heap would hold these.");
    say(context, REMEDY, "Reuse the large arrays and buffers%s%s, or work in smaller pieces.",
        site ? " of " : "", site ? NAME(row_text(site, COL_SITE), 100) : "");
    if (!site && sample_lacks_deep(context->sample, TABLE_ALLOCATIONS))
        say(context, REMEDY, " D, or --deep, names the code that makes them.");
}

void check_jvm_humongous(struct rule_context *context)
{
    const struct row *site = rule_fastest(context, TABLE_ALLOCATIONS, COL_ALLOCATED_BYTES,
                                          is_humongous, &(struct growth){0});
    struct collections humongous =
        rule_rare_collections(context, NULL, "G1 Humongous Allocation", 10);
    struct collections ordinary =
        rule_collections(context, context->lately, NULL, "G1 Evacuation Pause");
    double region = rule_setting(context, "G1HeapRegionSize");
    double rate = humongous.count / humongous.seconds;
    if (humongous.count < 10 || !(rate >= 0.1) || rate < ordinary.count / ordinary.seconds / 4)
        return;
    say(context, SUMMARY, "humongous allocations started %s collections in %s",
        COUNT(humongous.count), SECONDS(humongous.seconds));
    say(context, EVIDENCE, "%s collections in %s were for a humongous allocation",
        COUNT(humongous.count), SECONDS(humongous.seconds));
    say_their_time(context, humongous);
    say(context, EVIDENCE, isnan(region) ? "." : ". Regions have %s.", BYTES(region));
    say(context, MEANING,
        "An object of half a region or more goes straight to the old generation, "
        "and starts a collection and a marking cycle early.");
    say_humongous_remedy(context, region, site);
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

void check_jvm_full_gc(struct rule_context *context)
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

void check_jvm_metadata(struct rule_context *context)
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
    context->piece.offers_memory = true;
    say(context, REMEDY, "-XX:MetaspaceSize=%.0fm", wanted);
    if (rule_setting(context, "MaxMetaspaceSize") < wanted * MIB)
        say(context, REMEDY, " -XX:MaxMetaspaceSize=%.0fm", 2 * wanted);
}

void check_jvm_stalls(struct rule_context *context)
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

void say_more_java_heap(struct rule_context *context)
{
    say_larger_java_heap(context, 2);
}
