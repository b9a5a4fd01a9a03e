#include "ui/screen/core/keys.h"

#include <curses.h>
#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "ui/screen/core/actions.h"

enum { ESCAPE = 0x1b, DELETE = 0x7f, WHEEL_LINES = 3 };
#define NOT_PICKER (BAR_ALL & ~BAR_PICKER)

// clang-format off
const struct key keys[] = {
    {.codes = {'?', 'h', KEY_F(1)}, .names = "? h F1", .act = act_help,
     .help = "This help",
     .hint = "help", .bars = BAR_ALL, .rank = 0},
    {.codes = {'1', '2', '3', '4', '5', '6', '7'}, .names = "1-7", .act = act_pane, .needs_sample = true,
     .help = "Overview, heaps, GC, locks, threads, advice, output"},
    {.codes = {'\t', KEY_BTAB, KEY_LEFT, KEY_RIGHT}, .names = "Tab Left Right", .act = act_next_table, .needs_sample = true,
     .help = "The next table, and then the next pane",
     .hint = "pane", .bars = BAR_TABLES | BAR_LOCKS, .rank = 2},
    {.codes = {'M'}, .names = "M", .act = act_top_of,
     .help = "Heaps by size",
     .hint = "heap", .bars = BAR_TABLES | BAR_PICKER, .rank = 3},
    {.codes = {'L'}, .names = "L", .act = act_top_of,
     .help = "Locks by current wait",
     .hint = "locks", .bars = BAR_TABLES | BAR_PICKER, .rank = 3},
    {.codes = {'T'}, .names = "T", .act = act_top_of,
     .help = "GC reasons by time",
     .hint = "GC", .bars = BAR_TABLES | BAR_PICKER, .rank = 5},
    {.codes = {'<', '>', KEY_F(6)}, .names = "<> F6", .act = act_next_column,
     .help = "Sort by the next column; or click its heading",
     .hint = "sort", .bars = BAR_TABLES | BAR_LOCKS | BAR_PICKER, .rank = 2},
    {.codes = {'R'}, .names = "R", .act = act_reverse,
     .help = "Reverse the order",
     .hint = "reverse", .bars = BAR_TABLES | BAR_LOCKS | BAR_PICKER, .rank = 9},
    {.codes = {KEY_UP, KEY_DOWN, 'j', 'k'}, .names = "Up Down j k", .act = act_move,
     .help = "Move; or use the wheel"},
    {.codes = {KEY_NPAGE, KEY_PPAGE}, .names = "PgDn PgUp", .act = act_move,
     .help = "Move by a page",
     .hint = "scroll", .bars = BAR_PAGE, .rank = 2},
    {.codes = {KEY_HOME, KEY_END, 'g', 'G'}, .names = "Home End g G", .act = act_move,
     .help = "To the first or the last row"},
    {.codes = {'/', KEY_F(4)}, .names = "/ F4", .act = act_filter,
     .help = "Filter, over the whole population",
     .hint = "filter", .bars = BAR_TABLES | BAR_LOCKS | BAR_PICKER, .rank = 2},
    {.codes = {'c'}, .names = "c", .act = act_group, .needs_sample = true,
     .help = "Group locks by class, instance or owner",
     .hint = "group", .bars = BAR_LOCKS, .rank = 1},
    {.codes = {'\r', '\n', KEY_ENTER}, .names = "Enter", .act = act_enter,
     .help = "Open the selected row; or click it again",
     .hint = "open", .bars = BAR_TABLES | BAR_LOCKS | BAR_PICKER, .rank = 1},
    {.codes = {ESCAPE}, .names = "Esc", .act = act_back,
     .help = "Back: out of a detail, a filter, a pane, a target",
     .hint = "back", .bars = BAR_PAGE, .rank = 1},
    {.codes = {'z'}, .names = "z", .act = act_zero, .needs_sample = true,
     .help = "Count from now; again, from the start",
     .hint = "zero", .bars = NOT_PICKER, .rank = 6},
    {.codes = {' '}, .names = "Space", .act = act_pause, .needs_sample = true,
     .help = "Pause or go on; samples are still collected",
     .hint = "pause", .bars = NOT_PICKER, .rank = 6},
    {.codes = {'[', ']'}, .names = "[]", .act = act_step, .needs_sample = true,
     .help = "Step back or on through the history",
     .hint = "history", .bars = NOT_PICKER, .rank = 7},
    {.codes = {'{', '}'}, .names = "{}", .act = act_step, .needs_sample = true,
     .help = "The same by a minute"},
    {.codes = {'t'}, .names = "t", .act = act_jump, .needs_sample = true,
     .help = "Jump to a time in a recording",
     .hint = "time", .bars = NOT_PICKER, .rank = INT_MAX},
    {.codes = {'w'}, .names = "w", .act = act_save, .needs_sample = true,
     .help = "Save the history as a recording",
     .hint = "save", .bars = NOT_PICKER, .rank = 9},
    {.codes = {'+', '-', '='}, .names = "+-", .act = act_interval,
     .help = "A longer or a shorter interval",
     .hint = "interval", .bars = BAR_ALL, .rank = 9},
    {.codes = {'D'}, .names = "D", .act = act_deep, .needs_sample = true,
     .help = "Deep probes on or off, which cost the target something",
     .hint = "deep", .bars = BAR_TABLES | BAR_LOCKS, .rank = 8},
    {.codes = {CONTROL('L')}, .names = "Ctrl-L", .act = act_redraw,
     .help = "Draw the screen afresh"},
    {.codes = {CONTROL('Z')}, .names = "Ctrl-Z", .act = act_suspend,
     .help = "Suspend"},
    {.codes = {'q', KEY_F(10), CONTROL('C')}, .names = "q F10 Ctrl-C", .act = act_quit,
     .help = "Quit, and end a program that gctop started",
     .hint = "quit", .bars = BAR_ALL, .rank = 0},
};
// clang-format on

