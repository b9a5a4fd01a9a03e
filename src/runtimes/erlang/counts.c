#include "src/runtimes/erlang/counts.h"

#include "src/runtimes/erlang/keys.h"

#define UNNAMED "(not named yet)"

enum { STEADY_S = 8, LEAKED_PROCESSES = 500, LEAKED_ATOMS = 1000, LEAKED_PORTS = 200 };
/* Loading a module makes atoms too, with far more code than this for each. */
enum { CODE_BYTES_PER_ATOM = 20 };

static const struct limit {
    enum beam_key gauge;
    const char *things, *flag, *growth_rule, *at_limit;
} limits[] = {
    {.gauge = ATOMS,
     .things = "atoms",
     .flag = "+t",
     .growth_rule = "erlang_atom_growth",
     .at_limit = "Atoms are never freed, and the node crashes when the atom table is full."},
    {.gauge = PROCESSES,
     .things = "processes",
     .flag = "+P",
     .growth_rule = "erlang_process_growth",
     .at_limit = "At the limit, every spawn fails with system_limit."},
    {.gauge = PORTS,
     .things = "ports",
     .flag = "+Q",
     .growth_rule = "",
     .at_limit = "At the limit, no socket can be opened or accepted."},
};

static double rise(struct trend trend)
{
    return trend.to - trend.from;
}

/* Unlike rule_trend, whatever the level: the limit is near just when the count is high. */
static struct trend steady_rise(struct rule_context *context, const struct row *row,
                                enum column_id column, double least)
{
    struct trend trends[] = {beam_history(context->longer, row, column),
                             beam_history(context->lately, row, column)};
    for (struct trend *trend = trends; trend < trends + LENGTH(trends); trend++)
        if (trend->steady && trend->seconds >= STEADY_S && trend->rises >= 5 &&
            rise(*trend) >= least)
            return *trend;
    return (struct trend){0};
}

static double seconds_left(const struct row *gauge, struct trend trend)
{
    return (row_number(gauge, COL_LIMIT) - row_number(gauge, COL_VALUE)) * trend.seconds /
           rise(trend);
}

static void say_when_full(struct rule_context *context, const struct row *gauge, struct trend trend)
{
    say(context, EVIDENCE, " At this rate, the limit of %s is reached in %s.",
        COUNT(row_number(gauge, COL_LIMIT)), SECONDS(seconds_left(gauge, trend)));
}

/* A group also grows while its old members are being named, but the node does not. */
static const struct row *growing_group(struct rule_context *context, struct trend *most)
{
    const struct row *gauge = rule_gauge(context, PROCESSES), *group = NULL;
    struct trend node[] = {beam_history(context->longer, gauge, COL_VALUE),
                           beam_history(context->lately, gauge, COL_VALUE)};
    size_t followed = 0;
    FOR_ROWS (row, rule_rows(context, TABLE_HEAPS_BY_NAME)) {
        if (!(row_number(row, COL_MEMBERS) >= 20) || followed++ >= MAX_SERIES / 8)
            continue;
        struct trend trend = rule_trend(context, row, COL_MEMBERS, STEADY_S, LEAKED_PROCESSES);
        bool is_real = rise(trend) <= 2 * fmax(rise(node[0]), rise(node[1]));
        double weight = row_text_is(row, COL_ID, UNNAMED) ? 0.1 : 1;
        if (trend.steady && is_real &&
            weight * rise(trend) > rise(*most) * (row_text_is(group, COL_ID, UNNAMED) ? 0.1 : 1)) {
            group = row;
            *most = trend;
        }
    }
    return group;
}

/* Where the processes of this name wait, if as many wait there as have leaked. */
static const char *waiting_site(const struct rule_context *context, const char *name, double leaked)
{
    FOR_ROWS (row, rule_rows(context, TABLE_WAITS))
        if (row_text_is(row, COL_NAME, name) && !row_text_is(row, COL_KIND, "idle") &&
            row_number(row, COL_THREADS) >= leaked / 2)
            return row_text(row, COL_SITE);
    return NULL;
}

void check_erlang_process_growth(struct rule_context *context)
{
    struct trend trend = {0};
    const struct row *group = growing_group(context, &trend);
    if (!group)
        return;
    const char *parent = beam_text(context, group, PARENT);
    bool is_named = !row_text_is(group, COL_ID, UNNAMED);
    const char *name = is_named ? row_text(group, COL_ID) : parent;
    const char *site = waiting_site(context, name, rise(trend)),
               *of = is_named ? "" : "children of ";
    blame(context, group);
    context->piece.provisional = trend.seconds < RAMP_UP_S;
    say(context, SUMMARY, "processes pile up: %s %s%s", COUNT(trend.to), is_named ? "of " : of,
        NAME(name, 48));
    say(context, EVIDENCE,
        "The number of %s%s rose steadily from %s to %s in %s, and they hold %s.",
        is_named ? "processes that began in " : of, name ? name : "-", COUNT(trend.from),
        COUNT(trend.to), SECONDS(trend.seconds), BYTES(row_number(group, COL_HEAP_BYTES)));
    if (is_named && parent && *parent != '(')
        say(context, EVIDENCE, " Most were started by %s.", parent);
    if (site)
        say(context, EVIDENCE, " They wait in %s.", site);
    say_when_full(context, rule_gauge(context, PROCESSES), trend);
    say(context, MEANING, "Unless the load is still rising, they are started and never end. %s",
        limits[1].at_limit);
    say(context, REMEDY,
        "Make them end: give their wait%s%s a timeout, or have them monitor the process that "
        "they serve.",
        site ? " in " : "", site ? site : "");
}

