#include "ui/cli/totals.h"

#include <stdlib.h>

#include "src/analysis/period.h"
#include "ui/cli/session.h"

/* A feed's `user` points at the place of its total, which stays valid as the list grows. */
static struct total *total_of(struct totals *totals, const struct feed *feed)
{
    return feed->user ? &totals->all[*(size_t *)feed->user] : NULL;
}

static void on_dropped(struct session *session, struct feed *feed)
{
    struct total *total = total_of(session->context, feed);
    if (total)
        *total = (struct total){.sample = period_close(total->period)};
    free(feed->user);
    feed->user = NULL;
}

static void on_sample(struct session *session, struct feed *feed)
{
    struct totals *totals = session->context;
    struct total *total = total_of(totals, feed);
    if (total && period_add(total->period, feed->latest))
        return;
    bool from_start = total || feed->source->settings.command || feed->latest->schema->from_start;
    on_dropped(session, feed);
    feed->user = must(malloc(sizeof(size_t)));
    *(size_t *)feed->user = totals->count;
    totals->all = must(reallocarray(totals->all, totals->count + 1, sizeof *totals->all));
    totals->all[totals->count++] = (struct total){period_new(feed->latest, from_start)};
}

static bool is_idle(const struct sample *sample)
{
    return !json_object_size(sample_table(sample, TABLE_GC)) &&
           !json_array_size(sample_table(sample, TABLE_HEAPS)) &&
           !(sample_sum(sample, TABLE_LOCKS, "wait_ns") > 0) &&
           !json_array_size(json_object_get(sample->data, "advice"));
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