const size_t key_count = LENGTH(keys);
_Static_assert(LENGTH(keys) <= MAX_KEYS, "MAX_KEYS is too low");

static void dispatch(struct screen *screen, int code)
{
    for (const struct key *key = keys; code && key < keys + key_count; key++) {
        for (size_t i = 0; i < LENGTH(key->codes); i++) {
            if (key->codes[i] == code && (screen->watch.shown || !key->needs_sample)) {
                key->act(screen, code);
                return;
            }
        }
    }
}

static void answer(struct screen *screen, bool accepted)
{
    struct prompt prompt = screen->prompt;
    screen->prompt.answered = NULL;
    prompt.answered(screen, accepted ? prompt.text : NULL);
}

static void edit(struct prompt *prompt, struct press press, int code)
{
    size_t length = strlen(prompt->text);
    char bytes[MB_LEN_MAX];
    if (code == KEY_BACKSPACE || code == DELETE || code == '\b') {
        while (length && (prompt->text[--length] & 0xc0) == 0x80) {
        }
    } else if (code == CONTROL('U')) {
        length = 0;
    } else if (!press.is_function && press.code >= ' ') {
        size_t size = wcrtomb(bytes, press.code, &(mbstate_t){0});
        if (size < sizeof prompt->text - length)
            length = (char *)mempcpy(prompt->text + length, bytes, size) - prompt->text;
    }
    prompt->text[length] = '\0';
}

static void press_in_prompt(struct screen *screen, struct press press, int code)
{
    struct prompt *prompt = &screen->prompt;
    if (prompt->yes_or_no || code == '\r' || code == '\n' || code == KEY_ENTER) {
        answer(screen, !prompt->yes_or_no || code == 'y' || code == 'Y');
    } else if (code == ESCAPE || code == CONTROL('C')) {
        answer(screen, false);
    } else if (code == KEY_UP || code == KEY_DOWN || code == CONTROL('Z') || code == CONTROL('L')) {
        dispatch(screen, code);
    } else {
        edit(prompt, press, code);
        if (prompt->typed)
            prompt->typed(screen, prompt->text);
    }
}

void keys_press(struct screen *screen, struct press press)
{
    /* A letter beyond ASCII can have the number of a function key. */
    int code = press.is_function || press.code <= DELETE ? press.code : 0;
    if (screen->prompt.answered)
        press_in_prompt(screen, press, code);
    else
        dispatch(screen, code);
}

static struct grid *grid_under(struct screen *screen, int x, int y)
{
    if (screen_shows_page(screen))
        return NULL;
    if (screen->picking)
        return area_has(screen->picker.area, x, y) ? &screen->picker : NULL;
    for (size_t i = 0; screen->watch.shown && i < screen->view.table_count; i++) {
        struct grid *grid = &screen->watch.grids[screen_table(screen, screen->view.tables[i])->id];
        if (area_has(grid->area, x, y)) {
            screen->focus = screen->view.tables[i];
            return grid;
        }
    }
    return NULL;
}

static void click_grid(struct screen *screen, struct grid *grid, int x, int y)
{
    const struct column *column = grid_column_at(grid, x);
    int index = grid->top + y - grid->area.y - 1;
    if (y == grid->area.y && column == grid->layout.sort)
        act_reverse(screen, 0);
    else if (y == grid->area.y && column)
        actions_sort(screen, grid->layout.table, column);
    else if (index == grid->index && grid->selected)
        act_enter(screen, 0);
    else if (y > grid->area.y && index < grid_count(grid))
        grid_select(grid, index);
}

void keys_mouse(struct screen *screen, enum mouse_action action, int x, int y)
{
    if (screen->prompt.answered)
        return;
    struct grid *grid = grid_under(screen, x, y);
    for (int i = 0; action != MOUSE_CLICK && i < WHEEL_LINES; i++)
        act_move(screen, action == MOUSE_WHEEL_UP ? KEY_UP : KEY_DOWN);
    if (action == MOUSE_CLICK && grid)
        click_grid(screen, grid, x, y);
    else if (action == MOUSE_CLICK)
        dispatch(screen, draw_key_at(x, y));
}
