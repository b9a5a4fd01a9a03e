#include "ui/print/series.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/model/arrange.h"
#include "ui/format/text.h"

#define OTHER "(other)"

enum { MAX_LABEL_BYTES = 120, MAX_LABELS = 3 };

/* Their names and values. A NULL value leaves one out. */
struct labels {
    struct pair at[MAX_LABELS];
};

/* The tables whose rows are series, with the labels that they get. */
static const struct row_series {
    enum table_id table;
    enum series_kind kind;
    const char *labels[MAX_LABELS];
    enum column_id columns[MAX_LABELS];
    enum column_id weight; /* who gets in first, where not all can */
} row_series[] = {
    {.table = TABLE_REASONS,
     .kind = SERIES_REASON,
     .labels = {"kind", "reason"},
     .columns = {COL_KIND, COL_REASON},
     .weight = COL_COUNT},
    {.table = TABLE_PHASES,
     .kind = SERIES_PHASE,
     .labels = {"phase", "group", "stw"},
     .columns = {COL_NAME, COL_GROUP, COL_STW},
     .weight = COL_TIME_NS},
    {.table = TABLE_LOCK_CLASSES,
     .kind = SERIES_LOCK_CLASS,
     .labels = {"class"},
     .columns = {COL_CLASS},
     .weight = COL_WAIT_NS},
    {.table = TABLE_HEAPS,
     .kind = SERIES_SPACE,
     .labels = {"space"},
     .columns = {COL_ID},
     .weight = COL_HEAP_BYTES},
};

struct collector {
    struct series_list *list;
    const struct exported *target;
};

static const char *escape_in_label(char byte)
{
    return byte == '"' ? "\\\"" : byte == '\\' ? "\\\\" : byte == '\n' ? "\\n" : NULL;
}

static void put_label(FILE *out, const char *name, const char *value)
{
    char cut[MAX_LABEL_BYTES + 1];
    if (!name || !value)
        return;
    size_t length = strnlen(value, MAX_LABEL_BYTES);
    while (length && (value[length] & 0xc0) == 0x80)
        length--;
    snprintf(cut, sizeof cut, "%.*s", (int)length, value);
    fprintf(out, ",%s=\"", name);
    text_put_inert(cut, out, escape_in_label);
    fputc('"', out);
}

/* Takes over the series' row. */
static void add(const struct collector *collector, struct labelled series, struct labels labels)
{
    const struct exported *target = collector->target;
    struct series_list *list = collector->list;
    size_t size;
    FILE *out = must(open_memstream(&series.labels, &size));
    /* A sum has no pid, so that its series go on through a restart. */
    if (target->sample->schema->is_tree)
        fputs("scope=\"tree\"", out);
    else
        fprintf(out, "pid=\"%d\"", target->pid);
    put_label(out, "runtime", target->sample->schema->runtime);
    /* The hello's name: a title that the program keeps changing would start new series. */
    put_label(out, "name", target->sample->schema->name);
    put_label(out, "socket", target->socket);
    put_label(out, "service", target->service);
    for (size_t i = 0; i < MAX_LABELS; i++)
        put_label(out, labels.at[i].name, labels.at[i].value);
    fclose(out);
    list->at = must(reallocarray(list->at, list->count + 1, sizeof series));
    list->at[list->count++] = series;
}

static void add_value(const struct collector *collector, enum series_kind kind, double value,
                      const char *label, const char *text)
{
    add(collector, (struct labelled){.kind = kind, .value = value},
        (struct labels){.at = {{.name = label, .value = text}}});
}

static void add_row(const struct collector *collector, enum series_kind kind, const struct row *row)
{
    add(collector, (struct labelled){.kind = kind, .row = row_retain(row)}, (struct labels){0});
}

/* A place, once given, is kept: so no series moves into or out of the sum of the others. */
static bool admit(struct name_set *admitted, const char *name, bool deserving)
{
    if (deserving && admitted->count < MAX_EXPORTED_ROWS)
        name_set_add(admitted, name);
    return name_set_has(admitted, name);
}

static bool admit_row(const struct collector *collector, const struct row *row, bool deserving)
{
    char hash[24];
    snprintf(hash, sizeof hash, "%" PRIx64, row_hash(row));
    return admit(&collector->target->admitted->rows[row->table->id], hash, deserving);
}

/* With no row, those of the sum of the others. */
static struct labels labels_for(const struct row_series *how, const struct row *row)
{
    struct labels labels = {0};
    for (size_t i = 0; i < MAX_LABELS; i++) {
        struct cell cell = row_cell(row, how->columns[i]);
        labels.at[i].name = how->labels[i];
        labels.at[i].value = !row                     ? OTHER
                             : cell.type != CELL_FLAG ? row_text(row, how->columns[i])
                             : cell.flag              ? "true"
                                                      : "false";
    }
    return labels;
}

static void collect_table(const struct collector *collector, const struct row_series *how)
{
    const struct sample *sample = collector->target->sample;
    const struct table *table = sample->schema->tables[how->table];
    struct rows rows =
        arrange_rows(sample_rows(sample, how->table), "", table_column(table, how->weight), false);
    struct row *others = row_new(table);
    FOR_ROWS (row, &rows) {
        bool deserving = rows.count <= MAX_EXPORTED_ROWS / 2 || row_number(row, how->weight) != 0;
        if (admit_row(collector, row, deserving))
            add(collector, (struct labelled){.kind = how->kind, .row = row_retain(row)},
                labels_for(how, row));
        else if (deserving)
            row_add(others, row);
    }
    if (row_is_filled(others))
        add(collector, (struct labelled){.kind = how->kind, .row = row_retain(others)},
            labels_for(how, NULL));
    row_release(others);
    rows_clear(&rows);
}

