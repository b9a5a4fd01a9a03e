/* The rules for any runtime. */
#include <string.h>

#include "src/advice/rules.h"

void check_deadlock(struct study *study)
{
    const json_t *deadlocks = json_object_get(study->sample->data, "deadlocks");
    json_t *cycle = json_object_get(json_array_get(deadlocks, 0), "cycle"), *step;
    size_t length = json_array_size(cycle), i;
    if (!length)
        return;
    say(study, SUMMARY, "deadlock of %zu thread%s, one of them %s", length, length > 1 ? "s" : "",
        NAME(field_text(json_array_get(cycle, 0), "thread"), 30));
    for (i = 0; i < length && i < 8; i++) {
        step = json_array_get(cycle, i);
        say(study, EVIDENCE, "%s%s waits for %s", i ? " " : "",
            NAME(field_text(step, "thread"), 60), NAME(field_text(step, "waiting_on"), 60));
        if (field_text(step, "site"))
            say(study, EVIDENCE, " at %s", field_text(step, "site"));
        say(study, EVIDENCE, ", which %s holds.",
            NAME(field_text(json_array_get(cycle, (i + 1) % length), "thread"), 60));
    }
    if (json_array_size(deadlocks) > 1)
        say(study, EVIDENCE, " There are %zu such cycles.", json_array_size(deadlocks));
    say(study, MEANING,
        "These threads will never run again, and nor will any other that needs their locks.");
    say(study, REMEDY,
        "Restart the process, and change the code at these sites to take the locks "
        "in one order.");
}

/* Where each process collects its own heap, a busy machine has many pauses going on at once. */
static double parallel_pauses(const struct study *study)
{
    const json_t *host = sample_table(study->sample, TABLE_HOST);
    double cores = field_number(host, "cpu_ns_per_s") / 1e9;
    if (!study_runs(study, "erlang") && !study_runs(study, "example"))
        return 1;
    if (isnan(cores))
        cores = field_number(host, "cpu_ns") / (field_number(host, "age_ns") + 1e9);
    return fmax(cores, 1);
}

static void say_main_reason(struct study *study)
{
    struct growth growth;
    const json_t *row = study_fastest(study, TABLE_REASONS, "count", NULL, &growth);
    if (row)
        say(study, EVIDENCE, " The most frequent is %s, for \"%s\" (%s).",
            NAME(field_text(row, "kind"), 40), NAME(field_text(row, "reason"), 60),
            COUNT(growth.amount));
}

void check_gc_time(struct study *study)
{
    struct growth count = study_gc(study, "count"), time = study_gc(study, "time_ns");
    struct growth pause = study_gc(study, "pause_ns"), spent = isnan(pause.amount) ? time : pause;
    double share = spent.amount / 1e9 / spent.seconds, cores = parallel_pauses(study);
    study_collections(study, study->lately, NULL, NULL);
    if (!(share / cores >= 0.15 && spent.amount >= 0.25e9 && count.amount >= 10))
        return;
    say(study, SUMMARY, "%s of the time goes to garbage collection", PERCENT(share / cores));
    say(study, EVIDENCE, "%s collections in %s. %s of %s went to %s", COUNT(count.amount),
        SECONDS(count.seconds), SECONDS(spent.amount / 1e9), SECONDS(spent.seconds),
        isnan(pause.amount) ? "the collector" : "their pauses");
    say(study, EVIDENCE, cores >= 1.05 ? ", on %s busy cores." : ".", COUNT(cores));
    say_main_reason(study);
    if (study->gc_remedy) {
        say(study, MEANING, "The advice above names the cause, and this is its remedy.");
        say(study, REMEDY, "%s", study->gc_remedy);
        return;
    }
    say(study, MEANING, "The program allocates faster than its heap is sized for.");
    if (study_runs(study, "jvm"))
        say_larger_java_heap(study, 2);
    else
        say(study, REMEDY,
            "Allocate less, or give the heap more room. To see which one collects: "
            "gctop -b --deep --pane heaps --sort gc_time_ns_per_s %.0f",
            field_number(study->sample->schema->hello, "pid"));
}

