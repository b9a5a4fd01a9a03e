#include "src/runtimes/erlang/contention.h"

#include "src/advice/hot_lock.h"
#include "src/advice/stacks.h"
#include "src/runtimes/erlang/keys.h"

enum { STEPS_QUOTED = 8 };

void check_erlang_deadlock(struct rule_context *context)
{
    const struct sample *sample = context->sample;
    size_t length = sample->deadlock_count ? sample->deadlocks->length : 0;
    if (length < 2)
        return;
    const struct deadlock_step *cycle = sample->deadlocks->cycle;
    say(context, SUMMARY, "deadlock: %s and %s%s call each other", NAME(cycle[0].thread, 32),
        NAME(cycle[1].thread, 32), length > 2 ? " and others" : "");
    for (size_t i = 0; i < length && i < STEPS_QUOTED; i++)
        say(context, EVIDENCE, "%s%s calls %s at %s.", i ? " " : "", NAME(cycle[i].thread, 60),
            NAME(cycle[i].waiting_on, 60), cycle[i].site ? cycle[i].site : "-");
    if (length > STEPS_QUOTED)
        say(context, EVIDENCE, " The cycle has %zu processes.", length);
    if (sample->deadlock_count > 1)
        say(context, EVIDENCE, " There are %zu such cycles.", sample->deadlock_count);
    say(context, MEANING,
        "None can answer while it waits for the next. They and all their callers are stuck "
        "until one of the calls times out.");
    say(context, REMEDY,
        "Kill one of them, so that its supervisor restarts it. Then make one of these calls a "
        "cast, or have another process make it.");
}

static bool is_server(const struct rule_context *context, const struct row *row)
{
    (void)context;
    return row_text_is(row, COL_KIND, "server");
}

/* One sample of many callers is a burst. A bottleneck has a queue for most of the time. */
static const struct row *worst_server(struct rule_context *context, struct growth *wait)
{
    const struct row *worst = NULL;
    size_t followed = 0;
    FOR_ROWS (row, rule_rows(context, TABLE_LOCKS)) {
        if (!is_server(context, row) || followed++ >= MAX_SERIES / 16)
            continue;
        struct growth its = rule_growth(context, row, COL_WAIT_NS);
        struct growth queued = rule_growth(context, row, rule_column(context, SERVER_QUEUED_NS));
        double waiters = its.amount / 1e9 / its.seconds;
        if (queued.amount >= 3e9 && queued.amount / 1e9 >= 0.6 * queued.seconds && waiters >= 3 &&
            (!worst || waiters > wait->amount / 1e9 / wait->seconds)) {
            worst = row;
            *wait = its;
        }
    }
    return worst;
}

static void say_what_server_does(struct rule_context *context, const struct row *server,
                                 const struct row *holder)
{
    const char *calls = beam_text(context, server, SERVER_CALLS);
    const char *site = holder ? rule_culprit_frame(context, holder, COL_CAUSED_WAIT_NS) : NULL;
    if (calls)
        say(context, EVIDENCE, " It is itself in a call to %s.", calls);
    if (holder) {
        say(context, EVIDENCE, " The time goes to %s, in ", NAME(row_text(holder, COL_THREAD), 60));
        say_stack(context, EVIDENCE, holder);
        say(context, EVIDENCE, ".");
    }
    say(context, REMEDY,
        "Take the slow work%s%s out of the server: do it in the caller or in a process for each "
        "request, serve reads from an ETS table, or run several servers.",
        site ? " in " : "", site ? site : "");
}

void check_erlang_bottleneck(struct rule_context *context)
{
    struct growth wait = NO_GROWTH;
    /* The leader is followed before it counts as a bottleneck, so that its holders are known then.
     */
    const struct row *server = worst_server(context, &wait);
    struct growth unused;
    const struct row *leader =
        server ? server : rule_fastest(context, TABLE_LOCKS, COL_WAIT_NS, is_server, &unused);
    const struct row *holder = leader ? rule_top_holder(context, leader).row : NULL;
    if (!server || context->sample->deadlock_count)
        return;
    double waiters = wait.amount / 1e9 / wait.seconds;
    const char *name = row_text(server, COL_CLASS),
               *calls = beam_text(context, server, SERVER_CALLS);
    blame(context, server);
    say(context, SUMMARY, "%s processes wait for the server %s", COUNT(round(waiters)),
        NAME(name, 36));
    if (calls)
        say(context, SUMMARY, ", which waits for %s", NAME(row_text(server, COL_HOLDER), 36));
    say(context, EVIDENCE, "Over %s, an average of %s processes were in a call to %s (%s)",
        SECONDS(wait.seconds), COUNT(waiters), NAME(name, 60), NAME(row_text(server, COL_ID), 20));
    if (row_text(server, COL_SITE))
        say(context, EVIDENCE, ", mostly from %s", row_text(server, COL_SITE));
    say(context, EVIDENCE, ".");
    say_what_server_does(context, server, holder);
    say(context, MEANING,
        "A server handles one call at a time, so each caller waits for all those before it. More "
        "callers or more cores would only lengthen the queue.");
}

bool is_coarse_ets_lock(const struct rule_context *context, const struct row *row)
{
    return row_text_is(row, COL_CLASS, "db_tab") &&
           row_text_is(row, rule_column(context, WRITE_CONCURRENCY), "false");
}

void check_erlang_ets(struct rule_context *context)
{
    struct growth wait;
    const struct row *lock =
        rule_fastest(context, TABLE_LOCKS, COL_WAIT_NS, is_coarse_ets_lock, &wait);
    struct growth collisions = rule_growth(context, lock, COL_COLLISIONS);
    if (!(wait.amount / 1e9 / wait.seconds >= 0.05 && wait.amount >= 1e8 &&
          row_number(lock, COL_COLLISIONS) >= 100))
        return;
    blame(context, lock);
    say(context, SUMMARY, "ETS table %s is contended, and has one lock",
        NAME(row_text(lock, COL_ID), 28));
    say(context, EVIDENCE, "Schedulers waited %s in %s for ETS table %s",
        SECONDS(wait.amount / 1e9), SECONDS(wait.seconds), row_text(lock, COL_ID));
    say(context, EVIDENCE, collisions.amount > 0 ? ", in %s collisions." : ".",
        COUNT(collisions.amount));
    say(context, MEANING,
        "Without write_concurrency, a write locks the whole table. Add this to "
        "the options of ets:new/2; it helps where the keys differ.");
    say(context, REMEDY, "{write_concurrency, auto}");
}
