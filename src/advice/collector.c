#include "src/advice/collector.h"

#include "src/advice/stacks.h"

/* Where each process collects its own heap, a busy machine has many pauses going on at once. */
static double parallel_pauses(const struct rule_context *context)
{
    const struct row *host = sample_row(context->sample, TABLE_HOST);
    double cores = row_number(host, COL_CPU_NS_PER_S) / 1e9;
    if (!rule_set_pauses_one_heap(context->runtime, context->sample->schema))
        return 1;
    if (isnan(cores))
        cores = row_number(host, COL_CPU_NS) / (row_number(host, COL_AGE_NS) + 1e9);
    return fmax(cores, 1);
}

static void say_main_reason(struct rule_context *context)
{
    struct growth growth;
    const struct row *row = rule_fastest(context, TABLE_REASONS, COL_COUNT, NULL, &growth);
    if (row)
        say(context, EVIDENCE, " The most frequent is %s, for \"%s\" (%s).",
            NAME(row_text(row, COL_KIND), 40), NAME(row_text(row, COL_REASON), 60),
            COUNT(growth.amount));
}

struct allocator rule_top_allocator(struct rule_context *context)
{
    struct growth its;
    struct growth all = rule_growth(context, sample_about(context->sample, TABLE_ALLOCATIONS)->sums,
                                    COL_ALLOCATED_BYTES);
    const struct row *row =
        rule_fastest(context, TABLE_ALLOCATIONS, COL_ALLOCATED_BYTES, NULL, &its);
    double share = fmin(its.amount / its.seconds / (all.amount / all.seconds), 1);
    bool stands_out = row_has(row, COL_SITE) && all.amount > 0 && share >= 0.2;
    return (struct allocator){.row = stands_out ? row : NULL, .share = share};
}

void say_allocator(struct rule_context *context, struct allocator allocator)
{
    if (!allocator.row)
        return;
    blame(context, allocator.row);
    say(context, EVIDENCE, " %s of the bytes are allocated in ", PERCENT(allocator.share));
    say_stack(context, EVIDENCE, allocator.row);
    say(context, EVIDENCE, ".");
}

void check_gc_time(struct rule_context *context)
{
    struct growth count = rule_gc(context, COL_COUNT), time = rule_gc(context, COL_TIME_NS);
    struct growth pause = rule_gc(context, COL_PAUSE_NS),
                  spent = isnan(pause.amount) ? time : pause;
    double share = spent.amount / 1e9 / spent.seconds, cores = parallel_pauses(context);
    struct allocator allocator = rule_top_allocator(context);
    rule_collections(context, context->lately, NULL, NULL);
    if (!(share / cores >= 0.15 && spent.amount >= 0.25e9 && count.amount >= 10))
        return;
    say(context, SUMMARY, "%s of the time goes to garbage collection", PERCENT(share / cores));
    say(context, EVIDENCE, "%s collections in %s. %s of %s went to %s", COUNT(count.amount),
        SECONDS(count.seconds), SECONDS(spent.amount / 1e9), SECONDS(spent.seconds),
        isnan(pause.amount) ? "the collector" : "their pauses");
    say(context, EVIDENCE, cores >= 1.05 ? ", on %s busy cores." : ".", COUNT(cores));
    say_main_reason(context);
    say_allocator(context, allocator);
    if (context->gc_remedy) {
        FOR_ADVICE (cause, context->given)
            context->piece.offers_memory |=
                cause->remedy == context->gc_remedy && cause->offers_memory;
        say(context, MEANING, "The advice above names the cause, and this is its remedy.");
        say(context, REMEDY, "%s", context->gc_remedy);
        return;
    }
    say(context, MEANING, "The program allocates faster than its heap is sized for.");
    context->piece.offers_memory = true;
    if (context->runtime->say_more_heap)
        context->runtime->say_more_heap(context);
    else if (allocator.row)
        say(context, REMEDY, "Allocate less in %s, or give the heap more room.",
            NAME(rule_culprit_frame(context, allocator.row, COL_ALLOCATED_BYTES), 100));
    else
        say(context, REMEDY,
            "Allocate less, or give the heap more room. To see which one collects: "
            "gctop -b --deep --pane heaps --sort gc_time_ns_per_s %.0f",
            context->sample->schema->pid);
}

void check_explicit_gc(struct rule_context *context)
{
    static const struct explicit_gc any = {.reason = "explicit",
                                           .enough = 5,
                                           .call = "the program",
                                           .note = "",
                                           .remedy = "Remove the calls that ask for a collection."};
    const struct explicit_gc *way =
        context->runtime->explicit_gc ? context->runtime->explicit_gc : &any;
    const char *declared = context->sample->schema->explicit_reason;
    struct collections asked =
        rule_rare_collections(context, NULL, *declared ? declared : way->reason, way->enough);
    /* Now and then, and cheaply, is no problem. */
    if (asked.count < way->enough || !(isnan(asked.time_s) ? asked.count / asked.seconds >= 0.1
                                                           : asked.time_s / asked.seconds >= 0.005))
        return;
    say(context, SUMMARY, "%s forced %s collections in %s", way->call, COUNT(asked.count),
        SECONDS(asked.seconds));
    say(context, EVIDENCE, "%s collections in %s were asked for by %s", COUNT(asked.count),
        SECONDS(asked.seconds), way->call);
    say_their_time(context, asked);
    say(context, EVIDENCE, ".");
    say(context, MEANING, "Each goes through the whole heap, whether or not memory is short.%s",
        way->note);
    say(context, REMEDY, "%s", way->remedy);
}
