#include "ui/screen/panes.h"

#include "ui/format/figure.h"
#include "ui/format/remarks.h"
#include "ui/screen/charts.h"

const char *const pane_names[PANE_COUNT] = {"Overview", "Heaps",  "GC",    "Locks",
                                            "Threads",  "Advice", "Output"};

enum {
    MAX_BANDS = 5,
    MAX_BOXES = 3,
    GRAPH_LINES = 6,
    MOST_GRAPH_LINES = 20,
    NOTE_LINES = 2,
    WIDE = 120,
    VERY_WIDE = 190
};

/* A box holds a table, or else a graph. */
struct box {
    enum table_id table;
    void (*graph)(struct screen *screen, struct area area);
    int weight;
    struct area area;
    bool offers_deep;
};

/* Boxes side by side. A pane is bands one above the other. */
struct band {
    struct box boxes[MAX_BOXES];
    size_t count;
    int least, wanted, pace, height;
};

struct plan {
    struct band bands[MAX_BANDS];
    size_t count;
};

enum pane panes_home_of(enum table_id table)
{
    static const enum pane homes[TABLE_COUNT] = {
        [TABLE_HEAPS] = PANE_HEAPS,     [TABLE_STORES] = PANE_HEAPS, [TABLE_REASONS] = PANE_GC,
        [TABLE_PHASES] = PANE_GC,       [TABLE_RECENT] = PANE_GC,    [TABLE_LOCKS] = PANE_LOCKS,
        [TABLE_THREADS] = PANE_THREADS, [TABLE_WAITS] = PANE_THREADS};
    return homes[tables[table].family];
}

void panes_open(struct screen *screen, enum pane pane)
{
    static const enum table_id main_tables[PANE_COUNT] = {TABLE_HEAPS, TABLE_HEAPS, TABLE_REASONS,
                                                          TABLE_LOCKS, TABLE_THREADS};
    if (pane != PANE_OVERVIEW || screen->pane == PANE_OVERVIEW)
        screen->focus = main_tables[pane];
    screen->pane = pane;
    screen->scroll = 0;
    screen->helping = false;
    json_decref(screen->detail);
    screen->query->detail = screen->detail = NULL;
}

void panes_draw_tabs(struct screen *screen, struct area line)
{
    int x = 0, gap = line.width >= 72;
    size_t advice = json_array_size(json_object_get(screen->watch.shown->data, "advice"));
    for (enum pane pane = 0; pane < PANE_COUNT; pane++) {
        if (pane == PANE_OUTPUT && !screen->options->source.command)
            continue;
        enum style style = pane == screen->pane            ? STYLE_SORTED
                           : pane == PANE_ADVICE && advice ? STYLE_NOTE
                                                           : STYLE_PLAIN;
        int cells = draw_format(x, line.y, line.width - x, style, gap ? " %d %s " : " %d %s",
                                pane + 1, pane_names[pane]);
        screen_add_spot(screen, (struct area){x, line.y, cells, 1}, '1' + (int)pane);
        x += cells + gap;
    }
}

static void add_box(struct plan *plan, struct box box, bool beside)
{
    if (!beside || !plan->count)
        plan->count++;
    struct band *band = &plan->bands[plan->count - 1];
    band->boxes[band->count++] = box;
}

static void below(struct plan *plan, enum table_id table, int weight)
{
    add_box(plan, (struct box){table, NULL, weight}, false);
}

static void beside(struct plan *plan, enum table_id table, int weight)
{
    add_box(plan, (struct box){table, NULL, weight}, true);
}

static void graphs(struct plan *plan, void (*left)(struct screen *, struct area),
                   void (*right)(struct screen *, struct area))
{
    add_box(plan, (struct box){TABLE_COUNT, left, 1}, false);
    if (right)
        add_box(plan, (struct box){TABLE_COUNT, right, 1}, true);
}

static bool has_rows(const struct screen *screen, enum table_id table)
{
    return sample_population(screen->watch.shown, table) > 0;
}

static void plan_reasons(const struct screen *screen, struct plan *plan, struct area area)
{
    below(plan, TABLE_REASONS, area.width < WIDE ? 47 : 55);
    bool cramped = screen->pane == PANE_GC && area.width < WIDE &&
                   screen->watch.grids[TABLE_PHASES].widths.cells[0] > 16;
    if (area.width >= 76 && !cramped)
        beside(plan, TABLE_PHASES, area.width < WIDE ? 33 : 45);
    else if (screen->pane == PANE_GC)
        below(plan, TABLE_PHASES, 1);
}

