#include "ui/screen/panes/key_bar.h"

#include <limits.h>
#include <string.h>

#include "ui/screen/core/actions.h"
#include "ui/screen/core/keys.h"
#include "ui/screen/core/playback.h"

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
    bool about_time = key->act == act_pause || key->act == act_step ||
                      (key->act == act_jump && playback_is_recorded(screen));
    if (!(key->bars & bar) || (key->needs_sample && !screen->watch.shown))
        return INT_MAX;
    return about_time && (screen->watch.paused || playback_is_recorded(screen)) ? 1 : key->rank;
}

void key_bar_draw(const struct screen *screen, struct area line)
{
    const struct prompt *prompt = &screen->prompt;
    bool shown[MAX_KEYS] = {false};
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
        draw_hotspot((struct area){.x = x, .y = line.y, .width = cells, .height = 1},
                     keys[i].codes[0]);
        x += cells + 2;
    }
}
