#include "src/analysis/compare.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

/* A row's name follows the title. */
static const struct compared {
    enum table_id table;
    enum column_id column;
    const char *title;
} compared[] = {
    {.table = TABLE_GC, .column = COL_COUNT, .title = "collections"},
    {.table = TABLE_GC, .column = COL_TIME_NS, .title = "GC time"},
    {.table = TABLE_GC, .column = COL_PAUSE_NS, .title = "time in pauses"},
    {.table = TABLE_GC, .column = COL_STOPPED_NS, .title = "time stopped"},
    {.table = TABLE_GC, .column = COL_CONCURRENT_NS, .title = "concurrent GC time"},
    {.table = TABLE_GC, .column = COL_PAUSE_P50_NS, .title = "pause p50"},
    {.table = TABLE_GC, .column = COL_PAUSE_P99_NS, .title = "pause p99"},
    {.table = TABLE_GC, .column = COL_MAX_NS, .title = "longest pause"},
    {.table = TABLE_GC, .column = COL_ALLOCATED_BYTES, .title = "allocated"},
    {.table = TABLE_GC, .column = COL_LIVE_BYTES, .title = "live data"},
    {.table = TABLE_HOST, .column = COL_CPU_NS, .title = "CPU time"},
    {.table = TABLE_HOST, .column = COL_RSS_BYTES, .title = "resident memory, last seen"},
    {.table = TABLE_HOST, .column = COL_PEAK_RSS_BYTES, .title = "resident memory, peak"},
    {.table = TABLE_HOST, .column = COL_THROTTLED_NS, .title = "time throttled"},
    {.table = TABLE_REASONS, .column = COL_COUNT, .title = "GCs: "},
    {.table = TABLE_REASONS, .column = COL_TIME_NS, .title = "GC time: "},
    {.table = TABLE_PHASES, .column = COL_TIME_NS, .title = "phase: "},
    {.table = TABLE_LOCK_CLASSES, .column = COL_WAIT_NS, .title = "lock wait: "},
    {.table = TABLE_LOCK_CLASSES, .column = COL_COLLISIONS, .title = "collisions: "},
    {.table = TABLE_HEAPS, .column = COL_HEAP_BYTES, .title = "heap: "},
    {.table = TABLE_STORES, .column = COL_SIZE_BYTES, .title = "store: "},
    {.table = TABLE_GAUGES, .column = COL_VALUE, .title = ""},
};

/* Rows past this many in one table are too small to matter, and slow to pair up. */
enum { MAX_COMPARED_ROWS = 2000 };

/* The changes of one figure of one table, while they are put together. */
struct comparison {
    const struct compared *what;
    struct changes *changes;
    size_t first; /* in `changes` */
    bool jobs;    /* both periods are whole runs of a job */
};

/* By name where there is one: the ids of heaps differ from run to run. */
static const char *row_name(const struct row *row, struct arena *texts)
{
    const char *name = row_text(row, COL_NAME);
    if (row->table->id == TABLE_REASONS)
        return arena_join(texts, arena_join(texts, row_text(row, COL_KIND), " "),
                          row_text(row, COL_REASON));
    return arena_text(texts, name && *name ? name : row_text(row, row->table->identity[0]));
}

static struct change *change_of(struct comparison *comparison, const struct row *row)
{
    struct changes *changes = comparison->changes;
    const struct compared *what = comparison->what;
    const char *name = row_name(row, &changes->texts);
    for (size_t i = comparison->first; i < changes->count; i++)
        if (!name || strcmp(changes->at[i].row, name) == 0)
            return &changes->at[i];
    changes->at = must(reallocarray(changes->at, changes->count + 1, sizeof *changes->at));
    changes->at[changes->count] = (struct change){
        .table = what->table,
        .column = what->column,
        .row = name,
        .title = arena_join(&changes->texts, what->title, name ? name : ""),
        .unit = what->table == TABLE_GAUGES ? unit_named(row_text(row, COL_UNIT))
                                            : table_column(row->table, what->column)->unit,
        .values = {NAN, NAN},
        .rates = {NAN, NAN},
        .position = changes->count};
    return &changes->at[changes->count++];
}

static void add_to(double *sum, double value)
{
    *sum = isnan(*sum) ? value : *sum + value;
}

/* Rows of the same name add up. `present` gets a flag for each change that this side has. */
static void take_side(struct comparison *comparison, const struct sample *sample, enum side side,
                      bool *present)
{
    enum column_id column = comparison->what->column;
    const struct rows *rows = sample_rows(sample, comparison->what->table);
    for (size_t i = 0; i < rows->count && i < MAX_COMPARED_ROWS; i++) {
        const struct row *row = rows->at[i];
        struct change *change = change_of(comparison, row);
        present[change - comparison->changes->at - comparison->first] = true;
        add_to(&change->values[side], row_number(row, column));
        if (row_is_counting(row, column))
            add_to(&change->rates[side], row_number(row, table_rate_of(row->table, column)));
    }
}

/* A reason, a phase or a lock class that a complete table lacks did not occur. */
static bool absent_is_zero(const struct compared *what, const struct sample *sample)
{
    return (what->table == TABLE_REASONS || what->table == TABLE_PHASES ||
            what->table == TABLE_LOCK_CLASSES) &&
           sample_is_whole(sample, what->table) &&
           sample_counted_ns(sample, what->table, what->column) > 0;
}

