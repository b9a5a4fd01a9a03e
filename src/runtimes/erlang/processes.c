#include "src/runtimes/erlang/processes.h"

#include "src/runtimes/erlang/keys.h"

enum { LONG_S = 8 };

/* Says where samples found a process with a long mailbox, and what follows from that. */
static void explain_backlog(struct rule_context *context, const struct row *backlog)
{
    const char *runs = beam_text(context, backlog, BACKLOG_RUNNING_IN);
    const char *waits = beam_text(context, backlog, BACKLOG_WAITING_IN);
    double running = beam_number(context, backlog, BACKLOG_RUNNING) / 100;
    if (runs)
        say(context, EVIDENCE, " It runs %s of the time, mostly in %s.", PERCENT(running), runs);
    if (waits)
        say(context, EVIDENCE, " It waits %s of the time, mostly in %s.", PERCENT(1 - running),
            waits);
    if (waits && beam_number(context, backlog, BACKLOG_UNMATCHED) >= 80) {
        say(context, MEANING, "It waits in a receive that matches none of these messages.");
        say(context, REMEDY,
            "Give the receive in %s a clause for them, or a last clause that drops the rest.",
            waits);
        return;
    }
    say(context, MEANING, "It cannot keep up, and each message waits for all those before it.");
    if (runs && running >= 0.1) {
        say(context, MEANING,
            " A selective receive, which matches only some messages, scans the whole mailbox each "
            "time, so the backlog itself slows it.");
        say(context, REMEDY, "If %s has a selective receive, take the messages in order. ", runs);
    } else if (waits) {
        say(context, REMEDY, "Move the waiting in %s out of this process. ", waits);
    }
    say(context, REMEDY,
        "Make the senders wait (call instead of cast), or spread the work over more processes.");
}

static const struct row *backlog_of(const struct rule_context *context, const struct row *process)
{
    return rows_with(rule_key_rows(context, BACKLOG_MAILBOX), COL_ID, row_text(process, COL_ID));
}

void check_erlang_mailbox(struct rule_context *context)
{
    struct trend worst = {0};
    const struct row *process = NULL;
    size_t followed = 0;
    FOR_ROWS (row, rule_rows(context, TABLE_HEAPS)) {
        if (!(beam_number(context, row, MAILBOX) >= 100) || followed++ >= MAX_SERIES / 8)
            continue;
        struct trend trend = rule_trend(context, row, rule_column(context, MAILBOX), 2, 1000);
        if (trend.steady && trend.to > worst.to && !beam_is_blamed(context, row)) {
            worst = trend;
            process = row;
        }
    }
    if (!process)
        return;
    double rate = (worst.to - worst.from) / worst.seconds;
    blame(context, process);
    say(context, SUMMARY, "the mailbox of %s keeps growing: %s messages",
        rule_short_name(process).text, COUNT(worst.to));
    say(context, EVIDENCE,
        "The mailbox of %s grew steadily from %s to %s messages in %s, %s a second.",
        rule_row_name(process).text, COUNT(worst.from), COUNT(worst.to), SECONDS(worst.seconds),
        COUNT(rate));
    if (!backlog_of(context, process) && beam_text(context, process, FUNCTION))
        say(context, EVIDENCE, " It is in %s.", beam_text(context, process, FUNCTION));
    explain_backlog(context, backlog_of(context, process));
    say(context, MEANING, " Its delay and its memory grow until the node fails.");
}

void check_erlang_backlog(struct rule_context *context)
{
    const struct row *worst = NULL;
    FOR_ROWS (row, rule_key_rows(context, BACKLOG_MAILBOX))
        if (beam_number(context, row, BACKLOG_NS) >= LONG_S * 1e9 &&
            !beam_is_blamed(context, row) &&
            !(beam_number(context, row, BACKLOG_MAILBOX) <=
              beam_number(context, worst, BACKLOG_MAILBOX)))
            worst = row;
    if (!worst || context->sample->deadlock_count)
        return;
    double messages = beam_number(context, worst, BACKLOG_MAILBOX);
    blame(context, worst);
    say(context, SUMMARY, "the mailbox of %s stays long: %s messages", rule_short_name(worst).text,
        COUNT(messages));
    say(context, EVIDENCE,
        "%s has %s messages waiting, and has had hundreds or more for at least %s.",
        rule_row_name(worst).text, COUNT(messages),
        SECONDS(beam_number(context, worst, BACKLOG_NS) / 1e9));
    explain_backlog(context, worst);
}

/* Many restarts at one moment are one event. A loop goes on from sample to sample. */
static bool keeps_restarting(struct rule_context *context, const struct row *row,
                             struct growth *growth)
{
    enum column_id restarts = rule_column(context, RESTARTS);
    struct trend lately = beam_history(context->lately, row, restarts);
    struct trend longer = beam_history(context->longer, row, restarts);
    struct trend trend = lately.rises >= 3 ? lately : longer;
    *growth = (struct growth){.amount = trend.to - trend.from, .seconds = trend.seconds};
    return lately.rises >= 3 || (longer.rises >= 5 && longer.steady);
}

void check_erlang_restarts(struct rule_context *context)
{
    const struct row *worst = NULL;
    struct growth most = {0}, its;
    size_t followed = 0;
    FOR_ROWS (row, rule_key_rows(context, RESTARTS)) {
        if (followed++ < MAX_SERIES / 16 && keeps_restarting(context, row, &its) &&
            its.amount > most.amount) {
            worst = row;
            most = its;
        }
    }
    if (!worst)
        return;
    const char *supervisor = beam_text(context, worst, RESTART_SUPERVISOR);
    const char *site = beam_text(context, worst, RESTART_SITE);
    const char *reason = beam_text(context, worst, RESTART_REASON);
    blame(context, worst);
    say(context, SUMMARY, "%s keeps being restarted: %s times in %s", rule_short_name(worst).text,
        COUNT(most.amount), SECONDS(most.seconds));
    say(context, EVIDENCE, "%s was restarted %s%s times in %s", NAME(row_text(worst, COL_NAME), 60),
        supervisor ? "" : "at least ", COUNT(most.amount), SECONDS(most.seconds));
    if (supervisor)
        say(context, EVIDENCE, " by %s. It last ended with %s", NAME(supervisor, 60),
            NAME(reason, 40));
    say(context, EVIDENCE, "%s%s.", site ? ", in " : "", site ? site : "");
    say(context, MEANING,
        "Each restart loses its state and its mailbox, and fails the calls under way. Past its "
        "restart limit, a supervisor gives up and takes its other children with it.");
    say(context, REMEDY, "Mend the crash%s%s.",
        site ? " in " : ": the node's log may have its cause", site ? site : "");
}
