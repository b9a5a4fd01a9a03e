#include "src/runtimes/ruby/gc_settings.h"

#include <stdio.h>
#include <string.h>

#include "src/runtimes/ruby/keys.h"

#define PUT_IT " Set this in the environment that starts Ruby."

static void raise_limit(struct rule_context *context, enum ruby_key gauge, const char *variable)
{
    /* Ruby moves the limit between the variable's value and that of its _MAX. */
    double limit = fmax(row_number(rule_gauge(context, gauge), COL_LIMIT),
                        fmax(rule_setting(context, variable), 16 * MIB));
    double wanted = ceil(4 * limit / (16 * MIB)) * 16 * MIB;
    char ceiling[64];
    snprintf(ceiling, sizeof ceiling, "%s_MAX", variable);
    say(context, EVIDENCE, " The limit is %s.", BYTES(limit));
    /* Sweeping is lazy, so the garbage of more than one round is resident at once. With 2 MB
     * strings on 3.1, the peak rose by 3.3 times what the limit did. */
    double at_peak = 4 * (wanted - limit);
    say(context, MEANING,
        " Four times the limit costs %s more memory, or up to %s at a peak." PUT_IT,
        BYTES(wanted - limit), BYTES(at_peak));
    say_if_too_large(context, at_peak);
    say(context, REMEDY, "%s=%.0f %s=%.0f", variable, wanted, ceiling,
        fmax(wanted, rule_setting(context, ceiling)));
}

static void cure_malloc(struct rule_context *context)
{
    raise_limit(context, MALLOC_BYTES, "RUBY_GC_MALLOC_LIMIT");
}

static void cure_oldmalloc(struct rule_context *context)
{
    raise_limit(context, OLDMALLOC_BYTES, "RUBY_GC_OLDMALLOC_LIMIT");
}

/* How often a pool has been filled, which is how often it has started a collection. */
static double turnover(const struct row *pool)
{
    return row_number(pool, COL_ALLOCATED_BYTES) / row_number(pool, COL_HEAP_BYTES);
}

/* Four times the room that is not taken by long-lived objects, and half as much again at least. */
static double slots_wanted(const struct rule_context *context, const struct row *pool,
                           const char *variable)
{
    double old = row_number(rule_gauge(context, OLD_OBJECTS), COL_VALUE) /
                 row_number(rule_gauge(context, ALL_SLOTS), COL_LIMIT);
    double slots =
        fmax(row_number(pool, rule_column(context, SLOTS)), rule_setting(context, variable));
    return ceil(fmax(slots * fmax(4 - 3 * fmax(old, 0), 1.5), 1e5) / 1e4) * 1e4;
}

static void cure_slots(struct rule_context *context)
{
    /* From 3.3 each size pool has a variable of its own, and the old one is ignored silently. */
    bool by_pool = !isnan(rule_setting(context, "RUBY_GC_HEAP_0_INIT_SLOTS"));
    const struct rows *pools = rule_rows(context, TABLE_HEAPS);
    double busiest = 0, most_slots = 0, more_bytes = 0;
    FOR_ROWS (pool, pools)
        busiest = fmax(busiest, turnover(pool));
    FOR_ROWS (pool, pools) {
        double slots = row_number(pool, rule_column(context, SLOTS));
        const char *id = row_text(pool, COL_ID);
        char variable[64] = "RUBY_GC_HEAP_INIT_SLOTS";
        if (!(slots > 0) || strlen(id) != 1 || !strchr("01234", *id) ||
            (turnover(pool) < busiest / 4 &&
             !(row_number(pool, rule_column(context, FORCED_MAJORS)) > 0)))
            continue;
        if (by_pool)
            snprintf(variable, sizeof variable, "RUBY_GC_HEAP_%s_INIT_SLOTS", id);
        double wanted = slots_wanted(context, pool, variable);
        if (by_pool)
            say(context, REMEDY, "%s%s=%.0f", most_slots ? " " : "", variable, wanted);
        most_slots = fmax(most_slots, wanted);
        more_bytes += row_number(pool, COL_HEAP_BYTES) * (wanted / slots - 1);
    }
    if (!most_slots) {
        say(context, REMEDY, "Allocate fewer objects.");
        return;
    }
    if (!by_pool)
        say(context, REMEDY, "RUBY_GC_HEAP_INIT_SLOTS=%.0f", most_slots);
    say(context, MEANING, " Starting with more slots costs about %s more memory." PUT_IT,
        BYTES(more_bytes));
    say_if_too_large(context, more_bytes);
}

