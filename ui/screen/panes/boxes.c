#include "ui/screen/panes/boxes.h"

#include <limits.h>

#include "ui/format/figure.h"
#include "ui/format/remarks.h"
#include "ui/screen/core/ranking.h"
#include "ui/screen/panes/plan.h"

enum {
    CHART_LINES = 6,
    MOST_CHART_LINES = 20,
    FIRST_TABLE_LINES = 9,
    NOTE_LINES = 2,
    ROOMY_HEIGHT = 24
};

static enum table_id family_of(const struct screen *screen, const struct box *box)
{
    return screen->watch.shown->schema->tables[box->table]->family;
}

static bool is_chart(const struct box *box)
{
    return box->chart && !box->count_lines;
}

/* What D would add is said once: by the first table that needs it, an empty one if any. */
static void choose_who_offers_deep(const struct screen *screen, struct plan *plan)
{
    struct box *chosen = NULL;
    for (struct band *band = plan->bands; band < plan->bands + plan->count; band++)
        for (struct box *box = band->boxes; box < band->boxes + band->count; box++)
            if (!box->chart && sample_about(screen->watch.shown, box->table)->needs_deep &&
                (!chosen ||
                 (plan_has_rows(screen, chosen->table) && !plan_has_rows(screen, box->table))))
                chosen = box;
    if (chosen)
        chosen->offers_deep = true;
}

/* Returns how many lines they get. In the overview, those of an empty table stand in its title. */
static int table_notes(const struct screen *screen, const struct box *box, char *notes)
{
    const struct grid *grid = &screen->watch.grids[box->table];
    bool brief = screen->pane->is_overview;
    remarks_notes(notes, screen->query, screen->watch.shown, box->table, grid->rows.count,
                  box->offers_deep ? "D" : NULL);
    if (grid->quiet_count && !brief)
        remarks_add(notes, "; ", "%zu more were never contended, and show in any other order",
                    grid->quiet_count);
    /* In a small overview, rows come first. The table's own pane has its notes. */
    bool has_line = box->offers_deep || screen->view.body.height >= ROOMY_HEIGHT;
    int most = grid_count(grid) ? (brief ? has_line : NOTE_LINES) : brief ? 0 : 2 * NOTE_LINES;
    return min(draw_measure(box->area.width - 2, notes), most);
}

static void measure_band(struct screen *screen, struct band *band, struct area area)
{
    char notes[TEXT_BYTES];
    int weights = 0, x = area.x;
    for (size_t i = 0; i < band->count; i++)
        weights += band->boxes[i].weight;
    band->lines_a_turn = 1;
    for (struct box *box = band->boxes; box < band->boxes + band->count; box++) {
        bool last = box == band->boxes + band->count - 1;
        box->area = (struct area){.x = x,
                                  .width = last ? area.x + area.width - x
                                                : area.width * box->weight / max(weights, 1) - 1};
        x += box->area.width + 1;
        if (box->chart) {
            int lines = box->count_lines ? box->count_lines(screen, box->area.width) : -1;
            band->least = lines >= 0 ? min(lines, NOTE_LINES) : 4;
            band->wanted = max(
                band->wanted,
                lines >= 0 ? lines
                           : max(CHART_LINES, area.height / (screen->pane->is_overview ? 6 : 3)));
            continue;
        }
        box->table = screen_table(screen, box->table)->id;
        int rows = grid_count(ranking_arrange(&screen->watch, screen->query, box->table));
        band->least = max(band->least, rows ? 3 : screen->pane->is_overview ? 1 : 2);
        band->wanted =
            max(band->wanted, 1 + (rows ? 1 + rows : 0) + table_notes(screen, box, notes));
        if (!screen->pane->is_overview && family_of(screen, box) == screen->focus)
            band->lines_a_turn = 2;
    }
}

/* Hands out lines in turn, up to what each band wants and to `most`. Returns the room left. */
static int grow_bands(struct plan *plan, int room, int most, bool with_charts)
{
    for (int before = -1; room > 0 && room != before;) {
        before = room;
        for (struct band *band = plan->bands; band < plan->bands + plan->count; band++) {
            if (!band->height || (!with_charts && is_chart(band->boxes)))
                continue;
            int more =
                max(min(min(band->lines_a_turn, min(band->wanted, most) - band->height), room), 0);
            band->height += more;
            room -= more;
        }
    }
    return room;
}

/* Each band gets its least, then tables their first rows, and then all the rest. */
static void share_height(struct plan *plan, int room)
{
    for (struct band *band = plan->bands; band < plan->bands + plan->count; band++)
        room -= band->height = band->least <= room ? band->least : 0;
    room = grow_bands(plan, room, FIRST_TABLE_LINES, false);
    room = grow_bands(plan, room, INT_MAX, true);
    for (struct band *band = plan->bands; band < plan->bands + plan->count; band++) {
        if (band->height && is_chart(&band->boxes[band->count - 1])) {
            int more = max(min(room, MOST_CHART_LINES - band->height), 0);
            band->height += more;
            room -= more;
        }
    }
}

