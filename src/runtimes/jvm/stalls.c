#include "src/runtimes/jvm/stalls.h"

#include <stdlib.h>
#include <string.h>

#include "src/advice/stacks.h"
#include "src/runtimes/jvm/keys.h"

/* JDK 8 calls itself 1.8. */
static double java_release(const struct rule_context *context)
{
    return strtod(context->sample->schema->version, NULL);
}

/* The thread that was measured to be the slowest to stop, if it explains the mean delay. */
static const struct row *slowest_thread(const struct rule_context *context, double mean_s)
{
    enum column_id delay = rule_column(context, THREAD_DELAY_NS);
    const struct row *slowest = NULL;
    FOR_ROWS (thread, rule_rows(context, TABLE_THREADS))
        if (row_number(thread, delay) > fmax(row_number(slowest, delay), 1e9 * mean_s / 10))
            slowest = thread;
    return slowest;
}

static void say_slow_thread(struct rule_context *context, const struct row *thread)
{
    blame(context, thread);
    say(context, EVIDENCE, " The thread %s ran on for %s after it was asked to stop",
        NAME(row_text(thread, COL_NAME), 60),
        SECONDS(row_number(thread, rule_column(context, THREAD_DELAY_NS)) / 1e9));
    if (row_has(thread, COL_STACK)) {
        say(context, EVIDENCE, ". The loop is at, or just before, ");
        say_stack(context, EVIDENCE, thread);
    }
    say(context, EVIDENCE, ".");
}

/* Where gctop may not stop the JVM again to measure, CPU time still points to a suspect. */
static void say_busiest_thread(struct rule_context *context, const struct row *thread,
                               struct growth cpu)
{
    if (cpu.amount / 1e9 / cpu.seconds >= 0.25)
        say(context, EVIDENCE,
            " The busiest thread, and so the first to suspect, is %s, with %s of a core.",
            NAME(row_text(thread, COL_NAME), 60), PERCENT(cpu.amount / 1e9 / cpu.seconds));
}

void check_jvm_safepoint(struct rule_context *context)
{
    struct growth reaching = rule_gauge_growth(context, TIME_TO_SAFEPOINT_NS);
    struct growth count = rule_gauge_growth(context, SAFEPOINTS);
    double seconds = reaching.amount / 1e9, share = seconds / reaching.seconds;
    struct growth cpu;
    const struct row *busiest = rule_fastest(context, TABLE_THREADS, COL_CPU_NS, NULL, &cpu);
    const struct row *slowest = slowest_thread(context, seconds / count.amount);
    if (!(count.amount >= 3 && seconds >= 0.25 && share >= 0.02 && seconds / count.amount >= 0.02))
        return;
    if (slowest)
        say(context, SUMMARY, "%s is slow to stop: all wait %s before each pause",
            NAME(row_text(slowest, COL_NAME), 24), SECONDS(seconds / count.amount));
    else
        say(context, SUMMARY, "threads are slow to stop: %s before each pause",
            SECONDS(seconds / count.amount));
    say(context, EVIDENCE, "Reaching %s safepoints took %s in %s, %s of the time.",
        COUNT(count.amount), SECONDS(seconds), SECONDS(reaching.seconds), PERCENT(share));
    if (slowest)
        say_slow_thread(context, slowest);
    else if (busiest)
        say_busiest_thread(context, busiest, cpu);
    say(context, MEANING,
        "All threads stand still until the last one stops, which no GC log counts "
        "as a pause.");
    if (strcmp(rule_setting_text(context, "UseCountedLoopSafepoints"), "false") == 0) {
        say(context, MEANING, " In this JVM a compiled loop over an int cannot be stopped." PUT_IT);
        say(context, REMEDY, "-XX:+UseCountedLoopSafepoints%s",
            java_release(context) >= 10 ? " -XX:LoopStripMiningIter=1000" : "");
    } else if (slowest) {
        say(context, MEANING, " A huge array copy or fill cannot be stopped half-way.");
        say(context, REMEDY, "Have %s work in smaller pieces at that place.",
            NAME(row_text(slowest, COL_NAME), 60));
    } else {
        say(context, MEANING,
            " Huge array copies, swapping and CPU throttling are the usual causes.");
        say(context, REMEDY,
            "Have the JVM name the slow thread, with -XX:+SafepointTimeout "
            "-XX:SafepointTimeoutDelay=%.0f",
            ceil(500 * seconds / count.amount));
    }
}

static bool is_pinned_wait(const struct rule_context *context, const struct row *row)
{
    (void)context;
    return row_text_is(row, COL_WAITING_ON, "pinned carrier");
}

void check_jvm_pinned(struct rule_context *context)
{
    struct growth pinned = rule_gauge_growth(context, PINNED_NS);
    const struct row *place =
        rule_fastest(context, TABLE_WAITS, COL_WAIT_NS, is_pinned_wait, &(struct growth){0});
    double carriers = row_number(rule_gauge(context, CARRIERS), COL_VALUE);
    double queued = row_number(rule_gauge(context, QUEUED_VIRTUAL_THREADS), COL_VALUE);
    double mean = fmin(pinned.amount / 1e9 / pinned.seconds, carriers);
    /* A pinned carrier does no harm while others are free. */
    if (!(pinned.amount >= 2e9 && mean >= carriers / 2 && queued > 0))
        return;
    const char *frame = place ? rule_culprit_frame(context, place, COL_WAIT_NS) : NULL;
    say(context, SUMMARY, "virtual threads pin their carriers%s%s", frame ? " in " : "",
        frame ? NAME(frame, 38) : "");
    say(context, EVIDENCE,
        "On average %s of %s carriers were held by a waiting virtual thread, and %s more are ready "
        "to run.",
        COUNT(mean), COUNT(carriers), COUNT(queued));
    if (place) {
        blame(context, place);
        say(context, EVIDENCE, " They wait in ");
        say_stack(context, EVIDENCE, place);
        say(context, EVIDENCE, ".");
    }
    say(context, MEANING,
        "A virtual thread cannot leave its carrier while it is in a class's initializer or under "
        "native code, nor before JDK 24 inside `synchronized` or Object.wait.");
    say(context, REMEDY,
        java_release(context) < 24 ? "Replace the `synchronized` around that wait with a "
                                     "ReentrantLock, or move to JDK 24 or later."
                                   : "Move that wait out of the initializer or the native call, or "
                                     "onto a platform thread.");
}