/* One factor sets the limits on both old and unprotected objects. */
static void cure_old_objects(struct rule_context *context)
{
    double factor = rule_setting(context, "RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR");
    factor = isnan(factor) ? 2 : factor;
    context->piece.offers_memory = true;
    say(context, EVIDENCE, " The limit is %g times what the last major collection left.", factor);
    say(context, MEANING, " With a larger factor, more old garbage gathers between them." PUT_IT);
    say(context, REMEDY, "RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR=%.3g", fmax(1 + 3 * (factor - 1), 2));
}

/* From 3.3 the limit is at least a share of the old objects, and that is what usually applies. */
static void cure_shady(struct rule_context *context)
{
    const char *variable = "RUBY_GC_HEAP_REMEMBERED_WB_UNPROTECTED_OBJECTS_LIMIT_RATIO";
    double ratio = rule_setting(context, variable);
    cure_old_objects(context);
    if (isnan(ratio))
        return;
    say(context, EVIDENCE, " It is at least %s of the old objects.", PERCENT(ratio));
    say(context, REMEDY, " %s=%.3g", variable, fmax(4 * ratio, 0.01));
}

static void cure_stress(struct rule_context *context)
{
    say(context, REMEDY, "Remove GC.stress = true, which is meant for debugging.");
}

static const struct cause {
    const char *kind, *reason;
    double enough;
    const char *meaning;
    void (*cure)(struct rule_context *context);
} causes[] = {
    {.kind = "minor",
     .reason = "newobj",
     .enough = 10,
     .meaning = "New objects keep using up the free slots.",
     .cure = cure_slots},
    {.kind = "minor",
     .reason = "malloc",
     .enough = 10,
     .meaning = "Large strings and arrays keep passing the malloc limit.",
     .cure = cure_malloc},
    {.kind = "major",
     .reason = "nofree",
     .enough = 3,
     .meaning = "The heap keeps proving too small for what stays alive.",
     .cure = cure_slots},
    {.kind = "major",
     .reason = "oldmalloc",
     .enough = 4,
     .meaning = "Large strings and arrays keep passing the oldmalloc limit.",
     .cure = cure_oldmalloc},
    {.kind = "major",
     .reason = "oldgen",
     .enough = 4,
     .meaning = "Objects keep living long enough to pass the limit on old ones.",
     .cure = cure_old_objects},
    {.kind = "major",
     .reason = "shady",
     .enough = 4,
     .meaning = "Objects with no write barrier keep passing their limit.",
     .cure = cure_shady},
    {.kind = NULL,
     .reason = "stress",
     .enough = 10,
     .meaning = "Ruby collects at every allocation.",
     .cure = cure_stress},
};

/* Where collections are not timed, a major one counts as several minor ones. */
static double cost(const struct cause *cause, struct collections collections, bool timed)
{
    bool major = cause->kind && strcmp(cause->kind, "major") == 0;
    return timed ? collections.time_s : collections.count * (major ? 4 : 1);
}

void check_ruby_gc_reason(struct rule_context *context)
{
    struct growth count = rule_gc(context, COL_COUNT), time = rule_gc(context, COL_TIME_NS);
    struct collections all[LENGTH(causes)];
    struct collections explicit = rule_collections(context, context->lately, NULL, "explicit");
    const struct cause *worst = NULL;
    bool timed = true;
    for (size_t i = 0; i < LENGTH(causes); i++) {
        all[i] = rule_collections(context, context->lately, causes[i].kind, causes[i].reason);
        timed &= !all[i].count || !isnan(all[i].time_s);
    }
    for (size_t i = 0; i < LENGTH(causes); i++)
        if (all[i].count >= causes[i].enough &&
            (!worst || cost(&causes[i], all[i], timed) > cost(worst, all[worst - causes], timed)))
            worst = &causes[i];
    double share = time.amount / 1e9 / time.seconds;
    if (!worst || explicit.count > count.amount / 2 || !(time.amount >= 8e7) ||
        !(share >= 0.05 || (share >= 0.025 && count.amount / count.seconds >= 20)))
        return;
    struct collections its = all[worst - causes];
    const char *kind = worst->kind ? worst->kind : "major";
    say(context, SUMMARY, "GC takes %s of the time, and its main cause is %s", PERCENT(share),
        worst->reason);
    say(context, EVIDENCE, "Of %s collections in %s, %s were %s ones for %s", COUNT(count.amount),
        SECONDS(count.seconds), COUNT(its.count), kind, worst->reason);
    say_their_time(context, its);
    say(context, EVIDENCE, ".");
    say(context, MEANING, "%s", worst->meaning);
    worst->cure(context);
}
