#include "ui/screen/panes/picker.h"

#include "src/model/arrange.h"
#include "src/source/target_rows.h"
#include "ui/screen/core/targets.h"

void picker_place(struct screen *screen, struct area area)
{
    struct grid *grid = &screen->picker;
    const char *chosen = screen->settings.columns[TABLE_TARGETS];
    const struct table *table = table_builtin(TABLE_TARGETS);
    grid->layout.chosen = *chosen ? chosen : NULL;
    grid->layout.sort = query_order(screen->query, table, &grid->layout.ascending);
    struct rows matching = {0};
    rows_extend(&matching, &screen->targets);
    arrange_keep_matching(&matching, query_pattern(screen->query, TABLE_TARGETS));
    grid_set_rows(grid, table, target_rows_arrange(&matching, screen->query));
    rows_clear(&matching);
    area_take_top(&area, 1);
    grid_place(grid, area, true);
}

void picker_draw(const struct screen *screen, struct area area)
{
    static const char how_to_start[] =
        "No runtime is running here that gctop can watch.\n\n"
        "  gctop demo           watch the bundled example\n"
        "  gctop -- CMD         start a program and watch it\n"
        "  gctop run -- CMD     start one, to watch from here later\n\n"
        "Running programs of a known runtime appear here by themselves.";
    const struct grid *grid = &screen->picker;
    char extent[64] = "";
    if (screen->targets.count)
        snprintf(extent, sizeof extent, "%zu of %zu", grid->rows.count, screen->targets.count);
    draw_rule(area_take_top(&area, 1), STYLE_TITLE,
              targets_are_recorded(screen)      ? "gctop: the recording's processes"
              : screen->options->source.command ? "gctop: the command's processes"
                                                : "gctop: runtimes on this machine",
              extent);
    grid_draw(grid, true);
    area_take_top(&area, 1);
    if (screen->targets_listed && !grid->rows.count)
        draw_wrapped(area_inset(area), STYLE_PLAIN,
                     screen->targets.count ? "Nothing matches the filter." : how_to_start);
}
