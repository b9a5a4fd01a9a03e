#include "src/runtimes/ruby/memory.h"

#include "src/advice/growth.h"
#include "src/runtimes/ruby/keys.h"

/* A server that collects between requests also disables the collector, but does not grow. */
void check_ruby_gc_disabled(struct rule_context *context)
{
    const struct row *gauge = rule_gauge(context, GC_DISABLED);
    const struct row *host = sample_row(context->sample, TABLE_HOST);
    struct trend rss = rule_trend(context, host, COL_RSS_BYTES, 5, 16 * MIB);
    struct growth collections = rule_gc(context, COL_COUNT);
    if (row_number(gauge, COL_VALUE) != 1 || !rss.steady ||
        collections.amount > collections.seconds / 5)
        return;
    say(context, SUMMARY, "the collector is disabled, and RSS grows %s a minute",
        BYTES(60 * trend_rate(rss)));
    say(context, EVIDENCE, "GC.disable is in force. Resident memory rose from %s to %s in %s.",
        BYTES(rss.from), BYTES(rss.to), SECONDS(rss.seconds));
    say_time_left(context, rss, NAN, "");
    say(context, MEANING,
        "Ruby frees nothing until GC.enable, so all garbage piles up, and it seldom gives "
        "the memory back afterwards.");
    say(context, REMEDY,
        "Remove the call, or keep it around short work only. To find it: grep -rn GC.disable . "
        "$(bundle list --paths)");
}

/* Only a major collection frees the malloc memory of old garbage, and this is its growth since one.
 */
double ruby_uncollected_bytes(const struct rule_context *context)
{
    return row_number(rule_gauge(context, OLDMALLOC_BYTES), COL_VALUE);
}

void say_how_to_find_ruby_leak(struct rule_context *context)
{
    if (!rule_rows(context, TABLE_ALLOCATIONS)->count)
        say(context, REMEDY, "Under `gctop run`, --deep names the line that keeps the memory. ");
    say(context, REMEDY,
        "To see which classes grow, log this twice, a minute apart: "
        "ObjectSpace.each_object(Object).map(&:class).tally.max_by(10, &:last)");
}