static void say_who_makes_atoms(struct rule_context *context)
{
    const struct row *maker = beam_largest(context, ATOM_CALLS);
    if (maker) {
        blame(context, maker);
        say(context, EVIDENCE, " Most traced calls that can make one are of %s, from %s, in %s.",
            NAME(beam_text(context, maker, ATOM_MAKER), 40), row_text(maker, COL_ID),
            NAME(beam_text(context, maker, ATOM_PROCESS), 60));
        say(context, REMEDY, "In %s, keep", row_text(maker, COL_ID));
    } else {
        say(context, REMEDY, "%sKeep",
            context->sample->deep.on ? "" : "Deep probes (D, or --deep) name the code. ");
    }
    say(context, REMEDY,
        " outside data as binaries, or use binary_to_existing_atom, and binary_to_term with "
        "`safe`.");
}

void check_erlang_atom_growth(struct rule_context *context)
{
    const struct row *gauge = rule_gauge(context, ATOMS), *code = rule_gauge(context, CODE_MEMORY);
    struct trend trend = steady_rise(context, gauge, COL_VALUE, LEAKED_ATOMS);
    struct trend longer = beam_history(context->longer, code, COL_VALUE);
    struct trend lately = beam_history(context->lately, code, COL_VALUE);
    double code_bytes = rise(trend.seconds > lately.seconds ? longer : lately);
    if (!trend.steady || code_bytes > CODE_BYTES_PER_ATOM * rise(trend))
        return;
    say(context, SUMMARY, "atoms keep growing: the atom table is full in %s",
        SECONDS(seconds_left(gauge, trend)));
    say(context, EVIDENCE, "Atoms rose steadily from %s to %s in %s.", COUNT(trend.from),
        COUNT(trend.to), SECONDS(trend.seconds));
    say_when_full(context, gauge, trend);
    say(context, MEANING, "%s", limits[0].at_limit);
    say_who_makes_atoms(context);
}

static void say_limit(struct rule_context *context, const struct limit *limit, struct trend trend)
{
    const struct row *gauge = rule_gauge(context, limit->gauge);
    double value = row_number(gauge, COL_VALUE), most = row_number(gauge, COL_LIMIT);
    say(context, SUMMARY, "%s are at %s of their limit", limit->things, PERCENT(value / most));
    say(context, EVIDENCE, "The node has %s %s, and room for %s more.", COUNT(value), limit->things,
        COUNT(most - value));
    if (trend.steady) {
        say(context, SUMMARY, ", and reach it in %s", SECONDS(seconds_left(gauge, trend)));
        say(context, EVIDENCE, " They rose steadily by %s in %s.", COUNT(rise(trend)),
            SECONDS(trend.seconds));
        say_when_full(context, gauge, trend);
    }
    FOR_ROWS (group, rule_rows(context, TABLE_HEAPS_BY_NAME))
        if (limit->gauge == PROCESSES && row_number(group, COL_MEMBERS) > value / 2)
            say(context, EVIDENCE, " %s of them began in %s.",
                COUNT(row_number(group, COL_MEMBERS)), row_text(group, COL_ID));
    say(context, MEANING, "%s", limit->at_limit);
    say(context, REMEDY,
        "Find what makes these %s. If the node needs so many, restart it with %s %.0f.",
        limit->things, limit->flag, 4 * most);
}

void check_erlang_limit(struct rule_context *context)
{
    for (const struct limit *limit = limits; limit < limits + LENGTH(limits); limit++) {
        const struct row *gauge = rule_gauge(context, limit->gauge);
        struct trend trend = steady_rise(context, gauge, COL_VALUE, LEAKED_PORTS);
        bool is_near = row_number(gauge, COL_VALUE) >= 0.9 * row_number(gauge, COL_LIMIT);
        /* Atoms that rise without their own rule firing come from loading code. */
        bool is_soon = limit->gauge != ATOMS && trend.steady && seconds_left(gauge, trend) <= 3600;
        if ((is_near || is_soon) && !context->piece.summary &&
            !rule_has_fired(context, limit->growth_rule))
            say_limit(context, limit, trend);
    }
}
