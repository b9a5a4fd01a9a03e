/* The rules for HotSpot. */
#include <stdlib.h>
#include <string.h>

#include "src/advice/rules.h"

#define PUT_IT " Add this to the JVM's options, after any that it replaces."

static double in_whole_mib(double bytes)
{
    return ceil(bytes / (32 * MIB)) * 32;
}

static double space_figure(const struct study *study, const char *id, const char *key)
{
    json_t *row;
    size_t i;
    json_array_foreach (sample_table(study->sample, TABLE_HEAPS), i, row)
        if (field_is(row, "id", id))
            return field_number(row, key);
    return NAN;
}

static double heap_limit(const struct study *study)
{
    return fmax(study_setting(study, "MaxHeapSize"),
                field_number(study_gauge(study, "jvm.heap_bytes"), "limit"));
}

void say_larger_java_heap(struct study *study, double least_factor)
{
    double limit = heap_limit(study);
    double size = sample_sum(study->sample, TABLE_HEAPS, "heap_bytes") -
                  fmax(space_figure(study, "metaspace", "heap_bytes"), 0);
    double live = field_number(sample_table(study->sample, TABLE_GC), "live_bytes");
    if (!(limit > 0 && size > 0)) {
        say(study, REMEDY, "Give the JVM a larger heap, with -Xms and -Xmx.");
        return;
    }
    /* Collections come as often as the free part fills: make that four times as large. */
    double wanted = in_whole_mib(fmax(4 * size - 3 * fmax(live, 0), least_factor * size));
    say(study, EVIDENCE, " The heap has %s of at most %s", BYTES(size), BYTES(limit));
    say(study, EVIDENCE, isnan(live) ? "." : ", and %s is live.", BYTES(live));
    say(study, MEANING, " A larger heap costs up to %s more memory." PUT_IT,
        BYTES(wanted * MIB - size));
    say_if_too_large(study, wanted * MIB - size);
    say(study, REMEDY, wanted * MIB > limit ? "-Xms%.0fm -Xmx%.0fm" : "-Xms%.0fm", wanted, wanted);
    /* The JVM by itself gives the young generation a third or more; less was pinned by hand. */
    if (study_setting(study, "MaxNewSize") < limit / 4)
        say(study, REMEDY, " -Xmn%.0fm", ceil(wanted / 3));
}

void check_jvm_humongous(struct study *study)
{
    struct collections humongous =
        study_rare_collections(study, NULL, "G1 Humongous Allocation", 10);
    struct collections ordinary =
        study_collections(study, study->lately, NULL, "G1 Evacuation Pause");
    double region = study_setting(study, "G1HeapRegionSize");
    double rate = humongous.count / humongous.seconds;
    if (humongous.count < 10 || !(rate >= 0.1) || rate < ordinary.count / ordinary.seconds / 4)
        return;
    /* 32 MiB is the most that every release takes, and G1 needs some regions to work with. */
    double wanted = fmin(fmin(8 * region, 32 * MIB), exp2(floor(log2(heap_limit(study) / 16))));
    say(study, SUMMARY, "humongous allocations started %s collections in %s",
        COUNT(humongous.count), SECONDS(humongous.seconds));
    say(study, EVIDENCE, "%s collections in %s were for a humongous allocation",
        COUNT(humongous.count), SECONDS(humongous.seconds));
    say_their_time(study, humongous);
    say(study, EVIDENCE, isnan(region) ? "." : ". Regions have %s.", BYTES(region));
    say(study, MEANING,
        "An object of half a region or more goes straight to the old generation, "
        "and starts a collection and a marking cycle early.");
    if (wanted > region) {
        say(study, MEANING, " With larger regions, those under %s are ordinary." PUT_IT,
            BYTES(wanted / 2));
        say(study, REMEDY, "-XX:G1HeapRegionSize=%.0fm", wanted / MIB);
    } else {
        say(study, REMEDY, "Reuse the large arrays and buffers, or work in smaller pieces.");
    }
}

/* A larger heap does nothing for one that somebody asked for, or that metaspace caused. */
static struct collections forced_by_the_heap(struct study *study, struct trail *trail)
{
    static const char *const reasons[] = {"Allocation Failure",      "Ergonomics",
                                          "G1 Compaction Pause",     "G1 Evacuation Pause",
                                          "G1 Humongous Allocation", "G1 Preventive Collection"};
    struct collections all = study_collections(study, trail, "degenerated", NULL);
    for (size_t i = 0; i < LENGTH(reasons); i++) {
        struct collections some = study_collections(study, trail, "full", reasons[i]);
        all.count += some.count;
        all.seconds = fmax(all.seconds, some.seconds);
        all.time_s = isnan(some.time_s) ? all.time_s : fmax(all.time_s, 0) + some.time_s;
    }
    return all;
}