struct own_figure {
    const char *name, *row;
    enum unit unit;
    bool counter;
    double value, limit;
};

static void add_figure(const struct collector *collector, struct own_figure figure)
{
    enum series_kind kind = figure.unit == UNIT_BYTES     ? SERIES_BYTES
                            : figure.unit == UNIT_NS      ? SERIES_NS
                            : figure.unit == UNIT_PERCENT ? SERIES_PERCENT
                                                          : SERIES_COUNT;
    if (isnan(figure.value) || figure.unit < UNIT_COUNT ||
        (figure.counter && kind == SERIES_PERCENT) ||
        !(figure.row || admit(&collector->target->admitted->rows[TABLE_GAUGES], figure.name, true)))
        return;
    add(collector,
        (struct labelled){
            .kind = kind + figure.counter, .value = figure.value, .limit = figure.limit},
        (struct labels){.at = {{.name = "figure", .value = figure.name},
                               {.name = "row", .value = figure.row}}});
}

/* `id` is NULL for a row of totals. */
static void collect_own_columns(const struct collector *collector, const struct row *row,
                                const char *id)
{
    const struct table *table = row->table;
    FOR_COLUMNS (column, table) {
        /* A sum over heaps or threads falls as they end, which a counter must not. */
        bool counter = column->kind == COUNTER;
        char name[256];
        if (!(id || strchr(column->key, '.')) || strlen(column->key) > 200 ||
            !column_is_sent(column) ||
            (counter && !id && table->id != TABLE_GC && table->id != TABLE_LOCKS))
            continue;
        snprintf(name, sizeof name, "%s.%s", table->name, column->key);
        add_figure(collector, (struct own_figure){.name = name,
                                                  .row = id,
                                                  .unit = column->unit,
                                                  .counter = counter,
                                                  .value = row_number(row, column->id),
                                                  .limit = NAN});
    }
}

static void collect_figures(const struct collector *collector)
{
    const struct sample *sample = collector->target->sample;
    FOR_ROWS (gauge, sample_rows(sample, TABLE_GAUGES))
        add_figure(collector, (struct own_figure){.name = row_text(gauge, COL_NAME),
                                                  .unit = unit_named(row_text(gauge, COL_UNIT)),
                                                  .counter = row_is_counting(gauge, COL_VALUE),
                                                  .value = row_number(gauge, COL_VALUE),
                                                  .limit = row_number(gauge, COL_LIMIT)});
    FOR_TABLES (table, sample->schema) {
        const struct row *totals = table->id == TABLE_GC ? sample_row(sample, TABLE_GC)
                                                         : sample_about(sample, table->id)->sums;
        if (table->id >= TABLE_AGENT) {
            FOR_ROWS (row, sample_rows(sample, table->id))
                if (admit_row(collector, row, true))
                    collect_own_columns(collector, row, row_text(row, COL_ID));
        } else if (totals && table->family == table->id) {
            collect_own_columns(collector, totals, NULL);
        }
    }
}

void series_collect(struct series_list *list, const struct exported *target)
{
    const struct collector collector = {.list = list, .target = target};
    const struct sample *sample = target->sample;
    add_value(&collector, SERIES_UP, target->answering, NULL, NULL);
    if (target->ended)
        return;
    add_value(&collector, SERIES_INFO, 1, "version", sample->schema->version);
    add_value(&collector, SERIES_UPTIME, sample->uptime_ns, NULL, NULL);
    if (sample->deadlock_count)
        add_value(&collector, SERIES_DEADLOCKS, (double)sample->deadlock_count, NULL, NULL);
    if (sample_has_table(sample, TABLE_HEAPS))
        add_value(&collector, SERIES_HEAP_COUNT, sample_population(sample, TABLE_HEAPS), NULL,
                  NULL);
    FOR_ADVICE (piece, &sample->advice)
        add_value(&collector, SERIES_ADVICE, 1, "rule", piece->rule);
    add_row(&collector, SERIES_GC, sample_row(sample, TABLE_GC));
    add_row(&collector, SERIES_HOST, sample_row(sample, TABLE_HOST));
    add_row(&collector, SERIES_HEAP_SUMS, sample_about(sample, TABLE_HEAPS)->sums);
    for (const struct row_series *how = row_series; how < row_series + LENGTH(row_series); how++)
        if (how->table != TABLE_HEAPS || (sample_is_whole(sample, TABLE_HEAPS) &&
                                          sample_population(sample, TABLE_HEAPS) <= FEW_HEAPS))
            collect_table(&collector, how);
    collect_figures(&collector);
}

void series_list_clear(struct series_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->at[i].labels);
        row_release(list->at[i].row);
    }
    free(list->at);
    *list = (struct series_list){0};
}

void admitted_clear(struct admitted *admitted)
{
    for (size_t i = 0; i < MAX_TABLES; i++)
        name_set_clear(&admitted->rows[i]);
}
