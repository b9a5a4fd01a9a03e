#include "ui/screen/widgets/items.h"

#include "ui/format/text.h"

int items_cells(const struct item *item)
{
    return text_width(item->label) + (*item->label != '\0') + text_width(item->value);
}

int items_draw_one(int x, int y, int width, const struct item *item)
{
    int used = *item->label ? draw_format(x, y, width, item->alarming ? STYLE_ALARM : STYLE_FAINT,
                                          "%s ", item->label)
                            : 0;
    return used + draw_text(x + used, y, width - used, item->alarming ? STYLE_ALARM : STYLE_PLAIN,
                            item->value);
}

int items_draw_line(int x, int y, int end, const struct summary *summary, size_t *next)
{
    for (; *next < summary->count && x + items_cells(&summary->items[*next]) <= end; ++*next)
        x += items_draw_one(x, y, end - x, &summary->items[*next]) + ITEM_GAP;
    return x;
}

int items_count_lines(const struct summary *summary, size_t first, int width)
{
    int lines = 0, x = width;
    for (size_t i = first; i < summary->count; i++) {
        int cells = items_cells(&summary->items[i]);
        if (x + cells > width) {
            lines++;
            x = 0;
        }
        x += cells + ITEM_GAP;
    }
    return lines;
}

void items_draw_lines(const struct summary *summary, size_t first, struct area area)
{
    for (int y = area.y; y < area.y + area.height && first < summary->count; y++) {
        int x = area.x + items_draw_one(area.x, y, area.width, &summary->items[first++]) + ITEM_GAP;
        items_draw_line(x, y, area.x + area.width, summary, &first);
    }
}
