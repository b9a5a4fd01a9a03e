#include "ui/screen/panes/alerts.h"

#include "ui/format/remarks.h"
#include "ui/screen/core/targets.h"

static void describe_end(const struct screen *screen, char *out)
{
    const struct feed *feed = screen->feed;
    int status = screen->source->command_status;
    if (feed && *feed->problem.text)
        remarks_add(out, " ", "%s.", feed->problem.text);
    else if (status >= 0)
        remarks_add(out, " ", "The command ended with status %d.", status);
    else
        remarks_add(out, " ", "The target has ended.");
    remarks_add(out, " ",
                screen->watch.latest->final
                    ? "These are its final figures."
                    : "It sent no final snapshot, so the last figures are incomplete.");
    if (screen->in_member || targets_have_picker(screen))
        remarks_add(out, " ", "Esc lists the others.");
}

const char *alerts_message(const struct screen *screen)
{
    if (*screen->message || !screen->ending.requested)
        return screen->message;
    return "The command was sent SIGTERM. Waiting for it to end; q offers to kill it.";
}

void alerts_trouble(const struct screen *screen, char out[static TEXT_BYTES])
{
    const struct feed *feed = screen->feed;
    *out = '\0';
    if (!feed || (feed->state == FEED_ENDED && !feed->recorded))
        describe_end(screen, out);
    else if (feed->state == FEED_STALLED)
        remarks_add(out, "", "The target %s; these are its last figures.",
                    screen->target_stopped ? "is stopped by a signal or a debugger"
                                           : "is not answering");
}

void alerts_deadlock(const struct screen *screen, char out[static TEXT_BYTES])
{

    *out = '\0';
    if (screen->watch.shown->deadlock_count)
        remarks_deadlock(out, screen->watch.shown->deadlocks);
}

const char *alerts_advice(const struct screen *screen)
{
    const struct advice_list *all = &screen->watch.shown->advice;
    if (!all->count || !screen->pane->is_overview || screen_shows_page(screen))
        return "";
    return *all->pieces->summary ? all->pieces->summary : all->pieces->evidence;
}
