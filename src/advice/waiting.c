#include "src/advice/waiting.h"

#include <string.h>

#include "src/advice/stacks.h"

enum { QUOTED_STEPS = 8, FOLLOWED_POOL_ROWS = 32 };

void check_deadlock(struct rule_context *context)
{
    const struct sample *sample = context->sample;
    size_t length = sample->deadlock_count ? sample->deadlocks->length : 0;
    /* A runtime can word it in its own terms, under the same name. */
    if (!length || rule_has_fired(context, "deadlock"))
        return;
    const struct deadlock_step *cycle = sample->deadlocks->cycle;
    blame(context, rows_with(rule_rows(context, TABLE_THREADS), COL_NAME, cycle->thread));
    say(context, SUMMARY, "deadlock of %zu thread%s, one of them %s", length, length > 1 ? "s" : "",
        NAME(cycle->thread, 30));
    for (size_t i = 0; i < length && i < QUOTED_STEPS; i++) {
        say(context, EVIDENCE, "%s%s waits for %s, which %s holds", i ? " " : "",
            NAME(cycle[i].thread, 60), NAME(cycle[i].waiting_on, 60),
            NAME(cycle[(i + 1) % length].thread, 60));
        if (cycle[i].site || cycle[i].stack) {
            say(context, EVIDENCE, ", at ");
            say_frames(context, EVIDENCE, cycle[i].site, cycle[i].stack);
        }
        say(context, EVIDENCE, ".");
    }
    if (sample->deadlock_count > 1)
        say(context, EVIDENCE, " There are %zu such cycles.", sample->deadlock_count);
    say(context, MEANING,
        "These threads will never run again, and nor will any other that needs their locks.");
    say(context, REMEDY,
        "Restart the process, and change the code at these sites to take the locks "
        "in one order.");
}

struct pool_wait {
    const struct row *row;
    struct growth wait;
};

/* Waits for one pool may have different stacks, and so different rows. */
static bool is_same_pool(const struct row *a, const struct row *b)
{
    return row_text_is(a, COL_WAITING_ON, row_text(b, COL_WAITING_ON)) || a == b;
}

void check_pool_exhausted(struct rule_context *context)
{
    struct pool_wait waits[FOLLOWED_POOL_ROWS], worst = {0};
    size_t count = 0;
    double threads = 0, wait_s = 0;
    FOR_ROWS (row, rule_rows(context, TABLE_WAITS)) {
        if (!row_text_is(row, COL_KIND, "pool") || count == FOLLOWED_POOL_ROWS)
            continue;
        struct growth wait = rule_growth(context, row, COL_WAIT_NS);
        waits[count++] = (struct pool_wait){.row = row, .wait = wait};
        if (wait.amount > worst.wait.amount)
            worst = waits[count - 1];
    }
    for (size_t i = 0; worst.row && i < count; i++) {
        if (!is_same_pool(waits[i].row, worst.row))
            continue;
        wait_s += fmax(waits[i].wait.amount / 1e9, 0);
        threads = wait_s / worst.wait.seconds;
    }
    if (!(threads >= 0.75 && wait_s >= 3))
        return;
    const char *pool = row_text(worst.row, COL_WAITING_ON);
    const char *caller = rule_culprit_frame(context, worst.row, COL_WAIT_NS);
    caller = caller ? caller : row_text(worst.row, COL_ID);
    blame(context, worst.row);
    context->weight = threads;
    say(context, SUMMARY, "a pool is exhausted: %s %s in %s", COUNT(round(threads)),
        round(threads) == 1 ? "thread waits" : "threads wait", NAME(caller, 40));
    say(context, EVIDENCE, "Threads waited %s in %s for %s, %s of that in ", SECONDS(wait_s),
        SECONDS(worst.wait.seconds), pool ? NAME(pool, 80) : "a pool",
        PERCENT(worst.wait.amount / 1e9 / wait_s));
    say_stack(context, EVIDENCE, worst.row);
    say(context, EVIDENCE, ".");
    say(context, MEANING,
        "Every connection or permit is in use, so on average %s threads queue for one. More "
        "threads would only lengthen the queue.",
        COUNT(threads));
    say(context, REMEDY,
        "See that %s, and the pool's other users, give back what they take at once and on every "
        "path. If they do, and what is behind the pool has room, make the pool larger.",
        NAME(caller, 100));
}
