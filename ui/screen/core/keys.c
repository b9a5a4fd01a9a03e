#include "ui/screen/core/keys.h"

#include <curses.h>
#include <string.h>

#include "ui/screen/core/actions.h"
#include "ui/screen/core/filter.h"
#include "ui/screen/core/moving.h"
#include "ui/screen/core/playback.h"
#include "ui/screen/core/sorting.h"

static bool on_page(const struct screen *screen, int code)
{
    (void)code;
    return screen_shows_page(screen);
}

static bool can_go_back(const struct screen *screen, int code)
{
    return on_page(screen, code) || screen->in_member;
}

static bool on_table(const struct screen *screen, int code)
{
    return !on_page(screen, code) && screen_focused_grid(screen);
}

static bool on_target(const struct screen *screen, int code)
{
    (void)code;
    return screen->watch.shown && !screen->overlay;
}

static bool can_open(const struct screen *screen, int code)
{
    return screen_list(screen) ||
           (on_table(screen, code) && grid_count(screen_focused_grid(screen)));
}

static bool has_its_table(const struct screen *screen, int code)
{
    return on_table(screen, code) && sorting_table_of_key(screen, code);
}

static bool can_group(const struct screen *screen, int code)
{
    (void)code;
    return sorting_can_group(screen);
}

static bool in_recording(const struct screen *screen, int code)
{
    return on_target(screen, code) && playback_is_recorded(screen);
}

static bool has_had_advice(const struct screen *screen, int code)
{
    return in_recording(screen, code) ||
           (on_target(screen, code) && screen->watch.advice_moment_count);
}

static bool has_deep_probes(const struct screen *screen, int code)
{
    return on_target(screen, code) && screen->watch.latest->deep.offered &&
           !playback_is_recorded(screen);
}