static void plan_overview(const struct screen *screen, struct plan *plan, struct area area)
{
    const struct sample *sample = screen->watch.shown;
    bool collects = sample_table(sample, TABLE_GC) || has_rows(screen, TABLE_REASONS) ||
                    field_true(sample_about(sample, TABLE_REASONS), "needs_deep");
    bool has_heaps = has_rows(screen, TABLE_HEAPS), threads = has_rows(screen, TABLE_THREADS);
    if (has_heaps || collects)
        below(plan, TABLE_HEAPS, 60);
    if (has_heaps && threads && area.width >= VERY_WIDE) {
        beside(plan, TABLE_THREADS, 40);
        threads = false;
    }
    if (collects)
        plan_reasons(screen, plan, area);
    below(plan, TABLE_LOCKS, 1);
    if (threads && (area.height >= 34 || !collects))
        below(plan, TABLE_THREADS, 1);
    if (area.height >= 48 && collects)
        graphs(plan, charts_pauses, charts_waiting);
}

static void plan_pane(const struct screen *screen, struct plan *plan, struct area area)
{
    bool tall = area.height >= 30;
    if (screen->pane == PANE_OVERVIEW) {
        plan_overview(screen, plan, area);
    } else if (screen->pane == PANE_HEAPS) {
        below(plan, TABLE_HEAPS, 1);
        if (has_rows(screen, TABLE_STORES))
            below(plan, TABLE_STORES, 1);
        if (has_rows(screen, TABLE_HEAPS) &&
            sample_population(screen->watch.shown, TABLE_HEAPS) < area.height - 8)
            graphs(plan, charts_heap_size, NULL);
    } else if (screen->pane == PANE_GC) {
        plan_reasons(screen, plan, area);
        if (area.height >= 15)
            graphs(plan, charts_pauses, charts_pause_histogram);
        below(plan, TABLE_RECENT, 1);
    } else if (screen->pane == PANE_LOCKS) {
        below(plan, TABLE_LOCKS, 1);
        if (tall ||
            sample_population(screen->watch.shown, screen->query->lock_table) < area.height - 8)
            graphs(plan, charts_waiting, charts_wait_histogram);
    } else {
        if (has_rows(screen, TABLE_WAITS))
            below(plan, TABLE_WAITS, 1);
        below(plan, TABLE_THREADS, 1);
    }
}

/* What D would add is said once: by the first table that needs it, an empty one if any. */
static void choose_who_offers_deep(const struct screen *screen, struct plan *plan)
{
    struct box *chosen = NULL;
    for (struct band *band = plan->bands; band < plan->bands + plan->count; band++)
        for (struct box *box = band->boxes; box < band->boxes + band->count; box++)
            if (!box->graph &&
                field_true(sample_about(screen->watch.shown, box->table), "needs_deep") &&
                (!chosen || (has_rows(screen, chosen->table) && !has_rows(screen, box->table))))
                chosen = box;
    if (chosen)
        chosen->offers_deep = true;
}

static int table_notes(struct screen *screen, const struct box *box, char *notes)
{
    size_t rows = json_array_size(screen->watch.grids[box->table].rows);
    remarks_notes(notes, screen->query, screen->watch.shown, box->table, rows,
                  box->offers_deep ? "D" : NULL);
    int lines = draw_wrapped((struct area){.width = box->area.width - 2}, STYLE_NOTE, notes);
    return min(lines, !rows ? 2 * NOTE_LINES : screen->pane == PANE_OVERVIEW ? 1 : NOTE_LINES);
}

static void measure_band(struct screen *screen, struct band *band, struct area area)
{
    char notes[TEXT_BYTES];
    int weights = 0, x = area.x;
    for (size_t i = 0; i < band->count; i++)
        weights += band->boxes[i].weight;
    band->pace = 1;
    for (struct box *box = band->boxes; box < band->boxes + band->count; box++) {
        bool last = box == band->boxes + band->count - 1;
        box->area = (struct area){
            x, 0, last ? area.x + area.width - x : area.width * box->weight / max(weights, 1) - 1};
        x += box->area.width + 1;
        if (box->graph) {
            band->least = 4;
            band->wanted = max(GRAPH_LINES, area.height / (screen->pane == PANE_OVERVIEW ? 6 : 3));
            continue;
        }
        box->table = query_table(screen->query, box->table);
        int rows =
            (int)json_array_size(watch_arrange(&screen->watch, screen->query, box->table)->rows);
        band->least = max(band->least, rows ? 3 : 2);
        band->wanted =
            max(band->wanted, 1 + (rows ? 1 + rows : 0) + table_notes(screen, box, notes));
        if (screen->pane != PANE_OVERVIEW && tables[box->table].family == screen->focus)
            band->pace = 2;
    }
}

