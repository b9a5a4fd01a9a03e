/* The rules for the BEAM. */
#include "src/runtimes/erlang/rules.h"

enum { WORD_BYTES = 8, DEFAULT_VHEAP_WORDS = 46422, CONSTANTLY_PER_S = 1000 };

enum key {
    MAILBOX,
    FUNCTION,
    MINOR_GCS,
    REDUCTION_RATE,
    VHEAP_BYTES,
    YOUNG_BYTES,
    MIN_HEAP_SIZE,
    WRITE_CONCURRENCY,
    BINARY_MEMORY,
    TOTAL_MEMORY
};

static const struct rule_key keys[] = {
    [MAILBOX] = {.table = TABLE_HEAPS, .key = "beam.mailbox"},
    [FUNCTION] = {.table = TABLE_HEAPS, .key = "beam.function"},
    [MINOR_GCS] = {.table = TABLE_HEAPS, .key = "beam.minor_gcs"},
    [REDUCTION_RATE] = {.table = TABLE_HEAPS, .key = "beam.reductions_per_s"},
    [VHEAP_BYTES] = {.table = TABLE_HEAPS, .key = "beam.vheap_bytes"},
    [YOUNG_BYTES] = {.table = TABLE_HEAPS, .key = "beam.young_bytes"},
    [MIN_HEAP_SIZE] = {.table = TABLE_HEAPS, .key = "beam.min_heap_size"},
    [WRITE_CONCURRENCY] = {.table = TABLE_LOCKS, .key = "beam.write_concurrency", .optional = true},
    [BINARY_MEMORY] = {.table = TABLE_GAUGES, .key = "beam.memory.binary"},
    [TOTAL_MEMORY] = {.table = TABLE_GAUGES, .key = "beam.memory.total"},
};

static void check_erlang_mailbox(struct rule_context *context)
{
    struct trend worst = {0};
    const struct row *process = NULL;
    size_t followed = 0;
    FOR_ROWS (row, rule_rows(context, TABLE_HEAPS)) {
        if (!(row_number(row, rule_column(context, MAILBOX)) >= 100) ||
            followed++ >= MAX_SERIES / 4)
            continue;
        struct trend trend = rule_trend(context, row, rule_column(context, MAILBOX), 2, 1000);
        if (trend.steady && trend.to > worst.to) {
            worst = trend;
            process = row;
        }
    }
    if (!process)
        return;
    double rate = (worst.to - worst.from) / worst.seconds;
    blame(context, process);
    say(context, SUMMARY, "the mailbox of %s keeps growing: %s messages",
        rule_short_name(process).text, COUNT(worst.to));
    say(context, EVIDENCE,
        "The mailbox of %s grew steadily from %s to %s messages in %s, %s a second.",
        rule_row_name(process).text, COUNT(worst.from), COUNT(worst.to), SECONDS(worst.seconds),
        COUNT(rate));
    if (row_text(process, rule_column(context, FUNCTION)))
        say(context, EVIDENCE, " It is in %s.", row_text(process, rule_column(context, FUNCTION)));
    say(context, MEANING,
        "It gets messages faster than it handles them, or never receives some. "
        "Its delay and its memory grow until the node fails.");
    say(context, REMEDY,
        "Make the senders wait (call instead of cast), spread the work over more "
        "processes, or add a receive clause for the messages that match none.");
}

struct collector {
    const struct row *process;
    double per_s;
    bool traced;
};

/* Without tracing there is only the VM's count of minor collections since the last major one. */
static double untraced_rate(const struct rule_context *context, const struct row *row)
{
    const struct sample *previous = context->previous;
    double minors = row_number(row, rule_column(context, MINOR_GCS));
    if (!previous || !(minors > 0) ||
        !(row_number(row, rule_column(context, REDUCTION_RATE)) >= 1e5))
        return NAN;
    double before = row_number(rows_find(sample_rows(previous, TABLE_HEAPS), row),
                               rule_column(context, MINOR_GCS));
    double seconds = (context->sample->uptime_ns - previous->uptime_ns) / 1e9;
    return seconds > 0.05 ? (minors < before ? minors : minors - before) / seconds : NAN;
}

