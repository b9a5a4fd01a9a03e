#include "src/runtimes/ruby/gvl.h"

#include <string.h>

#include "src/advice/hot_lock.h"
#include "src/advice/stacks.h"
#include "src/runtimes/ruby/keys.h"

struct gvl {
    const struct row *row;
    struct growth wait, hog_wait;
    double waiting, hogged, held; /* mean numbers of threads, and a share of the time */
    struct holder holder;
};

static bool is_gvl(const struct rule_context *context, const struct row *lock)
{
    (void)context;
    return row_text_is(lock, COL_CLASS, "GVL");
}

bool ruby_claims_lock(const struct rule_context *context, const struct row *lock)
{
    return is_gvl(context, lock) || rule_has_fired(context, GVL_HOG_RULE);
}

static double share_of_time(struct growth growth)
{
    return growth.amount / 1e9 / growth.seconds;
}

static struct gvl study_gvl(struct rule_context *context)
{
    struct gvl gvl = {0};
    gvl.row = rule_fastest(context, TABLE_LOCK_CLASSES, COL_WAIT_NS, is_gvl, &gvl.wait);
    gvl.hog_wait = rule_growth(context, gvl.row, rule_column(context, HOG_WAIT_NS));
    gvl.waiting = share_of_time(gvl.wait);
    gvl.hogged = share_of_time(gvl.hog_wait);
    gvl.held = share_of_time(rule_growth(context, gvl.row, rule_column(context, HOLD_NS)));
    if (gvl.row)
        gvl.holder = rule_top_holder(context, gvl.row);
    return gvl;
}

static bool is_hogged(const struct gvl *gvl)
{
    return gvl->hogged >= 0.6 * gvl->waiting && gvl->holder.row;
}

static void say_waiting(struct rule_context *context, const struct gvl *gvl)
{
    say(context, EVIDENCE, "Threads that were ready to run waited %s in %s for the GVL",
        SECONDS(gvl->wait.amount / 1e9), SECONDS(gvl->wait.seconds));
    say(context, EVIDENCE, isnan(gvl->held) ? "." : ", which was held %s of the time.",
        PERCENT(fmin(gvl->held, 1)));
}

/* Sidekiq, Active Job, Resque and Delayed Job all run a job as its `perform`. */
static const char *job_frame(const struct row *holder)
{
    const struct stack *stack = row_stack(holder, COL_STACK);
    for (size_t i = 0; stack && i < stack->depth; i++)
        if (strstr(stack->frames[i], "perform (") && strncmp(stack->frames[i], "block ", 6) != 0)
            return stack->frames[i];
    return NULL;
}

void check_ruby_gvl_hog(struct rule_context *context)
{
    struct gvl gvl = study_gvl(context);
    /* Until busy threads have each had a turn, the first of them looks like a hog. */
    if (!(gvl.hogged >= 0.25 && gvl.hog_wait.seconds >= 5) || !is_hogged(&gvl))
        return;
    const struct row *holder = gvl.holder.row;
    const char *job = job_frame(holder), *callee = rule_callee(holder);
    const char *frame = job ? job : row_text(holder, COL_SITE);
    blame(context, holder);
    say(context, SUMMARY, "%s hogs the GVL: %s threads wait", NAME(frame, 42), COUNT(gvl.waiting));
    say_waiting(context, &gvl);
    say(context, EVIDENCE, " %s of that was behind one thread at a time, lately %s, in ",
        PERCENT(fmin(gvl.hogged / gvl.waiting, 1)), NAME(row_text(holder, COL_THREAD), 40));
    say_stack(context, EVIDENCE, holder);
    say(context, EVIDENCE, callee ? ". It was mostly in %s." : ".", NAME(callee, 60));
    say(context, MEANING,
        "A thread that computes keeps the GVL for 100 ms at a time, or for the whole of a call "
        "into C. "
        "Every other thread waits that long each time that it wakes. The number of threads is not "
        "the cause.");
    say(context, REMEDY,
        "Make %s cheaper, or run it in a process of its own, such as a worker for a separate "
        "queue. "
        "A C extension can release the GVL while it computes.",
        NAME(frame, 100));
}

void check_ruby_gvl(struct rule_context *context)
{
    struct gvl gvl = study_gvl(context);
    double threads = rule_setting(context, "RAILS_MAX_THREADS");
    if (!(gvl.waiting >= 0.9 && gvl.wait.amount >= 2e9) || gvl.held < 0.6 || is_hogged(&gvl) ||
        rule_has_fired(context, GVL_HOG_RULE))
        return;
    blame(context, gvl.row);
    say(context, SUMMARY, "too many threads: on average %s wait for the GVL", COUNT(gvl.waiting));
    say_waiting(context, &gvl);
    if (gvl.holder.row)
        say(context, EVIDENCE, " No one thread hogs it. The line that holds it most (%s) is %s.",
            PERCENT(gvl.holder.share), NAME(row_text(gvl.holder.row, COL_SITE), 100));
    say(context, MEANING,
        "One thread of a process runs Ruby at a time, so the others add delay and "
        "no throughput. More worker processes (WEB_CONCURRENCY) would add that.");
    if (threads >= 2) {
        say(context, EVIDENCE, " RAILS_MAX_THREADS is %.0f.", threads);
        say(context, REMEDY, "RAILS_MAX_THREADS=%.0f",
            fmax(fmin(ceil(threads - gvl.waiting), floor(threads / 2)), 1));
    } else {
        say(context, REMEDY, "Run about %.0f fewer threads in each process, and more processes.",
            gvl.waiting);
    }
}
