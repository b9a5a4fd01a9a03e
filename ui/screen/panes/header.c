#include "ui/screen/panes/header.h"

#include <string.h>
#include <time.h>

#include "ui/format/figure.h"
#include "ui/format/remarks.h"
#include "ui/format/summary.h"
#include "ui/screen/core/playback.h"
#include "ui/screen/widgets/graph.h"

enum { LABEL_CELLS = 6, SHARE_CELLS = 7, GAP = 2, LEAST_NAME_CELLS = 12 };
/* A sparkline's top is at least 10%, so that noise looks like noise. */
#define LEAST_TOP_SHARE 10e7

static int item_cells(const struct item *item)
{
    return text_width(item->label) + (*item->label != '\0') + text_width(item->value);
}

static int draw_item(int x, int y, int width, const struct item *item)
{
    int used = *item->label ? draw_format(x, y, width, item->alarming ? STYLE_ALARM : STYLE_FAINT,
                                          "%s ", item->label)
                            : 0;
    return used + draw_text(x + used, y, width - used, item->alarming ? STYLE_ALARM : STYLE_PLAIN,
                            item->value);
}

/* Draws the items that fit whole, from `*next` on, and returns the x after them. */
static int draw_items(int x, int y, int end, const struct summary *summary, size_t *next)
{
    for (; *next < summary->count && x + item_cells(&summary->items[*next]) <= end; ++*next)
        x += draw_item(x, y, end - x, &summary->items[*next]) + GAP;
    return x;
}

static const char *clock_text(int64_t time_ms, char text[static 16])
{
    struct tm parts;
    strftime(text, 16, "%H:%M:%S", localtime_r(&(time_t){time_ms / 1000}, &parts));
    return text;
}

static enum style describe_state(const struct screen *screen, char *out)
{
    const struct watch *watch = &screen->watch;
    const struct feed *feed = screen->feed;
    char clock[16];
    *out = '\0';
    if (watch->from_baseline && watch->baseline)
        remarks_add(out, "  ", "since %s", clock_text(watch->baseline->start->time_ms, clock));
    if (watch->shown->deep.on)
        remarks_add(out, "  ", "deep");
    clock_text(watch->shown->time_ms, clock);
    if (playback_is_recorded(screen)) {
        remarks_add(out, "  ", "%s %s %.0f%%", watch->paused ? "PAUSED" : "replay", clock,
                    100 * playback_share(screen));
    } else if (watch->paused) {
        remarks_add(
            out, "  ", "PAUSED %s -%s", clock,
            figure_age(1e6 * (double)(watch->latest->time_ms - watch->shown->time_ms)).text);
    } else if (!feed || feed->state == FEED_ENDED) {
        remarks_add(out, "  ", "ENDED %s", clock);
        return STYLE_ALARM;
    } else if (feed->state != FEED_LIVE) {
        remarks_add(out, "  ", "NO ANSWER %us", feed->stalled_s);
        return STYLE_ALARM;
    } else {
        double seconds = screen->options->source.interval_ms / 1000.0;
        remarks_add(out, "  ", "live %.*fs", seconds < 0.095 ? 2 : 1, seconds);
        return STYLE_HEAP;
    }
    return STYLE_NOTE;
}

/* The host's figures that do not fit here are left for the lines below. */
static void draw_identity(const struct screen *screen, struct area line, const struct summary *host,
                          size_t *next_host)
{
    char state[TEXT_BYTES];
    struct summary identity = {0};
    enum style style = describe_state(screen, state);
    int end = line.width - 1 - text_width(state), x = 1, needed = 0;
    draw_text(max(end, 0), line.y, line.width, style, state);
    end -= GAP;
    summary_identity(&identity, screen->watch.shown);
    const char *name = identity.items[--identity.count].value;
    for (size_t i = 1; i < identity.count; i++)
        needed += item_cells(&identity.items[i]) + GAP;
    for (size_t i = 0; i < host->count && i < 2; i++)
        needed += item_cells(&host->items[i]) + GAP;

    x += draw_text(x, line.y, min(end - x, 24), STYLE_TITLE, identity.items[0].value) + GAP;
    x += draw_text(x, line.y, min(max(end - x - needed, LEAST_NAME_CELLS), end - x), STYLE_BOLD,
                   name) +
         GAP;
    size_t next = 1;
    x = draw_items(x, line.y, end, &identity, &next);
    draw_items(x, line.y, next == identity.count ? end : x, host, next_host);
}

