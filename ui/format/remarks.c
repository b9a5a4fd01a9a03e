#include "ui/format/remarks.h"

#include <stdarg.h>
#include <string.h>

#include "ui/format/figure.h"

/* A figure that is younger than this passes for fresh. */
#define STALE_NS 2e9

void remarks_add(char out[static TEXT_BYTES], const char *separator, const char *format, ...)
{
    char part[TEXT_BYTES];
    size_t length = strlen(out);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);
    if (length && out[length - 1] == '.' && *separator == ';')
        length--;
    snprintf(out + length, TEXT_BYTES - length, "%s%s", length ? separator : "", part);
}

const char *remarks_title(const struct sample *sample, enum table_id table)
{
    const char *title = sample_family_about(sample, table)->title;
    return title ? title : sample->schema->tables[table]->title;
}

static bool is_filtered(const struct query *query, const struct sample *sample, enum table_id table)
{
    return query_filters(query, sample->schema->tables[table]->family);
}

void remarks_extent(char out[static TEXT_BYTES], const struct query *query,
                    const struct sample *sample, enum table_id table, size_t shown)
{
    const struct about *about = sample_family_about(sample, table);
    const char *grouping = sample->schema->tables[table]->grouping;
    double population = sample_population(sample, table);
    *out = '\0';
    if (grouping)
        remarks_add(out, ", ", "by %s", grouping);
    if (is_filtered(query, sample, table)) {
        const struct pattern *pattern = query_pattern(query, sample->schema->tables[table]->family);
        /* The agent counts the matches of one plain text. */
        bool counted =
            !pattern || (pattern_count_wanted(pattern) == 1 && !pattern_excludes(pattern));
        double matched =
            counted ? fmax(sample_about(sample, table)->matched, (double)shown) : (double)shown;
        remarks_add(out, ", ", "%s%s of %s match",
                    counted || sample_is_whole(sample, table) ? "" : "at least ",
                    figure_in_full(matched).text, figure_in_full(population).text);
    } else if (shown && (double)shown < population && table != TABLE_RECENT) {
        remarks_add(out, ", ", "top %zu of %s", shown, figure_in_full(population).text);
    }
    if (about->age_ns >= STALE_NS)
        remarks_add(out, ", ", "ranked %s ago", FIGURE(about->age_ns, UNIT_NS));
    if (shown && sample_rows(sample, table)->count && about->lower_bound)
        remarks_add(out, ", ", "lower bounds");
    if (table == TABLE_MEMORY && row_has(rows_at(sample_rows(sample, table), 0), COL_AGE_NS))
        remarks_add(out, ", ", "read %s ago",
                    figure_age(row_number(sample_rows(sample, table)->at[0], COL_AGE_NS)).text);
    if (about->dropped > 0)
        remarks_add(out, ", ", "%s not counted", FIGURE(about->dropped, UNIT_COUNT));
}

static const char *why_empty(const struct query *query, const struct sample *sample,
                             enum table_id table)
{
    if (is_filtered(query, sample, table) && sample_population(sample, table) > 0)
        return "nothing matches the filter";
    if (sample_lacks_deep(sample, table))
        return "needs deep probes";
    if (!sample_has_table(sample, table) && sample->schema->tables[table]->family != table &&
        table != TABLE_LOCK_CLASSES)
        return table == TABLE_LOCK_OWNERS ? "the agent has not sent locks by owner"
                                          : "the agent has not sent this grouping";
    if (!sample_has_table(sample, table))
        return "this runtime's agent does not report any";
    if (table == TABLE_REASONS || table == TABLE_PHASES || table == TABLE_RECENT)
        return "no collection has been seen yet";
    return sample->schema->tables[table]->family == TABLE_LOCKS ? "no lock has been counted yet"
                                                                : "none so far";
}

void remarks_caveat(char out[static TEXT_BYTES], const struct figure_note *note)
{
    *out = '\0';
    if (note && note->covers)
        remarks_add(out, ", ", "%s", note->covers);
    if (note && note->age_ns >= STALE_NS)
        remarks_add(out, ", ", "%s old", figure_age(note->age_ns).text);
}

/* Columns that share a caveat are named together: "HEAP, USED: 12s old". */
static void add_caveats(char out[static TEXT_BYTES], const struct sample *sample,
                        enum table_id table)
{
    char caveat[TEXT_BYTES], pending[TEXT_BYTES] = "";
    FOR_COLUMNS (column, sample->schema->tables[table]) {
        remarks_caveat(caveat, sample_figure_note(sample, table, column->id));
        if (!*caveat)
            continue;
        bool same = strcmp(caveat, pending) == 0;
        if (*pending && !same)
            remarks_add(out, ": ", "%s", pending);
        remarks_add(out, same ? ", " : "; ", "%s", column->label);
        memcpy(pending, caveat, strlen(caveat) + 1);
    }
    if (*pending)
        remarks_add(out, ": ", "%s", pending);
}

void remarks_notes(char out[static TEXT_BYTES], const struct query *query,
                   const struct sample *sample, enum table_id table, size_t shown,
                   const char *deep_switch)
{
    const struct about *own = sample_about(sample, table);
    const char *note = sample_family_about(sample, table)->note;
    bool ascending;
    const struct column *sort = query_order(query, sample->schema->tables[table], &ascending);
    const struct figure_note *on_sort =
        sort ? sample_figure_note(sample, table, sort->of ? sort->of : sort->id) : NULL;
    *out = '\0';
    if (on_sort && on_sort->shown_only)
        remarks_add(out, "; ", "%s is read for shown rows only, so this is not the whole ranking",
                    sort->label);
    if (deep_switch && sample_lacks_deep(sample, table) && sample->deep.adds)
        remarks_add(out, "; ", "%s adds %s (cost: %s)", deep_switch, sample->deep.adds,
                    sample->deep.cost ? sample->deep.cost : "not stated");
    if (note)
        remarks_add(out, "; ", "%s", note);
    if (shown)
        add_caveats(out, sample, table);
    if (own->partial)
        remarks_add(out, "; ", "added up from the locks that the agent sent, not from all");
    if (query_is_partial(query, sample, table, shown))
        remarks_add(out, "; ", "partial: only the rows that were recorded are ranked");
    if (own->from_first_seen)
        remarks_add(out, "; ", "some rows count from when they were first seen");
    bool counts_locks =
        sample->schema->tables[table]->family == TABLE_LOCKS && sample_has_table(sample, table);
    if (!shown && (!*out || counts_locks || is_filtered(query, sample, table)))
        remarks_add(out, "; ", "%s", why_empty(query, sample, table));
}

void remarks_deadlock(char out[static TEXT_BYTES], const struct deadlock *deadlock)
{
    snprintf(out, TEXT_BYTES, "deadlock:");
    for (size_t i = 0; i < deadlock->length; i++) {
        const struct deadlock_step *step = &deadlock->cycle[i];
        remarks_add(out, i ? ", held by " : " ", "%s%s waits for %s",
                    step->thread ? step->thread : "-", i ? ", which" : "",
                    step->waiting_on ? step->waiting_on : "-");
        if (step->site)
            remarks_add(out, " ", "at %s", step->site);
    }
    remarks_add(out, ", ", "held by the first");
}
