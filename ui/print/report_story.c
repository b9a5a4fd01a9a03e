#include "ui/print/report_story.h"

#include <string.h>

#include "src/analysis/timeline.h"
#include "src/base/timestamp.h"
#include "ui/format/figure.h"
#include "ui/format/text.h"

enum { LABEL_CELLS = 22, CELL = 8, MOST_MOVEMENTS = 14 };

static void put_sparkline(FILE *out, const struct timeline_figure *figure, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double height = (figure->marks[i] - figure->least) / (figure->peak - figure->least);
        int level = isnan(height) ? 0 : 1 + (int)round(7 * fmin(fmax(height, 0), 1));
        fputs(text_glyphs()->levels[level], out);
    }
}

static void put_movement(FILE *out, const struct timeline_figure *figure, size_t mark_count)
{
    const double values[] = {figure->first, figure->peak, figure->last};
    char label[TEXT_BYTES];
    int cells = text_fit(label, figure->label, LABEL_CELLS);
    fprintf(out, "%s%*s", label, LABEL_CELLS - cells, "");
    for (size_t i = 0; i < LENGTH(values); i++) {
        struct figure text = figure_with_sign(values[i], figure->unit);
        fprintf(out, "%*s%s", CELL - text_width(text.text), "", text.text);
    }
    fprintf(out, "  %s  ", timestamp_clock(figure->peak_ms).text);
    put_sparkline(out, figure, mark_count);
    fputc('\n', out);
}

void report_print_movements(const struct printer *printer, const struct sample *totals)
{
    const struct timeline *timeline = &totals->period->timeline;
    size_t printed = 0;
    for (size_t i = 0; i < timeline->figure_count && printed < MOST_MOVEMENTS; i++) {
        if (!timeline_has_moved(&timeline->figures[i]))
            continue;
        if (!printed++)
            fprintf(printer->out, "\n%-*s%*s%*s%*s  PEAK AT\n", LABEL_CELLS, "What moved", CELL,
                    "FIRST", CELL, "PEAK", CELL, "LAST");
        put_movement(printer->out, &timeline->figures[i], timeline->mark_count);
    }
}

/* The totals, unless one moment was far worse than they are. */
static const struct sample *telling_sample(const struct sample *totals, enum table_id table)
{
    const struct sample *worst = totals->period->timeline.worst[table].sample;
    double severity = totals->period->timeline.worst[table].severity;
    return worst && severity > 2 * timeline_severity(totals, table) ? worst : totals;
}

/* Locks stay in even if empty, for their note: no waiting may mean that none can be seen. */
static bool has_something_to_say(const struct sample *sample, const struct table *table)
{
    if (table->family == TABLE_LOCKS || (table->id == TABLE_MEMBERS && sample->schema->is_tree))
        return true;
    if (table->id == TABLE_RECENT || !sample_rows(sample, table->id)->count)
        return false;
    return table->printed == PRINTED_ALWAYS || table->id >= TABLE_AGENT ||
           timeline_severity(sample, table->id) > 0;
}

void report_print_tables(const struct printer *printer, const struct sample *totals)
{
    bool deep_offered = false;
    FOR_TABLES (family, totals->schema) {
        if (family->family != family->id || !family->pane ||
            (*printer->query->pane && !print_is_chosen(printer, family)))
            continue;
        const struct table *table = query_table(printer->query, totals->schema, family->id);
        const struct sample *sample = telling_sample(totals, table->id);
        char moment[64] = "";
        if (sample != totals)
            snprintf(moment, sizeof moment, "at its worst, %s",
                     timestamp_clock(sample->time_ms).text);
        if (has_something_to_say(sample, table) ||
            (!deep_offered && sample_lacks_deep(sample, table->id)))
            print_text_table(printer, sample, table->id, moment, &deep_offered);
    }
}
