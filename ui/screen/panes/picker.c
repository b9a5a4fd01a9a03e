#include "ui/screen/panes/picker.h"

#include "src/source/machine.h"

void picker_place(struct screen *screen, struct area area)
{
    struct grid *grid = &screen->picker;
    const char *chosen = screen->settings.columns[TABLE_TARGETS];
    grid->layout.schema = screen->plain_schema;
    grid->layout.chosen = *chosen ? chosen : NULL;
    grid->layout.sort =
        query_order(screen->query, screen->plain_schema, TABLE_TARGETS, &grid->layout.ascending);
    grid_set_rows(grid, TABLE_TARGETS,
                  machine_arrange(screen->targets, screen->query, screen->plain_schema));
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
        "A running Erlang node or JVM appears here by itself.";
    const struct grid *grid = &screen->picker;
    char extent[64] = "";
    if (json_array_size(screen->targets))
        snprintf(extent, sizeof extent, "%zu of %zu", json_array_size(grid->rows),
                 json_array_size(screen->targets));
    draw_rule(area_take_top(&area, 1), STYLE_TITLE,
              screen->player                    ? "gctop: the recording's processes"
              : screen->options->source.command ? "gctop: the command's processes"
                                                : "gctop: runtimes on this machine",
              extent);
    grid_draw(grid, true);
    area_take_top(&area, 1);
    if (screen->targets && !json_array_size(grid->rows))
        draw_wrapped(area_inset(area), STYLE_PLAIN,
                     json_array_size(screen->targets) ? "Nothing matches the filter."
                                                      : how_to_start);
}
