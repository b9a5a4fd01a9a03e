/* The rules for the BEAM. */

#include "src/advice/rules.h"

enum { WORD_BYTES = 8, DEFAULT_VHEAP_WORDS = 46422, CONSTANTLY_PER_S = 1000 };

void check_erlang_mailbox(struct study *study)
{
    struct trend worst = {0};
    json_t *row, *process = NULL;
    size_t i, followed = 0;
    json_array_foreach (sample_table(study->sample, TABLE_HEAPS), i, row) {
        if (!(field_number(row, "beam.mailbox") >= 100) || followed++ >= MAX_SERIES / 4)
            continue;
        struct trend trend = study_trend(study, TABLE_HEAPS, row, "beam.mailbox", 2, 1000);
        if (trend.steady && trend.to > worst.to) {
            worst = trend;
            process = row;
        }
    }
    if (!process)
        return;
    double rate = (worst.to - worst.from) / worst.seconds;
    say(study, SUMMARY, "the mailbox of %s keeps growing: %s messages",
        study_short_name(process).text, COUNT(worst.to));
    say(study, EVIDENCE,
        "The mailbox of %s grew steadily from %s to %s messages in %s, %s a second.",
        study_row_name(process).text, COUNT(worst.from), COUNT(worst.to), SECONDS(worst.seconds),
        COUNT(rate));
    if (field_text(process, "beam.function"))
        say(study, EVIDENCE, " It is in %s.", field_text(process, "beam.function"));
    say(study, MEANING,
        "It gets messages faster than it handles them, or never receives some. "
        "Its delay and its memory grow until the node fails.");
    say(study, REMEDY,
        "Make the senders wait (call instead of cast), spread the work over more "
        "processes, or add a receive clause for the messages that match none.");
}

struct collector {
    const json_t *process;
    double per_s;
    bool traced;
};

/* Without tracing there is only the VM's count of minor collections since the last major one. */
static double untraced_rate(const struct study *study, const json_t *row)
{
    const struct sample *previous = study->lately->previous;
    double minors = field_number(row, "beam.minor_gcs");
    if (!previous || !(minors > 0) || !(field_number(row, "beam.reductions_per_s") >= 1e5))
        return NAN;
    double before = field_number(rows_find(TABLE_HEAPS, sample_table(previous, TABLE_HEAPS), row),
                                 "beam.minor_gcs");
    double seconds = (field_number(study->sample->data, "uptime_ns") -
                      field_number(previous->data, "uptime_ns")) /
                     1e9;
    return seconds > 0.05 ? (minors < before ? minors : minors - before) / seconds : NAN;
}

/* The process that collects the most often, if it does so constantly. */
static struct collector busiest_collector(struct study *study)
{
    struct growth node = study_gc(study, "count"), its;
    struct collector busiest = {study_fastest(study, TABLE_HEAPS, "gc_count", NULL, &its),
                                its.amount / its.seconds, true};
    json_t *row;
    size_t i;
    if (!(node.amount >= CONSTANTLY_PER_S))
        return (struct collector){0};
    if (its.amount >= CONSTANTLY_PER_S && busiest.per_s >= CONSTANTLY_PER_S)
        return busiest;
    busiest = (struct collector){NULL, CONSTANTLY_PER_S};
    json_array_foreach (sample_table(study->sample, TABLE_HEAPS), i, row) {
        double per_s =
            node.amount / node.seconds >= CONSTANTLY_PER_S ? untraced_rate(study, row) : 0;
        if (per_s >= busiest.per_s)
            busiest = (struct collector){row, per_s};
    }
    return busiest;
}

static bool is_driven_by_binaries(struct study *study, const json_t *process)
{
    double young = study_collections(study, study->lately, NULL, "binary vheap").count;
    double old = study_collections(study, study->lately, NULL, "old vheap full").count;
    double all = study_collections(study, study->lately, NULL, NULL).count;
    /* Untraced, the sign is that it holds far more in binaries than fits its heap. */
    return all ? young + old >= all / 2
               : field_number(process, "beam.vheap_bytes") >=
                     fmax(4 * field_number(process, "beam.young_bytes"), 32768);
}

static void say_how_often(struct study *study, struct collector collector)
{
    say(study, EVIDENCE, "%s collects %s%s times a second", study_row_name(collector.process).text,
        collector.traced ? "" : "at least ", COUNT(collector.per_s));
}

/* Enough to come down to about a hundred collections a second. */
static double room_factor(struct collector collector)
{
    return fmin(fmax(collector.per_s / 100, 8), 128);
}