/* Keeps whichever has grown the most: what is in `worst`, or this row. */
static bool leaks_more(struct study *study, enum table_id table, const json_t *row,
                       struct trend *worst)
{
    struct trend trend = study_trend(study, table, row, "live_bytes", 10, 8 * MIB);
    bool more = trend.to - trend.from > worst->to - worst->from;
    *worst = more ? trend : *worst;
    return more;
}

static void say_how_to_find_leak(struct study *study, const json_t *heap)
{
    double pid = field_number(study->sample->schema->hello, "pid");
    if (study_runs(study, "jvm"))
        say(study, REMEDY,
            "Run this twice, a minute apart, and see which classes grow (it stops "
            "the program for a full collection): jcmd %.0f GC.class_histogram",
            pid);
    else if (study_runs(study, "ruby"))
        say(study, REMEDY,
            "Log this twice, a minute apart, and see which classes grow: "
            "ObjectSpace.each_object(Object).map(&:class).tally.max_by(10, &:last)");
    else
        say(study, REMEDY,
            "Look in %s for a cache, list or queue that is never trimmed, and give "
            "it a bound.",
            heap ? study_row_name(heap).text : "the program");
}

void check_live_growth(struct study *study)
{
    const json_t *gc = sample_table(study->sample, TABLE_GC), *heap = NULL;
    struct trend worst = {0};
    json_t *row;
    size_t i, followed = 0;
    /* Where the whole heap is measured, a space of it may fill with what is only not yet swept. */
    if (!leaks_more(study, TABLE_GC, gc, &worst) && !json_object_get(gc, "live_bytes"))
        json_array_foreach (sample_table(study->sample, TABLE_HEAPS), i, row)
            if (field_number(row, "live_bytes") >= MIB && followed++ < MAX_SERIES / 4 &&
                leaks_more(study, TABLE_HEAPS, row, &worst))
                heap = row;
    if (!worst.steady)
        return;
    double rate = (worst.to - worst.from) / worst.seconds;
    say(study, SUMMARY, "live data of %s keeps growing: %s a minute",
        heap ? study_short_name(heap).text : "the heap", BYTES(rate * 60));
    say(study, EVIDENCE, "What survives collection in %s rose steadily from %s to %s in %s.",
        heap ? study_row_name(heap).text : "the heap", BYTES(worst.from), BYTES(worst.to),
        SECONDS(worst.seconds));
    say(study, MEANING,
        "Unless the program is still warming up, it holds on to more and more "
        "data. No setting of the collector frees what is still referred to.");
    say_how_to_find_leak(study, heap);
}

/* Ruby's GVL and an ETS table's one lock have rules of their own. */
static bool is_program_lock(const struct study *study, const json_t *row)
{
    return !(study_runs(study, "ruby") && field_is(row, "class", "GVL")) &&
           !is_coarse_ets_lock(study, row);
}

static double all_wait_share(struct study *study)
{
    double share = 0;
    json_t *row;
    size_t i, followed = 0;
    json_array_foreach (sample_table(study->sample, TABLE_LOCK_CLASSES), i, row) {
        if (!is_program_lock(study, row) || !(field_number(row, "wait_ns") >= 1e7) ||
            followed++ >= MAX_SERIES / 4)
            continue;
        struct growth wait = study_growth(study, TABLE_LOCK_CLASSES, row, "wait_ns");
        share += fmax(wait.amount / 1e9 / wait.seconds, 0);
    }
    return share;
}

struct suspect {
    const json_t *row;
    struct growth wait, collisions;
};

static bool dominates(struct study *study, enum table_id table, double all_share,
                      struct suspect *suspect)
{
    suspect->row = study_fastest(study, table, "wait_ns", is_program_lock, &suspect->wait);
    suspect->collisions = study_growth(study, table, suspect->row, "collisions");
    double wait_s = suspect->wait.amount / 1e9, share = wait_s / suspect->wait.seconds;
    bool stuck = wait_s >= 5 &&
                 !json_array_size(json_object_get(study->sample->data, "deadlocks")) &&
                 field_number(suspect->row, "waiters") > 0;
    return share >= 0.25 && share >= all_share / 2 && wait_s >= 0.5 &&
           (stuck || field_number(suspect->row, "collisions") >= 10 ||
            !json_object_get(suspect->row, "collisions"));
}

