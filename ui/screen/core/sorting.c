#include "ui/screen/core/sorting.h"

#include "src/runtimes/runtimes.h"

/* Where each key leads: for a target, and in the picker. */
static const struct ranking_key {
    int code;
    enum table_id table;
    enum column_id column, in_picker;
} ranking_keys[] = {
    {.code = 'M', .table = TABLE_HEAPS, .column = COL_HEAP_BYTES, .in_picker = COL_HEAP_BYTES},
    {.code = 'L',
     .table = TABLE_LOCKS,
     .column = COL_WAIT_NS_PER_S,
     .in_picker = COL_LOCK_WAIT_NS_PER_S},
    {.code = 'T', .table = TABLE_REASONS, .column = COL_TIME_NS, .in_picker = COL_GC_TIME_NS_PER_S},
    {.code = 'P',
     .table = TABLE_THREADS,
     .column = COL_CPU_NS_PER_S,
     .in_picker = COL_CPU_NS_PER_S},
    {.code = 'A',
     .table = TABLE_ALLOCATIONS,
     .column = COL_LIVE_BYTES_PER_S,
     .in_picker = COL_RSS_BYTES},
};

void sorting_set(struct screen *screen, const struct table *table, const struct column *column)
{
    struct order *order = &screen->query->orders[table->family];
    *order = (struct order){0};
    /* The default order gives way where its column is empty, as when reasons have no time. */
    if (table->id == TABLE_TARGETS || *screen->query->any_order.name ||
        column->id != table->default_sort)
        snprintf(order->name, sizeof order->name, "%s", column->key);
    screen->query_changed = true;
}

const struct shortcut *sorting_shortcuts(const struct screen *screen)
{
    const struct sample *sample = screen->watch.shown;
    const struct runtime *runtime = sample ? runtimes_find(sample->schema->runtime) : NULL;
    return runtime ? runtime->shortcuts : NULL;
}

static const struct column *column_of_key(const struct screen *screen, int code,
                                          const struct table **table)
{
    for (const struct ranking_key *key = ranking_keys; key < ranking_keys + LENGTH(ranking_keys);
         key++) {
        if (key->code == code) {
            *table = table_builtin(screen->picking ? TABLE_TARGETS : key->table);
            return table_column(*table, screen->picking ? key->in_picker : key->column);
        }
    }
    for (const struct shortcut *key = sorting_shortcuts(screen); key && key->key; key++)
        if (*key->key == code &&
            (*table = schema_table_named(screen->watch.shown->schema, key->table)))
            return table_column_by_key(*table, key->column);
    return NULL;
}

const struct table *sorting_table_of_key(const struct screen *screen, int code)
{
    const struct table *table;
    if (!column_of_key(screen, code, &table))
        return NULL;
    const struct sample *sample = screen->watch.shown;
    bool has_it = sample && (sample_population(sample, screen_table(screen, table->id)->id) > 0 ||
                             sample_lacks_deep(sample, table->id));
    return screen->picking || has_it ? table : NULL;
}

void act_top_of(struct screen *screen, int code)
{
    const struct table *table;
    const struct column *column = column_of_key(screen, code, &table);
    if (!column) {
        screen_say(screen, "This target's agent does not report that figure.");
        return;
    }
    if (screen->picking) {
        screen_set_overlay(screen, NULL);
        grid_to_top(&screen->picker);
    } else {
        screen_open_pane(screen, screen_pane_of(screen, table->id));
        screen->focus = table->id;
        if (screen->watch.shown)
            grid_to_top(&screen->watch.grids[screen_table(screen, table->id)->id]);
    }
    sorting_set(screen, table, column);
}

static struct grid *grid_with_rows(struct screen *screen)
{
    struct grid *grid = screen_grid(screen);
    if (grid && grid_count(grid))
        return grid;
    screen_say(screen, "That key is for a table with rows, and none has the focus.");
    return NULL;
}

void act_next_column(struct screen *screen, int code)
{
    struct grid *grid = grid_with_rows(screen);
    const struct column *column = grid ? grid_next_column(grid, code == '<' ? -1 : 1) : NULL;
    if (column)
        sorting_set(screen, grid->layout.table, column);
}

void act_reverse(struct screen *screen, int code)
{
    const struct grid *grid = grid_with_rows(screen);
    (void)code;
    if (!grid)
        return;
    screen->query->orders[grid->layout.table->family].reversed ^= true;
    screen->query_changed = true;
}

void act_sort_menu(struct screen *screen, int code)
{
    const struct grid *grid = grid_with_rows(screen);
    (void)code;
    if (!grid)
        return;
    screen_set_overlay(screen, "sort");
    FOR_COLUMNS (column, grid->layout.table)
        screen->item +=
            grid->layout.sort && column < grid->layout.sort && grid_has_column(grid, column);
    screen->item_moved = true;
}

void act_column_menu(struct screen *screen, int code)
{
    (void)code;
    if (grid_with_rows(screen))
        screen_set_overlay(screen, "columns");
}

/* The grouping after the one on show, which is that one again if the agent offers no other. */
static enum table_id next_grouping(const struct screen *screen, enum table_id family)
{
    const struct schema *schema = screen->watch.shown->schema;
    /* Locks start by class, and go to their instances first. */
    int step = family == TABLE_LOCKS ? MAX_TABLES - 1 : 1, shown = screen_table(screen, family)->id,
        id = shown;
    do
        id = (id + step) % MAX_TABLES;
    while (id != shown && !(schema->offered[id] && schema->tables[id]->family == family));
    return (enum table_id)id;
}

bool sorting_can_group(const struct screen *screen)
{
    return screen->watch.shown && !screen_shows_page(screen) &&
           next_grouping(screen, screen->focus) != screen_table(screen, screen->focus)->id;
}

void act_group(struct screen *screen, int code)
{
    (void)code;
    if (!sorting_can_group(screen)) {
        screen_say(
            screen,
            "This table cannot be added up. Locks can, and some runtimes' heaps and stores.");
        return;
    }
    screen->query->groupings[screen->focus] = next_grouping(screen, screen->focus);
    screen->query_changed = true;
}
