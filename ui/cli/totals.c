#include "ui/cli/totals.h"

#include <stdlib.h>

#include "src/advice/advisor.h"
#include "src/analysis/fold.h"
#include "src/analysis/period.h"
#include "src/runtimes/runtimes.h"
#include "ui/cli/session.h"

/* A feed's `user`. */
struct running_total {
    struct period *period;
    struct advisor *advisor;
    size_t order;
};

struct gathering {
    struct totals *totals;
    struct fold *fold;
    size_t begun, busy_count;
    bool wants_fold; /* beside the rest, or with no `overflow` in their place */
};

static bool is_idle(const struct sample *sample)
{
    return !sample->schema->is_tree && !row_is_filled(sample_row(sample, TABLE_GC)) &&
           !sample_rows(sample, TABLE_HEAPS)->count &&
           !(sample_sum(sample, TABLE_LOCKS, COL_WAIT_NS) > 0) && !sample->advice.count;
}

static void leave_out_idle(struct totals *totals)
{
    size_t kept = 0;
    for (size_t i = 0; i < totals->count; i++) {
        if (is_idle(totals->all[i].sample))
            sample_release(totals->all[i].sample);
        else
            totals->all[kept++] = totals->all[i];
    }
    totals->idle_count += totals->count - kept;
    totals->count = kept;
}

static int by_order(const void *a, const void *b)
{
    size_t first = ((const struct total *)a)->order, second = ((const struct total *)b)->order;
    return (first > second) - (first < second);
}

static void keep(struct totals *totals, struct total total)
{
    totals->all = must(reallocarray(totals->all, totals->count + 1, sizeof total));
    totals->all[totals->count++] = total;
    qsort(totals->all, totals->count, sizeof total, by_order);
}

static void let_go(struct totals *totals)
{
    for (size_t i = 0; i < totals->count; i++) {
        if (totals->overflow)
            totals->overflow(totals->context, totals->all[i].sample);
        sample_release(totals->all[i].sample);
    }
    totals->count = 0;
}

static void take_total(struct gathering *gathering, struct total total)
{
    struct totals *totals = gathering->totals;
    gathering->busy_count += !is_idle(total.sample);
    if (!totals->overflow || gathering->wants_fold)
        fold_add(gathering->fold, total.sample);
    keep(totals, total);
    if (gathering->busy_count)
        leave_out_idle(totals);
    gathering->wants_fold |= !totals->overflow && totals->count > totals->most;
    if ((gathering->wants_fold && !totals->overflow) || totals->count > totals->most)
        let_go(totals);
}

static void on_dropped(struct session *session, struct feed *feed)
{
    struct running_total *running = feed->user;
    if (!running)
        return;
    advisor_free(running->advisor);
    take_total(session->context,
               (struct total){.sample = period_close(running->period), .order = running->order});
    free(running);
    feed->user = NULL;
}

static struct running_total *begin_total(struct gathering *gathering, const struct schema *schema,
                                         bool from_start)
{
    const struct rule_set *rules = runtimes_rules(schema->runtime);
    struct running_total *running = must(malloc(sizeof *running));
    *running = (struct running_total){
        .period = period_new(from_start, advisor_pauses_one_heap(rules, schema)),
        .advisor = advisor_new(from_start ? ADVICE_SINCE_START : ADVICE_SINCE_FIRST, rules),
        .order = gathering->begun++};
    return running;
}

static void on_sample(struct session *session, struct feed *feed)
{
    struct gathering *gathering = session->context;
    const struct sample *sample = feed->latest;
    struct running_total *running = feed->user;
    if (!gathering->totals->overflow && !source_stands_for_target(feed))
        return;
    /* A tree that is watched or was recorded as one has its sum already. */
    if (source_has_sum(feed->source) && !gathering->begun)
        gathering->wants_fold = false;
    if (!running || !period_takes(running->period, sample)) {
        /* Counters that start again while they are watched are seen from their start. */
        bool from_start = running || feed->source->settings.command || sample->schema->from_start;
        on_dropped(session, feed);
        feed->user = running = begin_total(gathering, sample->schema, from_start);
    }
    period_add(running->period, sample,
               advisor_review(running->advisor, sample, period_last(running->period)));
}

int totals_gather(struct totals *totals, const struct source_settings *settings)
{
    struct source_settings skimming = *settings;
    struct gathering gathering = {
        .totals = totals, .fold = fold_new(), .wants_fold = settings->tree == TREE_ALWAYS};
    struct session session = {.sample = on_sample, .dropped = on_dropped, .context = &gathering};
    skimming.skim = true;
    int status = session_run(&session, &skimming);
    const struct sample *sum = fold_close(gathering.fold);
    if (gathering.wants_fold && sum) {
        keep(totals, (struct total){.sample = sum, .order = gathering.begun});
        totals->idle_count = 0;
    } else {
        sample_release(sum);
    }
    return status;
}

void totals_free(struct totals *totals)
{
    for (size_t i = 0; i < totals->count; i++)
        sample_release(totals->all[i].sample);
    free(totals->all);
}
