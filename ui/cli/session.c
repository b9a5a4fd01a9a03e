#include "ui/cli/session.h"

#include <unistd.h>

#include "ui/cli/ending_signals.h"
#include "ui/format/text.h"

enum { INTERRUPT_GRACE_MS = 2000, PROGRESS_DELAY_MS = 500 };

static void erase_progress(struct session *session)
{
    if (session->shown_percent >= 0)
        fputs("\r\033[K", stderr);
    session->shown_percent = -1;
}

static void on_sample(void *context, struct feed *feed)
{
    struct session *session = context;
    if (session->shows_samples) {
        erase_progress(session);
        session->shows_progress = false;
    }
    session->sample(session, feed);
}

static void on_changed(void *context, struct feed *feed)
{
    const struct session *session = context;
    /* With one target, a fault ends the source, which reports it. */
    bool one_of_many = !feed->source->settings.target;
    char name[128];
    source_feed_name(feed, name);
    if (session->quiet)
        return;
    if (feed->state == FEED_STALLED && feed->stalled_s == STALL_S && (feed->latest || one_of_many))
        text_fail(0, "%s is not answering; still waiting", name);
    if (feed->state == FEED_ENDED && *feed->problem.text && one_of_many)
        text_fail(0, "%s", feed->problem.text);
}

/* A process that called exec sends no final snapshot either, but goes on in a later feed. */
static bool ended_abruptly(const struct feed *feed)
{
    for (const struct feed *later = feed->next; later; later = later->next)
        if (later->pid == feed->pid)
            return false;
    return feed->state == FEED_ENDED && !*feed->problem.text && feed->latest &&
           !feed->latest->final;
}

static void on_dropped(void *context, struct feed *feed)
{
    struct session *session = context;
    char name[128];
    if (!session->quiet && !feed->recorded && !feed->source->sum && ended_abruptly(feed))
        text_fail(0, "%s sent no final snapshot, so its last figures are incomplete",
                  source_feed_name(feed, name));
    if (session->dropped)
        session->dropped(session, feed);
}

/* Only on a terminal, for work that is taking a while and has no output to show for it there. */
static void on_progress(void *context, double done)
{
    struct session *session = context;
    int percent = (int)(100 * done);
    if (!session->shows_progress || percent == session->shown_percent ||
        uv_hrtime() - session->began_ns < PROGRESS_DELAY_MS * UINT64_C(1000000))
        return;
    fprintf(stderr, "\r\033[Kgctop: reading the recording: %d%%", percent);
    session->shown_percent = percent;
}

static void on_done(void *context, int status, const char *problem)
{
    erase_progress(context);
    if (problem)
        text_fail(status, "%s", problem);
    session_end(context, status);
}

static void on_notice(void *context, const char *text)
{
    erase_progress(context);
    text_fail(0, "%s", text);
}

static void on_grace_over(uv_timer_t *timer)
{
    session_end(timer->data, 0);
}

static void on_signal(void *context, int number)
{
    struct session *session = context;
    /* Ctrl-C reaches a command too, which may then give its last figures and its status. */
    if (number == SIGINT && session->source->settings.command && !session->interrupted) {
        session->interrupted = true;
        uv_timer_start(&session->grace, on_grace_over, INTERRUPT_GRACE_MS, 0);
        return;
    }
    session_end(session, 0);
}

void session_end(struct session *session, int status)
{
    struct source *source = session->source;
    if (!source)
        return;
    session->status = status ? status : session->failed;
    erase_progress(session);
    if (session->ending)
        session->ending(session);
    session->source = NULL;
    source_close(source);
    uv_close((uv_handle_t *)&session->grace, NULL);
    if (session->catches_signals)
        ending_signals_stop();
}

void session_fail(struct session *session)
{
    session->failed = true;
    if (source_command_runs(session->source))
        text_fail(0, "%s goes on, unwatched", session->source->settings.command[0]);
    source_stop_sampling(session->source);
}

int session_run(struct session *session, const struct source_settings *settings)
{
    static const struct source_events events = {.sample = on_sample,
                                                .changed = on_changed,
                                                .dropped = on_dropped,
                                                .done = on_done,
                                                .progress = on_progress,
                                                .notice = on_notice};
    uv_loop_t *loop = uv_default_loop();
    struct problem problem;
    signal(SIGPIPE, SIG_IGN);
    /* Past a limit on file size, fail as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    session->shows_progress = isatty(STDERR_FILENO);
    session->shown_percent = -1;
    session->began_ns = uv_hrtime();
    session->source = source_open(loop, settings, &events, session, &problem);
    if (session->source)
        uv_timer_init(loop, &session->grace);
    else
        session->status = text_fail(1, "%s", problem.text);
    session->grace.data = session;
    session->catches_signals = session->source && !recording_is_named_by(settings->target);
    if (session->catches_signals)
        ending_signals_start(loop, on_signal, session);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    return session->status;
}
