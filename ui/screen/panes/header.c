#include "ui/screen/panes/header.h"

#include <string.h>
#include <time.h>

#include "ui/format/figure.h"
#include "ui/format/name.h"
#include "ui/format/remarks.h"
#include "ui/format/summary.h"
#include "ui/screen/core/playback.h"
#include "ui/screen/widgets/graph.h"
#include "ui/screen/widgets/items.h"

enum { LABEL_CELLS = 6, SHARE_CELLS = 7, LEAST_NAME_CELLS = 16, NOTE_LINES = 2, WIDE_HEADER = 120 };
/* A sparkline's top is at least 10%, so that noise looks like noise. */
#define LEAST_TOP_SHARE 10e7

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
    if (*watch->shown->schema->view)
        remarks_add(out, "  ", "from %s", watch->shown->schema->view);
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

static void draw_identity(const struct screen *screen, struct area line)
{
    char state[TEXT_BYTES], name[TEXT_BYTES];
    struct summary identity = {0};
    enum style style = describe_state(screen, state);
    int end = line.width - 1 - text_width(state), x = 1, needed = 0;
    draw_text(max(end, 0), line.y, line.width, style, state);
    end -= ITEM_GAP;
    summary_identity(&identity, screen->watch.shown);
    identity.count--;
    for (size_t i = 1; i < identity.count; i++)
        needed += items_cells(&identity.items[i]) + ITEM_GAP;
    char *runtime = identity.items[0].value;
    /* A build number gives way to the program's name. */
    if (line.width < WIDE_HEADER)
        runtime[strcspn(runtime, "+")] = '\0';
    x += draw_text(x, line.y, min(end - x, 24), STYLE_TITLE, runtime) + ITEM_GAP;
    int cells = name_fit(name, screen->watch.shown->name,
                         min(max(end - x - needed, LEAST_NAME_CELLS), end - x));
    draw_fitted(x, line.y, STYLE_BOLD, name);
    items_draw_line(x + cells + ITEM_GAP, line.y, end, &identity, &(size_t){1});
}

static int sparkline_cells(int width)
{
    return width < 70 ? 8 : width < WIDE_HEADER ? 10 : width / 6;
}

static int draw_trend(const struct screen *screen, int x, struct area line, enum style style,
                      enum overall_trend trend, double least_top)
{
    double values[GRAPH_MAX_VALUES];
    int count = min(sparkline_cells(line.width), GRAPH_MAX_VALUES);
    watch_overall_trend(&screen->watch, trend, values, count);
    graph_sparkline(x, line.y, style, values, count, least_top);
    return x + count + ITEM_GAP;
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
        items_draw_one(x, line.y, line.width - 1 - x, &gc.items[1]);
    items_draw_line(x, line.y, line.width - 1, &gc, &(size_t){1});
}

static void draw_locks_and_heap(const struct screen *screen, struct area line)
{
    struct summary locks = {0};
    double bytes = sample_sum(screen->watch.shown, TABLE_HEAPS, COL_HEAP_BYTES);
    bool has_heap = !isnan(bytes);
    int end = line.width - 1;
    summary_locks(&locks, screen->watch.shown);
    if (!has_heap)
        bytes = row_number(sample_row(screen->watch.shown, TABLE_HOST), COL_RSS_BYTES);
    if (!isnan(bytes)) {
        end -= sparkline_cells(line.width) + 12;
        draw_text(end, line.y, 4, STYLE_TITLE, has_heap ? "Heap" : "RSS");
        draw_format(end + 5, line.y, FIGURE_CELLS, STYLE_BOLD, "%6s", FIGURE(bytes, UNIT_BYTES));
        draw_trend(screen, end + 12, line, STYLE_HEAP,
                   has_heap ? TREND_HEAP_BYTES : TREND_RSS_BYTES, 1);
        end -= ITEM_GAP;
    }
    int x = draw_trend(screen, draw_share(line, "Locks", locks.items), line, STYLE_LOCK,
                       TREND_LOCK_SHARE, LEAST_TOP_SHARE);
    items_draw_line(x, line.y, end, &locks, &(size_t){1});
}

static bool has_gc_line(const struct sample *sample)
{
    return sample_row(sample, TABLE_GC) || sample_rows(sample, TABLE_HEAPS)->count;
}

/* Why this view has less than another would, or "". It shows in the overview. */
static const char *view_note(const struct screen *screen)
{
    const char *note = screen->watch.shown->schema->view_note;
    if (!screen->pane->is_overview || screen->detail)
        return "";
    return *note || !screen->feed ? note : screen->feed->note;
}

static int count_note_lines(const struct screen *screen, int width)
{
    return min(draw_measure(width - 2, view_note(screen)), NOTE_LINES);
}

static void list_other_figures(const struct screen *screen, struct summary *summary)
{
    summary_host(summary, screen->watch.shown);
    if (screen->pane != screen_pane_of(screen, TABLE_MEMORY))
        summary_gauges(summary, screen->watch.shown);
}

int header_height(const struct screen *screen, struct area area)
{
    struct summary others = {0};
    int most = area.height < 18 ? 0 : area.height / 15;
    if (screen->pane == screen_pane_of(screen, TABLE_HEAPS) && most && !screen->detail)
        most = max(most, 3);
    list_other_figures(screen, &others);
    return 2 + has_gc_line(screen->watch.shown) + count_note_lines(screen, area.width) +
           min(items_count_lines(&others, 0, area.width - 2), most);
}

void header_draw(const struct screen *screen, struct area area)
{
    struct summary others = {0};
    draw_identity(screen, area_take_top(&area, 1));
    if (has_gc_line(screen->watch.shown))
        draw_gc(screen, area_take_top(&area, 1));
    draw_locks_and_heap(screen, area_take_top(&area, 1));
    draw_wrapped(area_inset(area_take_bottom(&area, count_note_lines(screen, area.width))),
                 STYLE_FAINT, view_note(screen));
    list_other_figures(screen, &others);
    items_draw_lines(&others, 0, area_inset(area));
}
