#include "src/runtimes/jvm/leaks.h"

#include "src/advice/growth.h"
#include "src/advice/stacks.h"
#include "src/runtimes/jvm/keys.h"

enum { CONFIRMED_LEAST_S = 10, UNCONFIRMED_LEAST_S = 15, WARMING_UP_S = 120, FOLLOWED_CLASSES = 8 };

struct rise {
    struct trend trend;
    bool unconfirmed;
};

/* Classes and direct buffers may go only when a marking finds them dead. */
static struct rise rise_of(struct rule_context *context, enum key gauge, double least_rise)
{
    const struct sample *sample = context->sample;
    struct rise rise = {.trend = rule_trend(context, rule_gauge(context, gauge), COL_VALUE,
                                            CONFIRMED_LEAST_S, least_rise)};
    double marked_ago_s = (sample->uptime_ns - sample_about(sample, TABLE_GC)->confirmed_ns) / 1e9;
    rise.unconfirmed = !(marked_ago_s <= rise.trend.seconds / 2);
    rise.trend.steady &= !rise.unconfirmed || rise.trend.seconds >= UNCONFIRMED_LEAST_S;
    return rise;
}

static void say_certainty(struct rule_context *context, struct rise rise)
{
    context->piece.provisional = rise.unconfirmed || rise.trend.seconds < WARMING_UP_S;
    if (!rise.unconfirmed)
        return;
    say(context, SUMMARY, " (unconfirmed)");
    say(context, MEANING,
        " This is unconfirmed: those that are garbage may stay until the collector has marked the "
        "whole heap. The advice goes if a marking clears it.");
}

/* The class that makes up a fifth or more of the growth. */
static const struct row *growing_class(struct rule_context *context, double classes_per_s)
{
    const struct row *worst = NULL;
    double most = classes_per_s / 5;
    size_t followed = 0;
    FOR_ROWS (row, rule_rows(context, TABLE_CLASSES)) {
        if (followed++ == FOLLOWED_CLASSES)
            break;
        double rate =
            trend_rate(rule_trend(context, row, rule_column(context, CLASSES_LOADED), 3, 50));
        if (rate > most) {
            most = rate;
            worst = row;
        }
    }
    return worst;
}

static void say_growing_class(struct rule_context *context, const struct row *row)
{
    blame(context, row);
    say(context, EVIDENCE, " %s of them are %s, defined in ",
        COUNT(row_number(row, rule_column(context, CLASSES_LOADED))),
        NAME(row_text(row, rule_column(context, CLASS_NAME)), 100));
    say_stack(context, EVIDENCE, row);
    say(context, EVIDENCE, ".");
}

void check_jvm_class_growth(struct rule_context *context)
{
    struct rise rise = rise_of(context, CLASSES, 500);
    double per_s = trend_rate(rise.trend);
    const struct row *row = growing_class(context, per_s);
    bool can_look = sample_lacks_deep(context->sample, TABLE_ALLOCATIONS);
    /* A program that starts loads thousands of classes, each of them once. */
    if (!rise.trend.steady || (!row && !can_look && rise.trend.seconds < WARMING_UP_S))
        return;
    if (row)
        say(context, SUMMARY, "%s keeps classes: %s more a minute",
            NAME(row_text(row, COL_SITE), 30), COUNT(60 * per_s));
    else
        say(context, SUMMARY, "loaded classes keep growing: %s a minute", COUNT(60 * per_s));
    say(context, EVIDENCE, "Loaded classes rose steadily from %s to %s in %s.",
        COUNT(rise.trend.from), COUNT(rise.trend.to), SECONDS(rise.trend.seconds));
    if (row)
        say_growing_class(context, row);
    const struct row *metaspace = rule_gauge(context, METASPACE_BYTES);
    if (row_has(metaspace, COL_VALUE))
        say(context, EVIDENCE, " Their metadata takes %s.",
            BYTES(row_number(metaspace, COL_VALUE)));
    say(context, MEANING,
        "Unless the program is still starting, it defines new classes and keeps them. A class goes "
        "only when nothing refers to its loader, or to any class or object from it.");
    say_certainty(context, rise);
    if (row)
        say(context, REMEDY,
            "Have %s define that class once and reuse it, or let go of its loaders.",
            NAME(row_text(row, COL_SITE), 100));
    else if (can_look)
        say(context, REMEDY,
            "Press D, or add --deep: gctop then names the class, its loader and the code that "
            "defines it.");
    else
        say(context, REMEDY, "See which loaders there are many of: jcmd %.0f VM.classloader_stats",
            context->sample->schema->pid);
}

static bool is_direct(const struct row *row)
{
    return row_text_is(row, COL_TYPE, "direct memory");
}

void check_jvm_direct_growth(struct rule_context *context)
{
    struct rise rise = rise_of(context, DIRECT_BYTES, 16 * MIB);
    struct trend trend = rise.trend;
    struct leak_site site = rule_leak_site(context, trend_rate(trend), is_direct);
    if (!trend.steady)
        return;
    if (site.row)
        say(context, SUMMARY, "%s keeps direct buffers: %s a minute",
            NAME(rule_culprit_frame(context, site.row, COL_LIVE_BYTES), 36),
            BYTES(60 * trend_rate(trend)));
    else
        say(context, SUMMARY, "direct buffers keep growing: %s a minute",
            BYTES(60 * trend_rate(trend)));
    say(context, EVIDENCE, "Direct buffers rose steadily from %s to %s in %s.", BYTES(trend.from),
        BYTES(trend.to), SECONDS(trend.seconds));
    say_leak_site(context, site);
    say_time_left(context, trend, row_number(rule_gauge(context, DIRECT_BYTES), COL_LIMIT),
                  "their limit");
    say(context, MEANING,
        "They lie outside the Java heap, and each is freed only when its small ByteBuffer object "
        "has been collected.");
    say_certainty(context, rise);
    say_leak_remedy(context, site);
}