static void list_tables(struct screen *screen, const struct plan *plan)
{
    bool focus_shown = false;
    enum table_id first_filled = TABLE_NONE;
    for (const struct band *band = plan->bands; band < plan->bands + plan->count; band++) {
        for (const struct box *box = band->boxes; band->height && box < band->boxes + band->count;
             box++) {
            if (box->chart)
                continue;
            screen->view.tables[screen->view.table_count++] = family_of(screen, box);
            if (!first_filled && grid_count(&screen->watch.grids[box->table]))
                first_filled = family_of(screen, box);
            focus_shown |= family_of(screen, box) == screen->focus;
        }
    }
    if (!focus_shown && screen->view.table_count)
        screen->focus = first_filled ? first_filled : screen->view.tables[0];
}

static void place_table(struct screen *screen, struct box *box)
{
    char notes[TEXT_BYTES];
    enum table_id family = family_of(screen, box);
    struct grid *grid = &screen->watch.grids[box->table];
    struct area area = box->area;
    int rows = grid_count(grid);
    area_take_top(&area, 1);
    box->note_lines = min(table_notes(screen, box, notes), area.height - (rows ? 2 : 0));
    area.height = rows ? min(rows + 1, area.height - box->note_lines) : 0;
    grid->layout.chosen =
        *screen->settings.columns[family] ? screen->settings.columns[family] : NULL;
    grid_place(grid, area, family == screen->focus);
}

void boxes_place(struct screen *screen, struct area area)
{
    struct plan *plan = &screen->view.plan;
    *plan = (struct plan){0};
    screen->pane->plan(screen, plan, area);
    choose_who_offers_deep(screen, plan);
    for (size_t i = 0; i < plan->count; i++)
        measure_band(screen, &plan->bands[i], area);
    share_height(plan, area.height);
    list_tables(screen, plan);
    for (struct band *band = plan->bands; band < plan->bands + plan->count; band++) {
        struct area lines = area_take_top(&area, band->height);
        for (struct box *box = band->boxes; band->height && box < band->boxes + band->count;
             box++) {
            box->area.y = lines.y;
            box->area.height = lines.height;
            if (!box->chart)
                place_table(screen, box);
        }
    }
}

static void draw_title(const struct screen *screen, const struct box *box, struct area line,
                       bool focused)
{
    enum table_id table = box->table;
    char title[TEXT_BYTES] = "", extent[TEXT_BYTES];
    const struct sample *sample = screen->watch.shown;
    const struct grid *grid = &screen->watch.grids[table];
    const struct row *gc = sample_row(sample, TABLE_GC);
    bool numbered = screen->pane->is_overview && table != TABLE_PHASES;
    size_t rows = grid->rows.count;
    if (numbered)
        remarks_add(title, "", "%c ", screen_pane_of(screen, table)->key);
    remarks_add(title, "", "%s", remarks_title(sample, table));
    remarks_extent(extent, screen->query, sample, table,
                   query_filters(screen->query, family_of(screen, box))
                       ? rows
                       : (size_t)min((int)rows, grid->top + grid->area.height - 1));
    if (!rows && screen->pane->is_overview)
        table_notes(screen, box, extent);
    const struct pattern *pattern = query_pattern(screen->query, family_of(screen, box));
    if (pattern)
        remarks_add(title, " ", "/%s", pattern->text);
    if (table == TABLE_PHASES && row_has(gc, COL_CONCURRENT_NS) && line.width >= 50)
        remarks_add(extent, ", ", "stopped %s, concurrent %s", FIELD(gc, COL_PAUSE_NS),
                    FIELD(gc, COL_CONCURRENT_NS));
    draw_rule(line, focused ? STYLE_TITLE : STYLE_BOLD, title, extent);
    if (screen->pane->is_overview)
        draw_hotspot(line, screen_pane_of(screen, table)->key);
}

static void draw_table(const struct screen *screen, const struct box *box)
{
    char notes[TEXT_BYTES];
    const struct grid *grid = &screen->watch.grids[box->table];
    bool focused = family_of(screen, box) == screen->focus;
    struct area area = box->area;
    draw_title(screen, box, area_take_top(&area, 1), focused);
    grid_draw(grid, focused);
    area_take_top(&area, grid->area.height);
    table_notes(screen, box, notes);
    draw_wrapped(area_inset(area_take_top(&area, box->note_lines)), STYLE_NOTE, notes);
}

void boxes_draw(const struct screen *screen)
{
    const struct plan *plan = &screen->view.plan;
    for (const struct band *band = plan->bands; band < plan->bands + plan->count; band++) {
        for (const struct box *box = band->boxes; band->height && box < band->boxes + band->count;
             box++) {
            for (int line = 0; box > band->boxes && line < band->height; line++)
                draw_fitted(box->area.x - 1, box->area.y + line, STYLE_FAINT,
                            line ? text_glyphs()->divider : text_glyphs()->tee);
            if (box->chart)
                box->chart(screen, box->area);
            else
                draw_table(screen, box);
        }
    }
}