/* The process that collects the most often, if it does so constantly. */
static struct collector busiest_collector(struct rule_context *context)
{
    struct growth node = rule_gc(context, COL_COUNT), its;
    struct collector busiest = {
        .process = rule_fastest(context, TABLE_HEAPS, COL_GC_COUNT, NULL, &its), .traced = true};
    busiest.per_s = its.amount / its.seconds;
    if (!(node.amount >= CONSTANTLY_PER_S))
        return (struct collector){0};
    if (its.amount >= CONSTANTLY_PER_S && busiest.per_s >= CONSTANTLY_PER_S)
        return busiest;
    busiest = (struct collector){.per_s = CONSTANTLY_PER_S};
    FOR_ROWS (row, rule_rows(context, TABLE_HEAPS)) {
        double per_s =
            node.amount / node.seconds >= CONSTANTLY_PER_S ? untraced_rate(context, row) : 0;
        if (per_s >= busiest.per_s)
            busiest = (struct collector){.process = row, .per_s = per_s};
    }
    return busiest;
}

static bool is_driven_by_binaries(struct rule_context *context, const struct row *process)
{
    double young = rule_collections(context, context->lately, NULL, "binary vheap").count;
    double old = rule_collections(context, context->lately, NULL, "old vheap full").count;
    double all = rule_collections(context, context->lately, NULL, NULL).count;
    /* Untraced, the sign is that it holds far more in binaries than fits its heap. */
    return all ? young + old >= all / 2
               : row_number(process, rule_column(context, VHEAP_BYTES)) >=
                     fmax(4 * row_number(process, rule_column(context, YOUNG_BYTES)), 32768);
}

static void say_how_often(struct rule_context *context, struct collector collector)
{
    say(context, EVIDENCE, "%s collects %s%s times a second", rule_row_name(collector.process).text,
        collector.traced ? "" : "at least ", COUNT(collector.per_s));
}

/* Enough to come down to about a hundred collections a second. */
static double room_factor(struct collector collector)
{
    return fmin(fmax(collector.per_s / 100, 8), 128);
}

static void check_erlang_min_heap(struct rule_context *context)
{
    struct collector collector = busiest_collector(context);
    if (is_driven_by_binaries(context, collector.process) || !collector.process ||
        rule_collections(context, context->lately, NULL, "forced").count >
            rule_gc(context, COL_COUNT).amount / 2)
        return;
    double least = fmax(row_number(collector.process, rule_column(context, MIN_HEAP_SIZE)),
                        fmax(rule_setting(context, "+hms"), 233));
    double words =
        fmax(row_number(collector.process, rule_column(context, YOUNG_BYTES)) / WORD_BYTES, least);
    double wanted = ceil(fmax(fmin(words * room_factor(collector), 1e6), 4 * words) / 1e3) * 1e3;
    say(context, SUMMARY, "%s collects constantly: %s times a second",
        rule_short_name(collector.process).text, COUNT(collector.per_s));
    blame(context, collector.process);
    say_how_often(context, collector);
    say(context, EVIDENCE, ", with a young heap of %s words and a min_heap_size of %s.",
        COUNT(words), COUNT(least));
    say(context, MEANING,
        "Its heap shrinks back after each collection, and is full again at once. "
        "Call this as the process starts; it then keeps %s.",
        BYTES(wanted * WORD_BYTES));
    say(context, REMEDY, "process_flag(min_heap_size, %.0f)", wanted);
}

static void check_erlang_binary_gc(struct rule_context *context)
{
    struct collector collector = busiest_collector(context);
    if (!is_driven_by_binaries(context, collector.process) || !collector.process)
        return;
    double words = fmax(rule_setting(context, "+hmbs"), DEFAULT_VHEAP_WORDS);
    double wanted = ceil(words * fmin(room_factor(collector), 32) / 1e4) * 1e4;
    say(context, SUMMARY, "binaries make %s collect %s times a second",
        rule_short_name(collector.process).text, COUNT(collector.per_s));
    blame(context, collector.process);
    say_how_often(context, collector);
    say(context, EVIDENCE,
        collector.traced ? ", and most collections are for a full binary vheap."
                         : ", and holds far more in binaries than in its heap.");
    say(context, MEANING,
        "It collects whenever it has taken on %s of shared binaries. Call this as "
        "the process starts; up to %s of them then wait to be freed.",
        BYTES(words * WORD_BYTES), BYTES(wanted * WORD_BYTES));
    say(context, REMEDY, "process_flag(min_bin_vheap_size, %.0f)", wanted);
}