/* Two runs of a job do the same work. Other periods differ in length, so their rates count. */
static double level(const struct change *change, enum side side, bool jobs)
{
    bool rated = !isnan(change->rates[BEFORE] + change->rates[AFTER]);
    return rated && !jobs ? change->rates[side] : change->values[side];
}

/*
 * A change weighs its share of all that its table has of that figure, so that a rare reason which
 * doubles comes after a common one that halves. Amounts too small to matter weigh less.
 */
static double weight(const struct change *change, double table_total, bool jobs)
{
    double before = level(change, BEFORE, jobs), after = level(change, AFTER, jobs);
    bool counter = !isnan(change->rates[BEFORE]) && !jobs;
    double least = change->unit == UNIT_NS        ? 1e7
                   : change->unit == UNIT_BYTES   ? 16 << 20
                   : change->unit == UNIT_PERCENT ? 100
                   : counter                      ? 0.1
                                                  : 100;
    double scale = fmax(fmax(before, after), least);
    /* A runtime's own gauges say more about why than about how much. */
    scale = change->table == TABLE_GAUGES ? 4 * scale : fmax(scale, table_total);
    return isnan(after - before) ? -1 : fabs(after - before) / scale;
}

/* Two runs of the same thing differ by a few per cent too. */
static enum effect effect_of(const struct change *change)
{
    double before = change->levels[BEFORE], after = change->levels[AFTER];
    if (!(fabs(after - before) > 0.03 * fmax(before, after)) || change->weight < 0.005)
        return UNCHANGED;
    return change->table == TABLE_GAUGES ? NEUTRAL : after < before ? GAIN : COST;
}

/* Weighs the comparison's changes, and drops those that have no figure on either side. */
static void weigh(struct comparison *comparison)
{
    struct changes *changes = comparison->changes;
    bool jobs = comparison->jobs;
    double totals[2] = {0};
    size_t kept = comparison->first;
    for (size_t i = comparison->first; i < changes->count; i++)
        for (enum side side = BEFORE; side <= AFTER; side++)
            totals[side] += fmax(level(&changes->at[i], side, jobs), 0);
    for (size_t i = comparison->first; i < changes->count; i++) {
        struct change change = changes->at[i];
        change.weight = weight(&change, fmax(totals[BEFORE], totals[AFTER]), jobs);
        change.position = kept;
        for (enum side side = BEFORE; side <= AFTER; side++)
            change.levels[side] = level(&change, side, jobs);
        change.effect = effect_of(&change);
        if (fmax(level(&change, BEFORE, jobs), level(&change, AFTER, jobs)) > 0 ||
            (change.table == TABLE_GC && !isnan(level(&change, BEFORE, jobs))))
            changes->at[kept++] = change;
    }
    changes->count = kept;
}

static void compare_figure(struct comparison *comparison, const struct sample *const both[2])
{
    struct changes *changes = comparison->changes;
    bool present[2][2 * MAX_COMPARED_ROWS] = {0};
    for (enum side side = BEFORE; side <= AFTER; side++)
        take_side(comparison, both[side], side, present[side]);
    for (enum side side = BEFORE; side <= AFTER; side++) {
        for (size_t i = comparison->first; i < changes->count; i++) {
            struct change *change = &changes->at[i];
            if (present[side][i - comparison->first] ||
                !absent_is_zero(comparison->what, both[side]))
                continue;
            change->values[side] = 0;
            change->rates[side] = isnan(change->values[!side]) ? NAN : 0;
        }
    }
    weigh(comparison);
}

static int by_weight(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static bool is_whole_job(const struct sample *totals)
{
    return totals->final && totals->period && totals->period->from_start;
}

struct changes compare_figures(const struct sample *before, const struct sample *after)
{
    const struct sample *const both[2] = {before, after};
    struct changes changes = {0};
    for (const struct compared *what = compared; what < compared + LENGTH(compared); what++)
        compare_figure(&(struct comparison){.what = what,
                                            .changes = &changes,
                                            .first = changes.count,
                                            .jobs = is_whole_job(before) && is_whole_job(after)},
                       both);
    if (changes.count)
        qsort(changes.at, changes.count, sizeof *changes.at, by_weight);
    return changes;
}

void changes_clear(struct changes *changes)
{
    free(changes->at);
    arena_free(&changes->texts);
    *changes = (struct changes){0};
}

struct setting_change *compare_settings(const struct sample *before, const struct sample *after)
{
    const struct pairs *old = &before->schema->settings, *new = &after->schema->settings;
    struct setting_change *changes = must(calloc(old->count + new->count + 1, sizeof *changes));
    size_t count = 0;
    for (size_t i = 0; i < old->count; i++) {
        const char *value = pairs_find(new, old->at[i].name);
        if (!value || strcmp(value, old->at[i].value) != 0)
            changes[count++] = (struct setting_change){
                .name = old->at[i].name, .before = old->at[i].value, .after = value};
    }
    for (size_t i = 0; i < new->count; i++)
        if (!pairs_find(old, new->at[i].name))
            changes[count++] =
                (struct setting_change){.name = new->at[i].name, .after = new->at[i].value};
    return changes;
}

struct advice_list compare_advice(const struct sample *before, const struct sample *after,
                                  enum advice_fate fate)
{
    const struct sample *own = fate == ADVICE_GONE ? before : after;
    const struct sample *other = fate == ADVICE_GONE ? after : before;
    struct advice_list list = {0};
    FOR_ADVICE (piece, &own->advice)
        if ((advice_find(&other->advice, piece->rule) != NULL) == (fate == ADVICE_REMAINS))
            advice_append(&list, piece);
    return list;
}
