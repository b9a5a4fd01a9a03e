#include "src/advice/waiting.h"

#include <string.h>

void check_deadlock(struct rule_context *context)
{
    const struct sample *sample = context->sample;
    size_t length = sample->deadlock_count ? sample->deadlocks->length : 0;
    if (!length)
        return;
    const struct deadlock_step *cycle = sample->deadlocks->cycle;
    say(context, SUMMARY, "deadlock of %zu thread%s, one of them %s", length, length > 1 ? "s" : "",
        NAME(cycle->thread, 30));
    for (size_t i = 0; i < length && i < 8; i++) {
        say(context, EVIDENCE, "%s%s waits for %s", i ? " " : "", NAME(cycle[i].thread, 60),
            NAME(cycle[i].waiting_on, 60));
        if (cycle[i].site)
            say(context, EVIDENCE, " at %s", cycle[i].site);
        say(context, EVIDENCE, ", which %s holds.", NAME(cycle[(i + 1) % length].thread, 60));
    }
    if (sample->deadlock_count > 1)
        say(context, EVIDENCE, " There are %zu such cycles.", sample->deadlock_count);
    say(context, MEANING,
        "These threads will never run again, and nor will any other that needs their locks.");
    say(context, REMEDY,
        "Restart the process, and change the code at these sites to take the locks "
        "in one order.");
}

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
            followed++ >= MAX_SERIES / 4)
            continue;
        struct growth wait = rule_growth(context, row, COL_WAIT_NS);
        share += fmax(wait.amount / 1e9 / wait.seconds, 0);
    }
    return share;
}

struct suspect {
    const struct row *row;
    struct growth wait, collisions;
};

static bool dominates(struct rule_context *context, enum table_id table, double all_share,
                      struct suspect *suspect)
{
    suspect->row = rule_fastest(context, table, COL_WAIT_NS, is_program_lock, &suspect->wait);
    suspect->collisions = rule_growth(context, suspect->row, COL_COLLISIONS);
    double wait_s = suspect->wait.amount / 1e9, share = wait_s / suspect->wait.seconds;
    bool stuck = wait_s >= 5 && !context->sample->deadlock_count &&
                 row_number(suspect->row, COL_WAITERS) > 0;
    return share >= 0.25 && share >= all_share / 2 && wait_s >= 0.5 &&
           (stuck || row_number(suspect->row, COL_COLLISIONS) >= 10 ||
            !row_has(suspect->row, COL_COLLISIONS));
}

void check_hot_lock(struct rule_context *context)
{
    double all_share = all_wait_share(context);
    struct suspect lock, class;
    bool one = dominates(context, TABLE_LOCKS, all_share, &lock);
    if (!dominates(context, TABLE_LOCK_CLASSES, all_share, &class) && !one)
        return;
    lock = one ? lock : class;
    const char *class_name = row_text(lock.row, COL_CLASS), *site = row_text(lock.row, COL_SITE);
    const char *id =
        one && !row_text_is(lock.row, COL_ID, class_name) ? row_text(lock.row, COL_ID) : "";
    double share = lock.wait.amount / 1e9 / lock.wait.seconds;
    /* The site says more than a long name of a class does. */
    bool named = !site || strlen(class_name) <= 12;
    blame(context, lock.row);
    say(context, SUMMARY, "%s of lock waiting is", PERCENT(share / fmax(all_share, share)));
    if (named)
        say(context, SUMMARY, " for %s", NAME(class_name, *id ? 24 : 44));
    if (site)
        say(context, SUMMARY, " at %s", NAME(site, named ? 28 : 44));
    else if (*id)
        say(context, SUMMARY, " %s", NAME(id, 20));
    say(context, EVIDENCE, "Threads waited %s in %s for %s%s%s%s", SECONDS(lock.wait.amount / 1e9),
        SECONDS(lock.wait.seconds), one ? "" : "locks of class ", class_name, *id ? " " : "", id);
    if (site && strcmp(site, id) != 0)
        say(context, EVIDENCE, ", mostly at %s", site);
    say(context, EVIDENCE, ": %s of all lock waiting", PERCENT(share / fmax(all_share, share)));
    if (lock.collisions.amount > 0)
        say(context, EVIDENCE, ", at %s collisions a second",
            COUNT(lock.collisions.amount / lock.collisions.seconds));
    say(context, EVIDENCE, ".");
    if (row_text(lock.row, COL_HOLDER))
        say(context, EVIDENCE, " %s holds it.", row_text(lock.row, COL_HOLDER));
    say(context, MEANING,
        "On average %s threads are waiting for it. More threads or cores would "
        "only lengthen the queue.",
        COUNT(share));
    say(context, REMEDY,
        "Move slow work, such as I/O, out of the section that holds the lock%s%s, "
        "or split the data so that each part has a lock of its own.",
        site ? " at " : "", site ? site : "");
}