static int sparkline_cells(int width)
{
    return width < 70 ? 8 : width < 120 ? 10 : width / 6;
}

static int draw_trend(const struct screen *screen, int x, struct area line, enum style style,
                      enum overall_trend trend, double least_top)
{
    double values[GRAPH_MAX_VALUES];
    int count = min(sparkline_cells(line.width), GRAPH_MAX_VALUES);
    watch_overall_trend(&screen->watch, trend, values, count);
    graph_sparkline(x, line.y, style, values, count, least_top);
    return x + count + GAP;
}

static int draw_share(struct area line, const char *label, const struct item *share)
{
    int cells = min(text_width(share->value), SHARE_CELLS);
    draw_text(1, line.y, LABEL_CELLS, STYLE_TITLE, label);
    draw_text(LABEL_CELLS + SHARE_CELLS - cells, line.y, cells,
              share->alarming ? STYLE_ALARM : STYLE_BOLD, share->value);
    return LABEL_CELLS + SHARE_CELLS + 1;
}

static void draw_gc(const struct screen *screen, struct area line)
{
    struct summary gc = {0};
    summary_gc(&gc, screen->watch.shown);
    int x = draw_trend(screen, draw_share(line, "GC", gc.items), line, STYLE_GC, TREND_GC_SHARE,
                       LEAST_TOP_SHARE);
    if (gc.count > 1 && gc.items[1].alarming)
        draw_item(x, line.y, line.width - 1 - x, &gc.items[1]);
    draw_items(x, line.y, line.width - 1, &gc, &(size_t){1});
}

static void draw_locks_and_heap(const struct screen *screen, struct area line)
{
    struct summary locks = {0};
    double heap_bytes = sample_sum(screen->watch.shown, TABLE_HEAPS, COL_HEAP_BYTES);
    int end = line.width - 1;
    summary_locks(&locks, screen->watch.shown);
    if (!isnan(heap_bytes)) {
        end -= sparkline_cells(line.width) + 12;
        draw_text(end, line.y, 4, STYLE_TITLE, "Heap");
        draw_format(end + 5, line.y, FIGURE_CELLS, STYLE_BOLD, "%6s",
                    FIGURE(heap_bytes, UNIT_BYTES));
        draw_trend(screen, end + 12, line, STYLE_HEAP, TREND_HEAP_BYTES, 1);
        end -= GAP;
    }
    int x = draw_trend(screen, draw_share(line, "Locks", locks.items), line, STYLE_LOCK,
                       TREND_LOCK_SHARE, LEAST_TOP_SHARE);
    draw_items(x, line.y, end, &locks, &(size_t){1});
}

static bool has_gc_line(const struct sample *sample)
{
    return sample_row(sample, TABLE_GC) || sample_rows(sample, TABLE_HEAPS)->count;
}

/* Draws what the area has room for, and returns how many lines all of it needs. */
static int draw_lines(const struct screen *screen, struct area area, bool measuring)
{
    const struct sample *sample = screen->watch.shown;
    struct summary rest = {0};
    size_t next = 0;
    int lines = 2 + has_gc_line(sample);
    summary_host(&rest, sample);
    draw_identity(screen, area_take_top(&area, 1), &rest, &next);
    if (has_gc_line(sample) && !measuring)
        draw_gc(screen, area_take_top(&area, 1));
    if (!measuring)
        draw_locks_and_heap(screen, area_take_top(&area, 1));
    summary_gauges(&rest, sample);
    for (; next < rest.count && area.height > 0; lines++) {
        size_t first = next;
        draw_items(1, area_take_top(&area, 1).y, area.width - 1, &rest, &next);
        next += next == first;
    }
    return lines;
}

int header_height(const struct screen *screen, struct area area)
{
    int gauge_lines = area.height < 18 ? 0 : area.height / 15;
    if (screen->pane == screen_pane_of(screen, TABLE_HEAPS) && gauge_lines)
        gauge_lines = max(gauge_lines, 3);
    area.height = 1 + gauge_lines;
    draw_clip((struct area){0});
    return draw_lines(screen, area, true);
}

void header_draw(const struct screen *screen, struct area area)
{
    draw_lines(screen, area, false);
}