void check_jvm_full_gc(struct study *study)
{
    struct collections lately = forced_by_the_heap(study, study->lately);
    struct collections longer = forced_by_the_heap(study, study->longer);
    struct collections full = lately.count >= 3 ? lately : longer;
    struct growth failures = study_gauge_growth(study, "jvm.evacuation_failures");
    bool often = full.count >= 3 && !(full.time_s / full.seconds < 0.01);
    if (!often && !(failures.amount >= 3))
        return;
    say(study, SUMMARY, "the heap is too full: %s %s in %s",
        COUNT(often ? full.count : failures.amount),
        often ? "full collections" : "evacuation failures",
        SECONDS(often ? full.seconds : failures.seconds));
    if (often) {
        say(study, EVIDENCE, "%s full collections in %s for lack of room", COUNT(full.count),
            SECONDS(full.seconds));
        say_their_time(study, full);
        say(study, EVIDENCE, failures.amount > 0 ? ". " : ".");
    }
    if (failures.amount > 0)
        say(study, EVIDENCE, "%s collections in %s had no room to copy live objects to.",
            COUNT(failures.amount), SECONDS(failures.seconds));
    say(study, MEANING,
        "The old generation fills up, and the JVM falls back on its longest pauses.");
    say_larger_java_heap(study, 2);
}

void check_jvm_metadata(struct study *study)
{
    struct collections metadata = study_rare_collections(study, NULL, "Metadata GC Threshold", 3);
    double threshold = study_setting(study, "MetaspaceSize");
    double size = space_figure(study, "metaspace", "heap_bytes");
    double wanted = in_whole_mib(fmax(fmax(2 * size, 4 * threshold), 128 * MIB));
    if (metadata.count < 3 || metadata.time_s / metadata.seconds < 0.002)
        return;
    say(study, SUMMARY, "class metadata started %s collections in %s", COUNT(metadata.count),
        SECONDS(metadata.seconds));
    say(study, EVIDENCE, "%s collections in %s were for the metadata threshold",
        COUNT(metadata.count), SECONDS(metadata.seconds));
    say_their_time(study, metadata);
    say(study, EVIDENCE, isnan(threshold) ? "." : ". MetaspaceSize is %s.", BYTES(threshold));
    say(study, MEANING,
        "Each time that loaded classes outgrow a threshold, the JVM collects "
        "before it raises it. This starts it higher." PUT_IT);
    say(study, REMEDY, "-XX:MetaspaceSize=%.0fm", wanted);
    if (study_setting(study, "MaxMetaspaceSize") < wanted * MIB)
        say(study, REMEDY, " -XX:MaxMetaspaceSize=%.0fm", 2 * wanted);
}

void check_jvm_stalls(struct study *study)
{
    struct growth stalls = study_gauge_growth(study, "jvm.allocation_stalls");
    struct growth time = study_gauge_growth(study, "jvm.allocation_stall_ns");
    if (!(stalls.amount >= 5 && time.amount / 1e9 / time.seconds >= 0.005))
        return;
    say(study, SUMMARY, "threads stalled for memory %s times in %s", COUNT(stalls.amount),
        SECONDS(stalls.seconds));
    say(study, EVIDENCE, "In %s, threads had to wait for the collector %s times, for %s in all.",
        SECONDS(stalls.seconds), COUNT(stalls.amount), SECONDS(time.amount / 1e9));
    say(study, MEANING,
        "The heap fills before ZGC can finish a cycle. These waits show in no "
        "pause time.");
    /* What ZGC has in use after a cycle includes all that was allocated during it. */
    say_larger_java_heap(study, 4);
}

void check_jvm_safepoint(struct study *study)
{
    struct growth reaching = study_gauge_growth(study, "jvm.time_to_safepoint_ns");
    struct growth count = study_gauge_growth(study, "jvm.safepoints");
    double seconds = reaching.amount / 1e9, share = seconds / reaching.seconds;
    /* JDK 8 calls itself 1.8. */
    double release = strtod(schema_text(study->sample->schema, "version"), NULL);
    if (!(count.amount >= 3 && seconds >= 0.25 && share >= 0.02 && seconds / count.amount >= 0.02))
        return;
    say(study, SUMMARY, "threads are slow to stop: %s before each pause",
        SECONDS(seconds / count.amount));
    say(study, EVIDENCE, "Reaching %s safepoints took %s in %s, %s of the time.",
        COUNT(count.amount), SECONDS(seconds), SECONDS(reaching.seconds), PERCENT(share));
    say(study, MEANING,
        "All threads stand still until the last one stops, which no GC log counts "
        "as a pause.");
    if (strcmp(study_setting_text(study, "UseCountedLoopSafepoints"), "false") == 0) {
        say(study, MEANING, " In this JVM a compiled loop over an int cannot be stopped." PUT_IT);
        say(study, REMEDY, "-XX:+UseCountedLoopSafepoints%s",
            release >= 10 ? " -XX:LoopStripMiningIter=1000" : "");
    } else {
        say(study, MEANING,
            " Huge array copies, swapping and CPU throttling are the usual causes.");
        say(study, REMEDY,
            "Have the JVM name the slow thread, with -XX:+SafepointTimeout "
            "-XX:SafepointTimeoutDelay=%.0f",
            ceil(500 * seconds / count.amount));
    }
}