void check_erlang_min_heap(struct study *study)
{
    struct collector collector = busiest_collector(study);
    if (is_driven_by_binaries(study, collector.process) || !collector.process ||
        study_collections(study, study->lately, NULL, "forced").count >
            study_gc(study, "count").amount / 2)
        return;
    double least = fmax(field_number(collector.process, "beam.min_heap_size"),
                        fmax(study_setting(study, "+hms"), 233));
    double words = fmax(field_number(collector.process, "beam.young_bytes") / WORD_BYTES, least);
    double wanted = ceil(fmax(fmin(words * room_factor(collector), 1e6), 4 * words) / 1e3) * 1e3;
    say(study, SUMMARY, "%s collects constantly: %s times a second",
        study_short_name(collector.process).text, COUNT(collector.per_s));
    say_how_often(study, collector);
    say(study, EVIDENCE, ", with a young heap of %s words and a min_heap_size of %s.", COUNT(words),
        COUNT(least));
    say(study, MEANING,
        "Its heap shrinks back after each collection, and is full again at once. "
        "Call this as the process starts; it then keeps %s.",
        BYTES(wanted * WORD_BYTES));
    say(study, REMEDY, "process_flag(min_heap_size, %.0f)", wanted);
}

void check_erlang_binary_gc(struct study *study)
{
    struct collector collector = busiest_collector(study);
    if (!is_driven_by_binaries(study, collector.process) || !collector.process)
        return;
    double words = fmax(study_setting(study, "+hmbs"), DEFAULT_VHEAP_WORDS);
    double wanted = ceil(words * fmin(room_factor(collector), 32) / 1e4) * 1e4;
    say(study, SUMMARY, "binaries make %s collect %s times a second",
        study_short_name(collector.process).text, COUNT(collector.per_s));
    say_how_often(study, collector);
    say(study, EVIDENCE,
        collector.traced ? ", and most collections are for a full binary vheap."
                         : ", and holds far more in binaries than in its heap.");
    say(study, MEANING,
        "It collects whenever it has taken on %s of shared binaries. Call this as "
        "the process starts; up to %s of them then wait to be freed.",
        BYTES(words * WORD_BYTES), BYTES(wanted * WORD_BYTES));
    say(study, REMEDY, "process_flag(min_bin_vheap_size, %.0f)", wanted);
}

void check_erlang_binary_memory(struct study *study)
{
    struct trend trend = study_trend(study, TABLE_GAUGES, study_gauge(study, "beam.memory.binary"),
                                     "value", 4, 64 * MIB);
    double total = field_number(study_gauge(study, "beam.memory.total"), "value"), most = 0;
    json_t *row, *holder = NULL;
    size_t i;
    if (!trend.steady || !(trend.to >= total / 3))
        return;
    json_array_foreach (sample_table(study->sample, TABLE_HEAPS), i, row)
        if (field_number(row, "beam.vheap_bytes") > fmax(most, trend.to / 10))
            most = field_number(holder = row, "beam.vheap_bytes");
    say(study, SUMMARY, "shared binaries keep growing: %s", BYTES(trend.to));
    say(study, EVIDENCE,
        "Binary memory rose steadily from %s to %s in %s, and is %s of the node's.",
        BYTES(trend.from), BYTES(trend.to), SECONDS(trend.seconds), PERCENT(trend.to / total));
    if (holder)
        say(study, EVIDENCE, " %s refers to %s.", study_row_name(holder).text, BYTES(most));
    say(study, MEANING,
        "A binary is freed only when every process that saw it has collected, and "
        "a small part of one keeps all of it alive.");
    say(study, REMEDY,
        "In %s, keep parts of large binaries through binary:copy/1, and hibernate "
        "when idle.",
        holder ? study_row_name(holder).text : "the processes or ETS tables that hold them");
}

bool is_coarse_ets_lock(const struct study *study, const json_t *row)
{
    (void)study;
    return field_is(row, "class", "db_tab") && field_is(row, "beam.write_concurrency", "false");
}

void check_erlang_ets(struct study *study)
{
    struct growth wait;
    const json_t *lock = study_fastest(study, TABLE_LOCKS, "wait_ns", is_coarse_ets_lock, &wait);
    struct growth collisions = study_growth(study, TABLE_LOCKS, lock, "collisions");
    if (!(wait.amount / 1e9 / wait.seconds >= 0.05 && wait.amount >= 1e8 &&
          field_number(lock, "collisions") >= 100))
        return;
    say(study, SUMMARY, "ETS table %s is contended, and has one lock",
        NAME(field_text(lock, "id"), 28));
    say(study, EVIDENCE, "Schedulers waited %s in %s for ETS table %s", SECONDS(wait.amount / 1e9),
        SECONDS(wait.seconds), field_text(lock, "id"));
    say(study, EVIDENCE, collisions.amount > 0 ? ", in %s collisions." : ".",
        COUNT(collisions.amount));
    say(study, MEANING,
        "Without write_concurrency, a write locks the whole table. Add this to "
        "the options of ets:new/2; it helps where the keys differ.");
    say(study, REMEDY, "{write_concurrency, auto}");
}
