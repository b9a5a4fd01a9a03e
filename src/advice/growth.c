#include "src/advice/growth.h"

/* Keeps whichever has grown the most: what is in `worst`, or this row. */
static bool leaks_more(struct rule_context *context, const struct row *row, struct trend *worst)
{
    struct trend trend = rule_trend(context, row, COL_LIVE_BYTES, 10, 8 * MIB);
    bool more = trend.to - trend.from > worst->to - worst->from;
    *worst = more ? trend : *worst;
    return more;
}

static void say_how_to_find_leak(struct rule_context *context, const struct row *heap)
{
    if (context->runtime->say_how_to_find_leak)
        context->runtime->say_how_to_find_leak(context);
    else
        say(context, REMEDY,
            "Look in %s for a cache, list or queue that is never trimmed, and give "
            "it a bound.",
            heap ? rule_row_name(heap).text : "the program");
}

void check_live_growth(struct rule_context *context)
{
    const struct row *gc = sample_row(context->sample, TABLE_GC), *heap = NULL;
    struct trend worst = {0};
    size_t followed = 0;
    /* Where the whole heap is measured, a space of it may fill with what is only not yet swept. */
    if (!leaks_more(context, gc, &worst) && !row_has(gc, COL_LIVE_BYTES))
        FOR_ROWS (row, rule_rows(context, TABLE_HEAPS))
            if (row_number(row, COL_LIVE_BYTES) >= MIB && followed++ < MAX_SERIES / 4 &&
                leaks_more(context, row, &worst))
                heap = row;
    if (!worst.steady)
        return;
    double rate = (worst.to - worst.from) / worst.seconds;
    blame(context, heap);
    say(context, SUMMARY, "live data of %s keeps growing: %s a minute",
        heap ? rule_short_name(heap).text : "the heap", BYTES(rate * 60));
    say(context, EVIDENCE, "What survives collection in %s rose steadily from %s to %s in %s.",
        heap ? rule_row_name(heap).text : "the heap", BYTES(worst.from), BYTES(worst.to),
        SECONDS(worst.seconds));
    say(context, MEANING,
        "Unless the program is still warming up, it holds on to more and more "
        "data. No setting of the collector frees what is still referred to.");
    say_how_to_find_leak(context, heap);
}
