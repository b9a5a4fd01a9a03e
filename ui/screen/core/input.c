#include "ui/screen/core/input.h"

#include <curses.h>
#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "ui/screen/core/actions.h"
#include "ui/screen/core/keys.h"
#include "ui/screen/core/moving.h"
#include "ui/screen/core/sorting.h"

enum { DELETE = 0x7f, WHEEL_LINES = 3 };

static void dispatch(struct screen *screen, int code)
{
    struct key keys[MAX_KEYS];
    size_t count = keys_list(screen, keys);
    for (const struct key *key = keys; code && key < keys + count; key++) {
        for (size_t i = 0; i < LENGTH(key->codes); i++) {
            if (key->codes[i] != code)
                continue;
            if (screen->watch.shown || !key->needs_sample)
                key->act(screen, code);
            else
                screen_say(screen, screen->picking ? "That key is for a target; Enter opens one."
                                                   : "That key needs a first sample.");
            return;
        }
    }
    if (code != KEY_RESIZE)
        screen_say(screen, "That key does nothing here; ? lists the keys.");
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
    } else if (code == KEY_UP || code == KEY_DOWN || code == KEY_F(3) || code == CONTROL('Z') ||
               code == CONTROL('L')) {
        dispatch(screen, code);
    } else {
        edit(prompt, press, code);
        if (prompt->typed)
            prompt->typed(screen, prompt->text);
    }
}

void input_press(struct screen *screen, struct press press)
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
        sorting_set(screen, grid->layout.table, column);
    else if (index == grid->index && grid->selected)
        act_enter(screen, 0);
    else if (y > grid->area.y && index < grid_count(grid))
        grid_select(grid, index);
}

void input_mouse(struct screen *screen, enum mouse_action action, int x, int y)
{
    if (screen->prompt.answered)
        return;
    struct grid *grid = grid_under(screen, x, y);
    for (int i = 0; action != MOUSE_CLICK && i < WHEEL_LINES; i++)
        act_move(screen, action == MOUSE_WHEEL_UP ? KEY_UP : KEY_DOWN);
    if (action == MOUSE_CLICK && grid)
        click_grid(screen, grid, x, y);
    else if (action == MOUSE_CLICK && draw_key_at(x, y) >= FIRST_ITEM_KEY)
        act_enter(screen, draw_key_at(x, y));
    else if (action == MOUSE_CLICK && draw_key_at(x, y))
        dispatch(screen, draw_key_at(x, y));
}
