#include "ui/cli/totals.h"

#include <stdlib.h>

#include "src/advice/advisor.h"
#include "src/analysis/period.h"
#include "src/runtimes/runtimes.h"
#include "ui/cli/session.h"

/* A feed's `user` points at the place of its total, which stays valid as the list grows. */
static struct total *total_of(struct totals *totals, const struct feed *feed)
{
    return feed->user ? &totals->all[*(size_t *)feed->user] : NULL;
}

static void on_dropped(struct session *session, struct feed *feed)
{
    struct total *total = total_of(session->context, feed);
    if (total) {
        advisor_free(total->advisor);
        *total = (struct total){.sample = period_close(total->period)};
    }
    free(feed->user);
    feed->user = NULL;
}

static struct total *begin_total(struct totals *totals, struct feed *feed, bool from_start)
{
    const struct schema *schema = feed->latest->schema;
    const struct rule_set *rules = runtimes_rules(schema->runtime);
    feed->user = must(malloc(sizeof(size_t)));
    *(size_t *)feed->user = totals->count;
    totals->all = must(reallocarray(totals->all, totals->count + 1, sizeof *totals->all));
    totals->all[totals->count] = (struct total){
        .period = period_new(from_start, advisor_pauses_one_heap(rules, schema)),
        .advisor = advisor_new(from_start ? ADVICE_SINCE_START : ADVICE_SINCE_FIRST, rules)};
    return &totals->all[totals->count++];
}

static void on_sample(struct session *session, struct feed *feed)
{
    const struct sample *sample = feed->latest;
    struct total *total = total_of(session->context, feed);
    if (!total || !period_takes(total->period, sample)) {
        /* Counters that start again while they are watched are seen from their start. */
        bool from_start = total || feed->source->settings.command || sample->schema->from_start;
        on_dropped(session, feed);
        total = begin_total(session->context, feed, from_start);
    }
    period_add(total->period, sample,
               advisor_review(total->advisor, sample, period_last(total->period)));
}

static bool is_idle(const struct sample *sample)
{
    return !row_is_filled(sample_row(sample, TABLE_GC)) &&
           !sample_rows(sample, TABLE_HEAPS)->count &&
           !(sample_sum(sample, TABLE_LOCKS, COL_WAIT_NS) > 0) && !sample->advice.count;
}

static void leave_out_idle(struct totals *totals)
{
    size_t busy = 0, kept = 0;
    for (size_t i = 0; i < totals->count; i++)
        busy += !is_idle(totals->all[i].sample);
    for (size_t i = 0; i < totals->count; i++) {
        if (busy && is_idle(totals->all[i].sample))
            sample_release(totals->all[i].sample);
        else
            totals->all[kept++] = totals->all[i];
    }
    totals->idle_count = totals->count - kept;
    totals->count = kept;
}

int totals_gather(struct totals *totals, const struct source_settings *settings)
{
    struct source_settings skimming = *settings;
    struct session session = {.sample = on_sample, .dropped = on_dropped, .context = totals};
    *totals = (struct totals){0};
    skimming.skim = true;
    int status = session_run(&session, &skimming);
    leave_out_idle(totals);
    return status;
}

void totals_free(struct totals *totals)
{
    for (size_t i = 0; i < totals->count; i++)
        sample_release(totals->all[i].sample);
    free(totals->all);
}