void check_hot_lock(struct study *study)
{
    double all_share = all_wait_share(study);
    struct suspect lock, class;
    bool one = dominates(study, TABLE_LOCKS, all_share, &lock);
    if (!dominates(study, TABLE_LOCK_CLASSES, all_share, &class) && !one)
        return;
    lock = one ? lock : class;
    const char *class_name = field_text(lock.row, "class"), *site = field_text(lock.row, "site");
    const char *id = one && !field_is(lock.row, "id", class_name) ? field_text(lock.row, "id") : "";
    double share = lock.wait.amount / 1e9 / lock.wait.seconds;
    /* The site says more than a long name of a class does. */
    bool named = !site || strlen(class_name) <= 12;
    say(study, SUMMARY, "%s of lock waiting is", PERCENT(share / fmax(all_share, share)));
    if (named)
        say(study, SUMMARY, " for %s", NAME(class_name, *id ? 24 : 44));
    if (site)
        say(study, SUMMARY, " at %s", NAME(site, named ? 28 : 44));
    else if (*id)
        say(study, SUMMARY, " %s", NAME(id, 20));
    say(study, EVIDENCE, "Threads waited %s in %s for %s%s%s%s", SECONDS(lock.wait.amount / 1e9),
        SECONDS(lock.wait.seconds), one ? "" : "locks of class ", class_name, *id ? " " : "", id);
    if (site && strcmp(site, id) != 0)
        say(study, EVIDENCE, ", mostly at %s", site);
    say(study, EVIDENCE, ": %s of all lock waiting", PERCENT(share / fmax(all_share, share)));
    if (lock.collisions.amount > 0)
        say(study, EVIDENCE, ", at %s collisions a second",
            COUNT(lock.collisions.amount / lock.collisions.seconds));
    say(study, EVIDENCE, ".");
    if (field_text(lock.row, "holder"))
        say(study, EVIDENCE, " %s holds it.", field_text(lock.row, "holder"));
    say(study, MEANING,
        "On average %s threads stand waiting for it. More threads or cores would "
        "only lengthen the queue.",
        COUNT(share));
    say(study, REMEDY,
        "Move slow work, such as I/O, out of the section that holds the lock%s%s, "
        "or split the data so that each part has a lock of its own.",
        site ? " at " : "", site ? site : "");
}

void check_explicit_gc(struct study *study)
{
    static const struct {
        const char *runtime, *reason;
        double enough;
        const char *call, *note, *remedy;
    } ways[] = {
        {"jvm", "System.gc()", 5, "System.gc()",
         " Remove the call, or add this option to the JVM; direct buffers are then freed later.",
         "-XX:+DisableExplicitGC"},
        {"ruby", "explicit", 5, "GC.start", "",
         "Remove the calls. To find them: grep -rnE 'GC\\.(start|compact)|garbage_collect' ."},
        {"erlang", "forced", 100, "garbage_collect", "",
         "Remove the calls. To find them: grep -rn garbage_collect ."},
        {NULL, "explicit", 5, "the program", "", "Remove the calls that ask for a collection."},
    };
    size_t way = 0;
    while (ways[way].runtime && !study_runs(study, ways[way].runtime))
        way++;
    struct collections asked =
        study_rare_collections(study, NULL, ways[way].reason, ways[way].enough);
    /* Now and then, and cheaply, is no problem. */
    if (asked.count < ways[way].enough ||
        !(isnan(asked.time_s) ? asked.count / asked.seconds >= 0.1
                              : asked.time_s / asked.seconds >= 0.005))
        return;
    say(study, SUMMARY, "%s forced %s collections in %s", ways[way].call, COUNT(asked.count),
        SECONDS(asked.seconds));
    say(study, EVIDENCE, "%s collections in %s were asked for by %s", COUNT(asked.count),
        SECONDS(asked.seconds), ways[way].call);
    say_their_time(study, asked);
    say(study, EVIDENCE, ".");
    say(study, MEANING, "Each goes through the whole heap, whether or not memory is short.%s",
        ways[way].note);
    say(study, REMEDY, "%s", ways[way].remedy);
}
