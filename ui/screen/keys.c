#include "ui/screen/keys.h"

#include <curses.h>
#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "ui/screen/actions.h"

enum { ESCAPE = 0x1b, DELETE = 0x7f, WHEEL_LINES = 3 };
#define NOT_PICKER (BAR_ALL & ~BAR_PICKER)

// clang-format off
const struct key keys[] = {
    {{'?', 'h', KEY_F(1)}, "? h F1", "This help", act_help, false, "help", BAR_ALL, 0},
    {{'1', '2', '3', '4', '5', '6', '7'}, "1-7", "Overview, heaps, GC, locks, threads, advice, output", act_pane, true},
    {{'\t', KEY_BTAB, KEY_LEFT, KEY_RIGHT}, "Tab Left Right", "The next table, and then the next pane", act_next_table, true, "pane", BAR_TABLES | BAR_LOCKS, 2},
    {{'M'}, "M", "Heaps by size", act_top_of, false, "heap", BAR_TABLES | BAR_PICKER, 3},
    {{'L'}, "L", "Locks by current wait", act_top_of, false, "locks", BAR_TABLES | BAR_PICKER, 3},
    {{'T'}, "T", "GC reasons by time", act_top_of, false, "GC", BAR_TABLES | BAR_PICKER, 5},
    {{'<', '>', KEY_F(6)}, "<> F6", "Sort by the next column; or click its heading", act_next_column, false, "sort", BAR_TABLES | BAR_LOCKS | BAR_PICKER, 2},
    {{'R'}, "R", "Reverse the order", act_reverse, false, "reverse", BAR_TABLES | BAR_LOCKS | BAR_PICKER, 9},
    {{KEY_UP, KEY_DOWN, 'j', 'k'}, "Up Down j k", "Move; or use the wheel", act_move},
    {{KEY_NPAGE, KEY_PPAGE}, "PgDn PgUp", "Move by a page", act_move, false, "scroll", BAR_PAGE, 2},
    {{KEY_HOME, KEY_END, 'g', 'G'}, "Home End g G", "To the first or the last row", act_move},
    {{'/', KEY_F(4)}, "/ F4", "Filter, over the whole population", act_filter, false, "filter", BAR_TABLES | BAR_LOCKS | BAR_PICKER, 2},
    {{'c'}, "c", "Group locks by class, instance or owner", act_group, true, "group", BAR_LOCKS, 1},
    {{'\r', '\n', KEY_ENTER}, "Enter", "Open the selected row; or click it again", act_enter, false, "open", BAR_TABLES | BAR_LOCKS | BAR_PICKER, 1},
    {{ESCAPE}, "Esc", "Back: out of a detail, a filter, a pane, a target", act_back, false, "back", BAR_PAGE, 1},
    {{'z'}, "z", "Count from now; again, from the start", act_zero, true, "zero", NOT_PICKER, 6},
    {{' '}, "Space", "Pause or go on; samples are still collected", act_pause, true, "pause", NOT_PICKER, 6},
    {{'[', ']'}, "[]", "Step back or on through the history", act_step, true, "history", NOT_PICKER, 7},
    {{'{', '}'}, "{}", "The same by a minute", act_step, true},
    {{'t'}, "t", "Jump to a time in a recording", act_jump, true, "time", NOT_PICKER, INT_MAX},
    {{'w'}, "w", "Save the history as a recording", act_save, true, "save", NOT_PICKER, 9},
    {{'+', '-', '='}, "+-", "A longer or a shorter interval", act_interval, false, "interval", BAR_ALL, 9},
    {{'D'}, "D", "Deep probes on or off, which cost the target something", act_deep, true, "deep", BAR_TABLES | BAR_LOCKS, 8},
    {{CONTROL('L')}, "Ctrl-L", "Draw the screen afresh", act_redraw},
    {{CONTROL('Z')}, "Ctrl-Z", "Suspend", act_suspend},
    {{'q', KEY_F(10), CONTROL('C')}, "q F10 Ctrl-C", "Quit, and end a program that gctop started", act_quit, false, "quit", BAR_ALL, 0},
};
// clang-format on

const size_t key_count = LENGTH(keys);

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
    for (size_t i = 0; i < screen->shown_table_count; i++) {
        struct grid *grid = &screen->watch.grids[screen->shown_tables[i]];
        if (area_has(grid->area, x, y)) {
            screen->focus = tables[screen->shown_tables[i]].family;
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
        actions_sort(screen, grid->layout.table, column->key);
    else if (index == grid->index && grid->selected)
        act_enter(screen, 0);
    else if (y > grid->area.y && index < (int)json_array_size(grid->rows))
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
    for (size_t i = 0; action == MOUSE_CLICK && !grid && i < screen->spot_count; i++) {
        if (area_has(screen->spots[i].area, x, y)) {
            dispatch(screen, screen->spots[i].key);
            return;
        }
    }
}

static int name_cells(const struct key *key)
{
    return (int)strcspn(key->names, " ");
}

/* While the screen is paused, the keys that move through time come first. */
static int rank_in_bar(const struct screen *screen, const struct key *key)
{
    unsigned bar = screen_shows_page(screen)      ? BAR_PAGE
                   : screen->picking              ? BAR_PICKER
                   : screen->focus == TABLE_LOCKS ? BAR_LOCKS
                                                  : BAR_TABLES;
    bool about_time =
        key->act == act_pause || key->act == act_step || (key->act == act_jump && screen->player);
    if (!(key->bars & bar) || (key->needs_sample && !screen->watch.shown))
        return INT_MAX;
    return about_time && (screen->watch.paused || screen->player) ? 1 : key->rank;
}

void keys_draw_bar(struct screen *screen, struct area line)
{
    const struct prompt *prompt = &screen->prompt;
    bool shown[LENGTH(keys)] = {false};
    int x = 1, room = line.width;
    if (prompt->answered) {
        char text[TEXT_BYTES];
        x += draw_text(x, line.y, line.width - 4, STYLE_TITLE, prompt->question) + 1;
        int cells = text_fit_end(text, prompt->text, line.width - x - 2);
        draw_fitted(x, line.y, STYLE_BOLD, text);
        draw_fitted(x + cells, line.y, STYLE_SELECTED, " ");
        return;
    }
    if (*screen->query->filter) {
        x += draw_format(x, line.y, 20, STYLE_SORTED, "/%s", screen->query->filter) + 2;
        room -= x - 1;
    }
    for (int rank = 0; rank < 10; rank++) {
        for (size_t i = 0; i < key_count; i++) {
            int cells = keys[i].hint ? name_cells(&keys[i]) + 1 + (int)strlen(keys[i].hint) + 2 : 0;
            if (rank_in_bar(screen, &keys[i]) == rank && (shown[i] = cells <= room))
                room -= cells;
        }
    }
    for (size_t i = 0; i < key_count; i++) {
        if (!shown[i])
            continue;
        const char *hint =
            keys[i].act == act_pause && screen->watch.paused ? "go on" : keys[i].hint;
        int cells = draw_format(x, line.y, line.width - x, STYLE_TITLE, "%.*s ",
                                name_cells(&keys[i]), keys[i].names);
        cells += draw_text(x + cells, line.y, line.width - x - cells, STYLE_PLAIN, hint);
        screen_add_spot(screen, (struct area){x, line.y, cells, 1}, keys[i].codes[0]);
        x += cells + 2;
    }
}
