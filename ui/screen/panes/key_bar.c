#include "ui/screen/panes/key_bar.h"

#include <limits.h>
#include <string.h>

#include "ui/screen/core/filter.h"
#include "ui/screen/core/keys.h"
#include "ui/screen/core/playback.h"

enum { RANKS = 10, GAP = 2, FILTER_CELLS = 20 };

static int name_cells(const struct key *key)
{
    return (int)strcspn(key->names, " ");
}

static int rank_in_bar(const struct screen *screen, const struct key *key)
{
    if (!key->hint || (key->needs_sample && !screen->watch.shown) ||
        (key->is_useful && !key->is_useful(screen, key->codes[0])))
        return INT_MAX;
    return key->moves_in_time && (screen->watch.paused || playback_is_recorded(screen)) ? 1
                                                                                        : key->rank;
}

static void draw_prompt(const struct prompt *prompt, struct area line)
{
    char text[TEXT_BYTES];
    int x = 2 + draw_text(1, line.y, line.width - 4, STYLE_TITLE, prompt->question);
    int cells = text_fit_end(text, prompt->text, line.width - x - 2);
    draw_fitted(x, line.y, STYLE_BOLD, text);
    draw_fitted(x + cells, line.y, STYLE_SELECTED, " ");
}

/* Leaves a hint only to the keys that fit. */
static void choose_keys(const struct screen *screen, struct key *keys, size_t count, int room)
{
    for (size_t i = 0; i < count; i++) {
        keys[i].rank = rank_in_bar(screen, &keys[i]);
        keys[i].hint = keys[i].rank < RANKS ? keys[i].hint : NULL;
    }
    for (int rank = 0; rank < RANKS; rank++) {
        for (struct key *key = keys; key < keys + count; key++) {
            if (key->rank != rank || !key->hint)
                continue;
            int cells = name_cells(key) + 1 + (int)strlen(key->hint) + GAP;
            if (cells > room)
                key->hint = NULL;
            else
                room -= cells;
        }
    }
}

void key_bar_draw(const struct screen *screen, struct area line)
{
    struct key keys[MAX_KEYS];
    size_t count = keys_list(screen, keys);
    int x = 1;
    if (screen->prompt.answered) {
        draw_prompt(&screen->prompt, line);
        return;
    }
    if (*filter_text(screen))
        x += draw_format(x, line.y, FILTER_CELLS, STYLE_SORTED, "/%s", filter_text(screen)) + GAP;
    choose_keys(screen, keys, count, line.width - x + 1);
    for (const struct key *key = keys; key < keys + count; key++) {
        if (!key->hint)
            continue;
        const char *hint = key->codes[0] == ' ' && screen->watch.paused ? "go on" : key->hint;
        int cells = draw_format(x, line.y, line.width - x, STYLE_TITLE, "%.*s ", name_cells(key),
                                key->names);
        cells += draw_text(x + cells, line.y, line.width - x - cells, STYLE_PLAIN, hint);
        draw_hotspot((struct area){.x = x, .y = line.y, .width = cells, .height = 1},
                     key->codes[0]);
        x += cells + GAP;
    }
}
