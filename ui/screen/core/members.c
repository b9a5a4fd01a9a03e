#include "ui/screen/core/members.h"

#include <stdlib.h>
#include <string.h>

#include "ui/screen/core/playback.h"
#include "ui/screen/core/save.h"
#include "ui/screen/core/targets.h"

/* A recording stays at the moment that was on show. */
static void switch_feed(struct screen *screen, struct feed *feed)
{
    int64_t time_ms = screen->watch.shown ? screen->watch.shown->time_ms : 0;
    screen_open_pane(screen, screen->panes[0]);
    targets_watch(screen, feed);
    if (playback_is_recorded(screen) && screen->watch.shown)
        playback_go_to(screen, time_ms);
    screen->query_changed = true;
}

void members_open_row(struct screen *screen, const struct row *row)
{
    struct feed *member = NULL;
    if (row->table->id != TABLE_MEMBERS) {
        screen_open_detail(screen, row);
        return;
    }
    for (struct feed *feed = screen->source->feeds; feed; feed = feed->next)
        if (!feed->is_sum && feed->pid == row_number(row, COL_PID) &&
            (feed->latest || feed->recorded))
            member = feed;
    if (!member) {
        screen_open_detail(screen, row);
        screen_say(screen, "There are no samples of that process, so this is only its row.");
        return;
    }
    struct watch *tree_watch = NULL;
    if (!member->recorded) {
        save_finish(screen);
        tree_watch = memcpy(must(malloc(sizeof *tree_watch)), &screen->watch, sizeof *tree_watch);
        memset(&screen->watch, 0, sizeof screen->watch);
    }
    switch_feed(screen, member);
    screen->tree_watch = tree_watch;
    screen->in_member = true;
    screen_say(screen, "This is one process of the service; Esc goes back to all of them.");
}

void members_leave(struct screen *screen)
{
    struct watch *tree_watch = screen->tree_watch;
    screen->tree_watch = NULL;
    switch_feed(screen, targets_sum(screen->source));
    if (!tree_watch)
        return;
    watch_clear(&screen->watch);
    screen->watch = *tree_watch;
    free(tree_watch);
}
