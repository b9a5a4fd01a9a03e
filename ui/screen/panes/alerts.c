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
                sample_is_final(screen->watch.latest)
                    ? "These are its final figures."
                    : "It sent no final snapshot, so the last figures are incomplete.");
    if (targets_have_picker(screen))
        remarks_add(out, " ", "Esc lists the others.");
}

void alerts_trouble(const struct screen *screen, char out[static TEXT_BYTES])
{
    const struct feed *feed = screen->feed;
    *out = '\0';
    if (screen->source && (!feed || feed->state == FEED_ENDED))
        describe_end(screen, out);
    else if (feed && feed->state == FEED_STALLED)
        remarks_add(out, "", "The target %s; these are its last figures.",
                    screen->target_stopped ? "is stopped by a signal or a debugger"
                                           : "is not answering");
}

void alerts_deadlock(const struct screen *screen, char out[static TEXT_BYTES])
{
    const json_t *deadlock =
        json_array_get(json_object_get(screen->watch.shown->data, "deadlocks"), 0);
    *out = '\0';
    if (deadlock)
        remarks_deadlock(out, deadlock);
}

const char *alerts_advice(const struct screen *screen)
{
    const json_t *first = json_array_get(json_object_get(screen->watch.shown->data, "advice"), 0);
    const char *text = field_text(first, field_text(first, "summary") ? "summary" : "evidence");
    return text && screen->pane->is_overview && !screen_shows_page(screen) ? text : "";
}