/* Each band gets its least, and then a line in turn; the focused one of a pane gets two. Graphs get
 * what is left. */
static void share_height(struct plan *plan, int room)
{
    for (struct band *band = plan->bands; band < plan->bands + plan->count; band++)
        room -= band->height = band->least <= room ? band->least : 0;
    for (int before = -1; room > 0 && room != before;) {
        before = room;
        for (struct band *band = plan->bands; band < plan->bands + plan->count; band++) {
            int more =
                band->height ? max(min(min(band->pace, band->wanted - band->height), room), 0) : 0;
            band->height += more;
            room -= more;
        }
    }
    for (struct band *band = plan->bands; band < plan->bands + plan->count; band++)
        if (band->height && band->boxes[0].graph)
            band->height = max(band->height, min(band->height + room, MOST_GRAPH_LINES));
}

static void draw_title(struct screen *screen, enum table_id table, struct area line, int lines,
                       bool focused)
{
    char title[TEXT_BYTES] = "", extent[TEXT_BYTES];
    const struct sample *sample = screen->watch.shown;
    const struct grid *grid = &screen->watch.grids[table];
    const json_t *gc = sample_table(sample, TABLE_GC);
    bool numbered = screen->pane == PANE_OVERVIEW && table != TABLE_PHASES;
    size_t rows = json_array_size(grid->rows);
    if (numbered)
        remarks_add(title, "", "%d ", panes_home_of(table) + 1);
    remarks_add(title, "", "%s", remarks_title(sample, table));
    remarks_extent(extent, screen->query, sample, table,
                   *screen->query->filter ? rows : (size_t)min((int)rows, grid->top + lines));
    if (table == TABLE_PHASES && json_object_get(gc, "concurrent_ns") && line.width >= 50)
        remarks_add(extent, ", ", "stopped %s, concurrent %s", FIELD(gc, "pause_ns", UNIT_NS),
                    FIELD(gc, "concurrent_ns", UNIT_NS));
    draw_rule(line, focused ? STYLE_TITLE : STYLE_BOLD, title, extent);
    if (screen->pane == PANE_OVERVIEW)
        screen_add_spot(screen, line, '1' + (int)panes_home_of(table));
}

static void draw_table(struct screen *screen, const struct box *box)
{
    char notes[TEXT_BYTES];
    enum table_id family = tables[box->table].family;
    struct grid *grid = &screen->watch.grids[box->table];
    struct area area = box->area, title = area_take_top(&area, 1);
    int rows = (int)json_array_size(grid->rows);
    int note_lines = min(table_notes(screen, box, notes), area.height - (rows ? 2 : 0));
    struct area table = area_take_top(&area, rows ? min(rows + 1, area.height - note_lines) : 0);
    grid->layout.chosen =
        *screen->settings.columns[family] ? screen->settings.columns[family] : NULL;
    grid_draw(grid, table, family == screen->focus);
    draw_title(screen, box->table, title, table.height - 1, family == screen->focus);
    draw_wrapped((struct area){area.x + 1, area.y, area.width - 2, note_lines}, STYLE_NOTE, notes);
}

static void note_tables(struct screen *screen, const struct plan *plan)
{
    bool focus_shown = false;
    for (const struct band *band = plan->bands; band < plan->bands + plan->count; band++) {
        for (const struct box *box = band->boxes; band->height && box < band->boxes + band->count;
             box++) {
            if (box->graph)
                continue;
            screen->shown_tables[screen->shown_table_count++] = box->table;
            focus_shown |= tables[box->table].family == screen->focus;
        }
    }
    if (!focus_shown && screen->shown_table_count)
        screen->focus = tables[screen->shown_tables[0]].family;
}

void panes_draw(struct screen *screen, struct area area)
{
    struct plan plan = {0};
    plan_pane(screen, &plan, area);
    choose_who_offers_deep(screen, &plan);
    for (size_t i = 0; i < plan.count; i++)
        measure_band(screen, &plan.bands[i], area);
    share_height(&plan, area.height);
    note_tables(screen, &plan);
    for (struct band *band = plan.bands; band < plan.bands + plan.count; band++) {
        struct area lines = area_take_top(&area, band->height);
        for (struct box *box = band->boxes; band->height && box < band->boxes + band->count;
             box++) {
            box->area.y = lines.y;
            box->area.height = lines.height;
            for (int y = lines.y; box > band->boxes && y < lines.y + lines.height; y++)
                draw_fitted(box->area.x - 1, y, STYLE_FAINT,
                            y == lines.y ? text_glyphs()->tee : text_glyphs()->divider);
            if (box->graph)
                box->graph(screen, box->area);
            else
                draw_table(screen, box);
        }
    }
}
