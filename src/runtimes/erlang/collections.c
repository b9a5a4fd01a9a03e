#include "src/runtimes/erlang/collections.h"

#include "src/runtimes/erlang/keys.h"

enum { WORD_BYTES = 8, DEFAULT_VHEAP_WORDS = 46422, CONSTANTLY_PER_S = 1000, LONG_MAILBOX = 500 };

struct collector {
    const struct row *process;
    double per_s;
    bool traced;
};

/* Without tracing there is only the VM's count of minor collections since the last major one. */
static double untraced_rate(const struct rule_context *context, const struct row *row)
{
    const struct sample *previous = context->previous;
    double minors = beam_number(context, row, MINOR_GCS);
    if (!previous || !(minors > 0) || !(beam_number(context, row, REDUCTION_RATE) >= 1e5))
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
               : beam_number(context, process, VHEAP_BYTES) >=
                     fmax(4 * beam_number(context, process, YOUNG_BYTES), 32768);
}

/* More room would only hide a backlog, or what more urgent advice has found. */
static bool may_need_room(const struct rule_context *context, const struct row *process)
{
    return process && !(beam_number(context, process, MAILBOX) >= LONG_MAILBOX) &&
           !beam_is_blamed(context, process) && !beam_is_queue(context, process);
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

void check_erlang_min_heap(struct rule_context *context)
{
    struct collector collector = busiest_collector(context);
    if (is_driven_by_binaries(context, collector.process) ||
        !may_need_room(context, collector.process) ||
        rule_collections(context, context->lately, NULL, "forced").count >
            rule_gc(context, COL_COUNT).amount / 2)
        return;
    double least = fmax(beam_number(context, collector.process, MIN_HEAP_SIZE),
                        fmax(rule_setting(context, "+hms"), 233));
    double words = fmax(beam_number(context, collector.process, YOUNG_BYTES) / WORD_BYTES, least);
    double wanted = ceil(fmax(fmin(words * room_factor(collector), 1e6), 4 * words) / 1e3) * 1e3;
    say(context, SUMMARY, "%s collects constantly: %s times a second",
        rule_short_name(collector.process).text, COUNT(collector.per_s));
    blame(context, collector.process);
    context->piece.offers_memory = true;
    say_how_often(context, collector);
    say(context, EVIDENCE, ", with a young heap of %s words and a min_heap_size of %s.",
        COUNT(words), COUNT(least));
    say(context, MEANING,
        "Its heap shrinks back after each collection, and is full again at once. "
        "Call this as the process starts; it then keeps %s.",
        BYTES(wanted * WORD_BYTES));
    say(context, REMEDY, "process_flag(min_heap_size, %.0f)", wanted);
}

void check_erlang_binary_gc(struct rule_context *context)
{
    struct collector collector = busiest_collector(context);
    if (!is_driven_by_binaries(context, collector.process) ||
        !may_need_room(context, collector.process))
        return;
    double words = fmax(rule_setting(context, "+hmbs"), DEFAULT_VHEAP_WORDS);
    double wanted = ceil(words * fmin(room_factor(collector), 32) / 1e4) * 1e4;
    say(context, SUMMARY, "binaries make %s collect %s times a second",
        rule_short_name(collector.process).text, COUNT(collector.per_s));
    blame(context, collector.process);
    context->piece.offers_memory = true;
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
