#include "src/advice/hot_lock.h"

#include <string.h>

#include "src/advice/stacks.h"

enum { FOLLOWED_HOLDERS = 16 };

/* An interpreter's lock and a called server have rules of their own runtime. */
static bool is_program_lock(const struct rule_context *context, const struct row *row)
{
    return !row_text_is(row, COL_KIND, "global") && !row_text_is(row, COL_KIND, "server") &&
           !(context->runtime->claims_lock && context->runtime->claims_lock(context, row));
}

static double all_wait_share(struct rule_context *context)
{
    double share = 0;
    size_t followed = 0;
    FOR_ROWS (row, rule_rows(context, TABLE_LOCK_CLASSES)) {
        if (!is_program_lock(context, row) || !(row_number(row, COL_WAIT_NS) >= 1e7) ||
            followed++ >= MAX_SERIES / 8)
            continue;
        struct growth wait = rule_growth(context, row, COL_WAIT_NS);
        share += fmax(wait.amount / 1e9 / wait.seconds, 0);
    }
    return share;
}

/* Whether a row of `holders` or `waits` is about this instance or class. */
static bool is_about(const struct row *row, const struct row *lock)
{
    return row_text_is(row, COL_LOCK_CLASS, row_text(lock, COL_CLASS)) &&
           (!row_has(row, COL_LOCK_ID) || !row_has(lock, COL_ID) ||
            row_text_is(row, COL_LOCK_ID, row_text(lock, COL_ID)));
}

struct holder rule_top_holder(struct rule_context *context, const struct row *lock)
{
    struct holder holders[FOLLOWED_HOLDERS], top = {.hold_s = NAN};
    size_t count = 0;
    double all_s = 0, site_s = 0;
    FOR_ROWS (row, rule_rows(context, TABLE_HOLDERS)) {
        if (count == FOLLOWED_HOLDERS || !is_about(row, lock))
            continue;
        struct growth caused = series_growth(context->lately, row, COL_CAUSED_WAIT_NS);
        double hold_s = series_growth(context->lately, row, COL_HOLD_NS).amount / 1e9 /
                        series_growth(context->lately, row, COL_HOLDS).amount;
        holders[count] = (struct holder){.row = row,
                                         .caused_s = fmax(caused.amount / 1e9, 0),
                                         .seconds = caused.seconds,
                                         .hold_s = isfinite(hold_s) && hold_s > 0 ? hold_s : NAN};
        all_s += holders[count].caused_s;
        if (holders[count].caused_s > top.caused_s && row_has(row, COL_SITE))
            top = holders[count];
        count++;
    }
    for (size_t i = 0; i < count; i++)
        if (row_text_is(holders[i].row, COL_SITE, row_text(top.row, COL_SITE)))
            site_s += holders[i].caused_s;
    top.caused_s = site_s;
    top.share = site_s / all_s;
    return top;
}

struct suspect {
    const struct row *row;
    struct growth wait, collisions;
    struct holder holder;
    double threads; /* that wait for it, on average */
};

/*
 * One thread that waits long on a lock of its own is parked there, as Redis parks its idle threads.
 * A lock is in trouble when threads keep colliding on it, or several queue behind its holder.
 */
static bool is_contended(const struct rule_context *context, const struct suspect *suspect)
{
    const struct row *row = suspect->row;
    bool queued = suspect->wait.amount >= 5e9 && !context->sample->deadlock_count &&
                  row_number(row, COL_WAITERS) > fmax(row_number(row, COL_INSTANCES), 1);
    return queued || suspect->collisions.amount >= 10 || !row_has(row, COL_COLLISIONS);
}

static bool dominates(struct rule_context *context, enum table_id table, double all_share,
                      struct suspect *suspect)
{
    suspect->row = rule_fastest(context, table, COL_WAIT_NS, is_program_lock, &suspect->wait);
    suspect->collisions = rule_growth(context, suspect->row, COL_COLLISIONS);
    suspect->holder = rule_top_holder(context, suspect->row);
    suspect->threads = suspect->wait.amount / 1e9 / suspect->wait.seconds;
    return suspect->threads >= 0.25 && suspect->threads >= all_share / 2 &&
           suspect->wait.amount >= 0.5e9 && is_contended(context, suspect);
}

/* "" for a class, and for an instance that is called as its class is. */
static const char *instance_name(const struct row *lock)
{
    return row_has(lock, COL_ID) && !row_text_is(lock, COL_ID, row_text(lock, COL_CLASS))
               ? row_text(lock, COL_ID)
               : "";
}

/* Where the others wait: by the stacks of `waits`, which see through wrappers, or else the site. */
static const char *waiters_place(const struct rule_context *context, const struct row *lock)
{
    const struct row *most = NULL;
    FOR_ROWS (row, rule_rows(context, TABLE_WAITS))
        if (is_about(row, lock) && row_has(row, COL_SITE) &&
            !(row_number(row, COL_WAIT_NS) <= row_number(most, COL_WAIT_NS)))
            most = row;
    return most ? rule_culprit_frame(context, most, COL_WAIT_NS) : row_text(lock, COL_SITE);
}