// clang-format off
static const struct key builtin_keys[] = {
    {.codes = {'?', 'h', KEY_F(1)}, .names = "? h F1", .act = act_help,
     .help = "This help", .hint = "help"},
    {.codes = {'1', '2', '3', '4', '5', '6', '7', '8', '9'}, .names = "1-9", .act = act_pane, .needs_sample = true,
     .help = "Overview, heaps, GC, locks, threads, advice, output, memory, processes"},
    {.codes = {'\t', KEY_BTAB}, .names = "Tab", .act = act_next_table, .needs_sample = true,
     .help = "The next table, and then the next pane", .hint = "next", .rank = 2, .is_useful = on_table},
    {.codes = {'M'}, .names = "M", .act = act_top_of,
     .help = "Heaps by size", .hint = "heap", .rank = 5, .is_useful = has_its_table},
    {.codes = {'L'}, .names = "L", .act = act_top_of,
     .help = "Locks by current wait", .hint = "locks", .rank = 5, .is_useful = has_its_table},
    {.codes = {'T'}, .names = "T", .act = act_top_of,
     .help = "GC reasons by time", .hint = "GC", .rank = 7, .is_useful = has_its_table},
    {.codes = {'P'}, .names = "P", .act = act_top_of,
     .help = "Threads by CPU", .hint = "CPU", .rank = 7, .is_useful = has_its_table},
    {.codes = {'A'}, .names = "A", .act = act_top_of,
     .help = "Allocation sites by growth", .hint = "memory", .rank = 5, .is_useful = has_its_table},
    {.codes = {'s', KEY_F(6)}, .names = "s F6", .act = act_sort_menu,
     .help = "Choose the sort from a list; or click a heading", .hint = "sort", .rank = 2, .is_useful = on_table},
    {.codes = {'<', '>'}, .names = "<>", .act = act_next_column,
     .help = "Sort by the column to the left or right"},
    {.codes = {'R', 'I'}, .names = "R I", .act = act_reverse,
     .help = "Reverse the order", .hint = "reverse", .rank = 9, .is_useful = on_table},
    {.codes = {'C', KEY_F(2)}, .names = "C F2", .act = act_column_menu,
     .help = "Choose the columns from a list", .hint = "columns", .rank = 8, .is_useful = on_table},
    {.codes = {'c', KEY_F(5)}, .names = "c F5", .act = act_group, .needs_sample = true,
     .help = "Add up locks, heaps or stores in another way", .hint = "group", .rank = 1, .is_useful = can_group},
    {.codes = {KEY_UP, KEY_DOWN, 'j', 'k'}, .names = "Up Down j k", .act = act_move,
     .help = "Move; or use the wheel"},
    {.codes = {KEY_LEFT, KEY_RIGHT}, .names = "Left Right", .act = act_scroll_sideways,
     .help = "Scroll to the columns that do not fit"},
    {.codes = {KEY_NPAGE, KEY_PPAGE}, .names = "PgDn PgUp", .act = act_move,
     .help = "Move by a page", .hint = "scroll", .rank = 2, .is_useful = on_page},
    {.codes = {KEY_HOME, KEY_END, 'g', 'G'}, .names = "Home End g G", .act = act_move,
     .help = "To the first or the last row"},
    {.codes = {'/', KEY_F(4)}, .names = "/ F4", .act = act_filter,
     .help = "Filter this table: a|b for either, !a to hide", .hint = "filter", .rank = 2, .is_useful = on_table},
    {.codes = {'f', KEY_F(3)}, .names = "f F3", .act = act_search,
     .help = "Search this table", .hint = "search", .rank = 9, .is_useful = on_table},
    {.codes = {'\r', '\n', KEY_ENTER}, .names = "Enter", .act = act_enter,
     .help = "Open the selected row or advice; or click it again", .hint = "open", .rank = 1, .is_useful = can_open},
    {.codes = {ESCAPE}, .names = "Esc", .act = act_back,
     .help = "Back: out of a detail, a filter, a pane, a target", .hint = "back", .rank = 1, .is_useful = can_go_back},
    {.codes = {'z'}, .names = "z", .act = act_zero, .needs_sample = true,
     .help = "Count from now; again, from the start", .hint = "zero", .rank = 6, .is_useful = on_target},
    {.codes = {' '}, .names = "Space", .act = act_pause, .moves_in_time = true,
     .help = "Pause or go on; samples are still collected", .hint = "pause", .rank = 6, .is_useful = on_target},
    {.codes = {'[', ']'}, .names = "[]", .act = act_step, .needs_sample = true, .moves_in_time = true,
     .help = "Step back or on through the history", .hint = "history", .rank = 7, .is_useful = on_target},
    {.codes = {'{', '}'}, .names = "{}", .act = act_step, .needs_sample = true,
     .help = "The same by a minute"},
    {.codes = {'n', 'N'}, .names = "n N", .act = act_find_advice, .needs_sample = true, .moves_in_time = true,
     .help = "To the next or the previous moment when advice fired", .hint = "advice", .rank = 8, .is_useful = has_had_advice},
    {.codes = {'t'}, .names = "t", .act = act_jump, .needs_sample = true, .moves_in_time = true,
     .help = "Jump to a time in a recording", .hint = "time", .is_useful = in_recording},
    {.codes = {'w'}, .names = "w", .act = act_save, .needs_sample = true,
     .help = "Save the history as a recording", .hint = "save", .rank = 9, .is_useful = on_target},
    {.codes = {'+', '-', '='}, .names = "+-", .act = act_interval,
     .help = "A longer or a shorter interval", .hint = "interval", .rank = 9},
    {.codes = {'D'}, .names = "D", .act = act_deep, .needs_sample = true,
     .help = "Deep probes on or off, which cost the target something", .hint = "deep", .rank = 4, .is_useful = has_deep_probes},
    {.codes = {CONTROL('L')}, .names = "Ctrl-L", .act = act_redraw,
     .help = "Draw the screen afresh"},
    {.codes = {CONTROL('Z')}, .names = "Ctrl-Z", .act = act_suspend,
     .help = "Suspend"},
    {.codes = {'q', KEY_F(10), CONTROL('C')}, .names = "q F10 Ctrl-C", .act = act_quit,
     .help = "Quit, and end a program that gctop started", .hint = "quit"},
};
// clang-format on

size_t keys_list(const struct screen *screen, struct key keys[static MAX_KEYS])
{
    /* A runtime's keys stand after the other keys that rank. */
    size_t first = 0, count;
    while (builtin_keys[first].act != act_sort_menu)
        first++;
    memcpy(keys, builtin_keys, first * sizeof *keys);
    count = first;
    for (const struct shortcut *own = sorting_shortcuts(screen);
         own && own->key && count - first + LENGTH(builtin_keys) < MAX_KEYS; own++)
        keys[count++] = (struct key){.codes = {*own->key},
                                     .names = own->key,
                                     .act = act_top_of,
                                     .help = own->help,
                                     .hint = own->hint,
                                     .rank = 3,
                                     .is_useful = has_its_table};
    memcpy(keys + count, builtin_keys + first, (LENGTH(builtin_keys) - first) * sizeof *keys);
    return count - first + LENGTH(builtin_keys);
}