static void check_erlang_binary_memory(struct rule_context *context)
{
    struct trend trend =
        rule_trend(context, rule_gauge(context, BINARY_MEMORY), COL_VALUE, 4, 64 * MIB);
    double total = row_number(rule_gauge(context, TOTAL_MEMORY), COL_VALUE), most = 0;
    const struct row *holder = NULL;
    if (!trend.steady || !(trend.to >= total / 3))
        return;
    FOR_ROWS (row, rule_rows(context, TABLE_HEAPS))
        if (row_number(row, rule_column(context, VHEAP_BYTES)) > fmax(most, trend.to / 10))
            most = row_number(holder = row, rule_column(context, VHEAP_BYTES));
    blame(context, holder);
    say(context, SUMMARY, "shared binaries keep growing: %s", BYTES(trend.to));
    say(context, EVIDENCE,
        "Binary memory rose steadily from %s to %s in %s, and is %s of the node's.",
        BYTES(trend.from), BYTES(trend.to), SECONDS(trend.seconds), PERCENT(trend.to / total));
    if (holder)
        say(context, EVIDENCE, " %s refers to %s.", rule_row_name(holder).text, BYTES(most));
    say(context, MEANING,
        "A binary is freed only when every process that saw it has collected, and "
        "a small part of one keeps all of it alive.");
    say(context, REMEDY,
        "In %s, keep parts of large binaries through binary:copy/1, and hibernate "
        "when idle.",
        holder ? rule_row_name(holder).text : "the processes or ETS tables that hold them");
}

static bool is_coarse_ets_lock(const struct rule_context *context, const struct row *row)
{
    return row_text_is(row, COL_CLASS, "db_tab") &&
           row_text_is(row, rule_column(context, WRITE_CONCURRENCY), "false");
}

static void check_erlang_ets(struct rule_context *context)
{
    struct growth wait;
    const struct row *lock =
        rule_fastest(context, TABLE_LOCKS, COL_WAIT_NS, is_coarse_ets_lock, &wait);
    struct growth collisions = rule_growth(context, lock, COL_COLLISIONS);
    if (!(wait.amount / 1e9 / wait.seconds >= 0.05 && wait.amount >= 1e8 &&
          row_number(lock, COL_COLLISIONS) >= 100))
        return;
    blame(context, lock);
    say(context, SUMMARY, "ETS table %s is contended, and has one lock",
        NAME(row_text(lock, COL_ID), 28));
    say(context, EVIDENCE, "Schedulers waited %s in %s for ETS table %s",
        SECONDS(wait.amount / 1e9), SECONDS(wait.seconds), row_text(lock, COL_ID));
    say(context, EVIDENCE, collisions.amount > 0 ? ", in %s collisions." : ".",
        COUNT(collisions.amount));
    say(context, MEANING,
        "Without write_concurrency, a write locks the whole table. Add this to "
        "the options of ets:new/2; it helps where the keys differ.");
    say(context, REMEDY, "{write_concurrency, auto}");
}

static const struct rule rules[] = {
    {.name = "erlang_mailbox",
     .check = check_erlang_mailbox,
     .rank = RANK_FAULT,
     .reads = {{.table = TABLE_HEAPS, .key = MAILBOX, .rows = 3}}},
    {.name = "erlang_binary_memory",
     .check = check_erlang_binary_memory,
     .rank = RANK_FAULT,
     .reads = {{.table = TABLE_HEAPS, .key = VHEAP_BYTES, .rows = 3}}},
    {.name = "erlang_ets", .check = check_erlang_ets, .rank = RANK_CONTENTION},
    {.name = "erlang_binary_gc",
     .check = check_erlang_binary_gc,
     .rank = RANK_SETTING,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_HEAPS, .key = REDUCTION_RATE, .rows = 3}}},
    {.name = "erlang_min_heap",
     .check = check_erlang_min_heap,
     .rank = RANK_SETTING,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_HEAPS, .column = COL_GC_COUNT_PER_S, .rows = 3}}},
};

static const struct explicit_gc explicit_gc = {
    .reason = "forced",
    .enough = 100,
    .call = "garbage_collect",
    .note = "",
    .remedy = "Remove the calls. To find them: grep -rn garbage_collect .",
};

const struct rule_set erlang_rules = {
    .rules = rules,
    .rule_count = LENGTH(rules),
    .keys = keys,
    .key_count = LENGTH(keys),
    .explicit_gc = &explicit_gc,
    .pauses_one_heap = true,
    .claims_lock = is_coarse_ets_lock,
};