static void say_lock_summary(struct rule_context *context, const struct suspect *lock,
                             double of_all)
{
    const char *class_name = row_text(lock->row, COL_CLASS), *id = instance_name(lock->row);
    const char *site = row_text(lock->row, COL_SITE);
    /* The site says more than a long name of a class does. */
    bool named = !site || strlen(class_name) <= 12;
    say(context, SUMMARY, "%s of lock waiting is", PERCENT(of_all));
    if (named)
        say(context, SUMMARY, " for %s", NAME(class_name, *id ? 24 : 44));
    if (site)
        say(context, SUMMARY, " at %s", NAME(site, named ? 28 : 44));
    else if (*id)
        say(context, SUMMARY, " %s", NAME(id, 20));
}

static void say_holder(struct rule_context *context, const struct suspect *lock, const char *frame)
{
    const struct holder *holder = &lock->holder;
    const char *callee = rule_callee(holder->row), *thread = row_text(holder->row, COL_THREAD);
    struct words how = holder->hold_s >= 1e-4
                           ? words_format("for %s at a time", SECONDS(holder->hold_s))
                           : words_format("while others wait");
    /* The lock's name gets what is left of the line. */
    size_t room =
        SUMMARY_CHARACTERS - strlen(NAME(frame, 36)) - strlen(" holds  ") - strlen(how.text);
    say(context, SUMMARY, "%s holds %s %s", NAME(frame, 36),
        NAME(row_text(lock->row, COL_CLASS), (int)room), how.text);
    say(context, EVIDENCE, "%s of the waiting was while the lock was held by ",
        PERCENT(holder->share));
    say_stack(context, EVIDENCE, holder->row);
    if (thread)
        say(context, EVIDENCE,
            strncasecmp(thread, "thread ", 7) ? ", last on thread %s" : ", last on %s",
            NAME(thread, 40));
    say(context, EVIDENCE, callee ? ". It was in %s meanwhile. " : ". ", NAME(callee, 60));
}

static void say_waiting(struct rule_context *context, const struct suspect *lock, double of_all)
{
    const char *id = instance_name(lock->row), *place = waiters_place(context, lock->row);
    say(context, EVIDENCE, "Threads waited %s in %s for %s%s%s%s", SECONDS(lock->wait.amount / 1e9),
        SECONDS(lock->wait.seconds), row_has(lock->row, COL_ID) ? "" : "locks of class ",
        NAME(row_text(lock->row, COL_CLASS), 100), *id ? " " : "", NAME(id, 100));
    if (place && strcmp(place, id) != 0)
        say(context, EVIDENCE, ", mostly at %s", NAME(place, 100));
    say(context, EVIDENCE, ": %s of all lock waiting", PERCENT(of_all));
    if (lock->collisions.amount > 0)
        say(context, EVIDENCE, ", at %s collisions a second",
            COUNT(lock->collisions.amount / lock->collisions.seconds));
    say(context, EVIDENCE, ".");
    if (!lock->holder.row && row_has(lock->row, COL_HOLDER))
        say(context, EVIDENCE, " %s holds it.", NAME(row_text(lock->row, COL_HOLDER), 100));
    say(context, MEANING,
        "On average %s threads are waiting for it. More threads or cores would only lengthen the "
        "queue.",
        COUNT(lock->threads));
}

/* The place where threads wait is not named as the fault: the holder may be other code. */
static void say_remedy(struct rule_context *context, const char *holder)
{
    if (holder)
        say(context, REMEDY,
            "In %s, move slow work, such as I/O, out of the section that holds the lock",
            NAME(holder, 100));
    else
        say(context, REMEDY, "Move slow work, such as I/O, out of the sections that hold the lock");
    say(context, REMEDY, ", or split the data so that each part has a lock of its own.");
    if (!holder && sample_lacks_deep(context->sample, TABLE_HOLDERS))
        say(context, REMEDY, " D, or --deep, names the code that holds it.");
}

void check_hot_lock(struct rule_context *context)
{
    double all_share = all_wait_share(context);
    struct suspect instance, class;
    bool one = dominates(context, TABLE_LOCKS, all_share, &instance);
    if (!dominates(context, TABLE_LOCK_CLASSES, all_share, &class) && !one)
        return;
    struct suspect *lock = one ? &instance : &class;
    double of_all = lock->threads / fmax(all_share, lock->threads);
    /* A holder that explains only a sliver of the waiting is not its cause. */
    if (!(lock->holder.caused_s / fmin(lock->holder.seconds, lock->wait.seconds) >=
          lock->threads / 10))
        lock->holder.row = NULL;
    const char *holder =
        lock->holder.row ? rule_culprit_frame(context, lock->holder.row, COL_CAUSED_WAIT_NS) : NULL;
    blame(context, holder ? lock->holder.row : lock->row);
    context->weight = lock->threads;
    if (holder)
        say_holder(context, lock, holder);
    else
        say_lock_summary(context, lock, of_all);
    say_waiting(context, lock, of_all);
    say_remedy(context, holder);
}
