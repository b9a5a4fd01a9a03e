/* The rules for CRuby. */
#include <string.h>

#include "src/advice/rules.h"

#define PUT_IT " Set this in the environment that starts Ruby."

static void raise_limit(struct study *study, const char *gauge, const char *variable)
{
    /* Ruby moves the limit between the variable's value and that of its _MAX. */
    double limit = fmax(field_number(study_gauge(study, gauge), "limit"),
                        fmax(study_setting(study, variable), 16 * MIB));
    double wanted = ceil(4 * limit / (16 * MIB)) * 16 * MIB;
    char ceiling[64];
    snprintf(ceiling, sizeof ceiling, "%s_MAX", variable);
    say(study, EVIDENCE, " The limit is %s.", BYTES(limit));
    say(study, MEANING, " Four times the limit costs up to %s more memory." PUT_IT,
        BYTES(wanted - limit));
    say_if_too_large(study, wanted - limit);
    say(study, REMEDY, "%s=%.0f %s=%.0f", variable, wanted, ceiling,
        fmax(wanted, study_setting(study, ceiling)));
}

static void cure_malloc(struct study *study)
{
    raise_limit(study, "ruby.malloc_bytes", "RUBY_GC_MALLOC_LIMIT");
}

static void cure_oldmalloc(struct study *study)
{
    raise_limit(study, "ruby.oldmalloc_bytes", "RUBY_GC_OLDMALLOC_LIMIT");
}

/* How often a pool has been filled, which is how often it has started a collection. */
static double turnover(const json_t *pool)
{
    return field_number(pool, "allocated_bytes") / field_number(pool, "heap_bytes");
}

/* Four times the room that is not taken by long-lived objects, and half as much again at least. */
static double slots_wanted(const struct study *study, const json_t *pool, const char *variable)
{
    double old = field_number(study_gauge(study, "ruby.old_objects"), "value") /
                 field_number(study_gauge(study, "ruby.slots"), "limit");
    double slots = fmax(field_number(pool, "ruby.slots"), study_setting(study, variable));
    return ceil(fmax(slots * fmax(4 - 3 * fmax(old, 0), 1.5), 1e5) / 1e4) * 1e4;
}

static void cure_slots(struct study *study)
{
    /* From 3.3 each size pool has a variable of its own, and the old one is ignored silently. */
    bool by_pool = !isnan(study_setting(study, "RUBY_GC_HEAP_0_INIT_SLOTS"));
    json_t *pools = sample_table(study->sample, TABLE_HEAPS), *pool;
    double busiest = 0, most_slots = 0, more_bytes = 0;
    size_t i;
    json_array_foreach (pools, i, pool)
        busiest = fmax(busiest, turnover(pool));
    json_array_foreach (pools, i, pool) {
        double slots = field_number(pool, "ruby.slots");
        const char *id = field_text(pool, "id");
        char variable[64] = "RUBY_GC_HEAP_INIT_SLOTS";
        if (!(slots > 0) || strlen(id) != 1 || !strchr("01234", *id) ||
            (turnover(pool) < busiest / 4 && !(field_number(pool, "ruby.forced_majors") > 0)))
            continue;
        if (by_pool)
            snprintf(variable, sizeof variable, "RUBY_GC_HEAP_%s_INIT_SLOTS", id);
        double wanted = slots_wanted(study, pool, variable);
        if (by_pool)
            say(study, REMEDY, "%s%s=%.0f", most_slots ? " " : "", variable, wanted);
        most_slots = fmax(most_slots, wanted);
        more_bytes += field_number(pool, "heap_bytes") * (wanted / slots - 1);
    }
    if (!most_slots) {
        say(study, REMEDY, "Allocate fewer objects.");
        return;
    }
    if (!by_pool)
        say(study, REMEDY, "RUBY_GC_HEAP_INIT_SLOTS=%.0f", most_slots);
    say(study, MEANING, " Starting with more slots costs about %s more memory." PUT_IT,
        BYTES(more_bytes));
    say_if_too_large(study, more_bytes);
}

/* One factor sets the limits on both old and unprotected objects. */
static void cure_old_objects(struct study *study)
{
    double factor = study_setting(study, "RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR");
    factor = isnan(factor) ? 2 : factor;
    say(study, EVIDENCE, " The limit is %g times what the last major collection left.", factor);
    say(study, MEANING, " With a larger factor, more old garbage gathers between them." PUT_IT);
    say(study, REMEDY, "RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR=%.3g", fmax(1 + 3 * (factor - 1), 2));
}

/* From 3.3 the limit is at least a share of the old objects, and that is what usually applies. */
static void cure_shady(struct study *study)
{
    const char *variable = "RUBY_GC_HEAP_REMEMBERED_WB_UNPROTECTED_OBJECTS_LIMIT_RATIO";
    double ratio = study_setting(study, variable);
    cure_old_objects(study);
    if (isnan(ratio))
        return;
    say(study, EVIDENCE, " It is at least %s of the old objects.", PERCENT(ratio));
    say(study, REMEDY, " %s=%.3g", variable, fmax(4 * ratio, 0.01));
}

static void cure_stress(struct study *study)
{
    say(study, REMEDY, "Remove GC.stress = true, which is meant for debugging.");
}

static const struct cause {
    const char *kind, *reason;
    double enough;
    const char *meaning;
    void (*cure)(struct study *study);
} causes[] = {
    {"minor", "newobj", 10, "New objects keep using up the free slots.", cure_slots},
    {"minor", "malloc", 10, "Large strings and arrays keep passing the malloc limit.", cure_malloc},
    {"major", "nofree", 3, "The heap keeps proving too small for what stays alive.", cure_slots},
    {"major", "oldmalloc", 4, "Large strings and arrays keep passing the oldmalloc limit.",
     cure_oldmalloc},
    {"major", "oldgen", 4, "Objects keep living long enough to pass the limit on old ones.",
     cure_old_objects},
    {"major", "shady", 4, "Objects with no write barrier keep passing their limit.", cure_shady},
    {NULL, "stress", 10, "Ruby collects at every allocation.", cure_stress},
};

/* Where collections are not timed, a major one counts as several minor ones. */
static double cost(const struct cause *cause, struct collections collections, bool timed)
{
    bool major = cause->kind && strcmp(cause->kind, "major") == 0;
    return timed ? collections.time_s : collections.count * (major ? 4 : 1);
}

void check_ruby_reason(struct study *study)
{
    struct growth count = study_gc(study, "count"), time = study_gc(study, "time_ns");
    struct collections all[LENGTH(causes)];
    struct collections explicit = study_collections(study, study->lately, NULL, "explicit");
    const struct cause *worst = NULL;
    bool timed = true;
    for (size_t i = 0; i < LENGTH(causes); i++) {
        all[i] = study_collections(study, study->lately, causes[i].kind, causes[i].reason);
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
    say(study, SUMMARY, "GC takes %s of the time, and its main cause is %s", PERCENT(share),
        worst->reason);
    say(study, EVIDENCE, "Of %s collections in %s, %s were %s ones for %s", COUNT(count.amount),
        SECONDS(count.seconds), COUNT(its.count), kind, worst->reason);
    say_their_time(study, its);
    say(study, EVIDENCE, ".");
    say(study, MEANING, "%s", worst->meaning);
    worst->cure(study);
}

static bool is_gvl(const struct study *study, const json_t *row)
{
    (void)study;
    return field_is(row, "class", "GVL");
}

void check_ruby_gvl(struct study *study)
{
    struct growth wait;
    const json_t *gvl = study_fastest(study, TABLE_LOCK_CLASSES, "wait_ns", is_gvl, &wait);
    struct growth hold = study_growth(study, TABLE_LOCK_CLASSES, gvl, "ruby.hold_ns");
    double waiting = wait.amount / 1e9 / wait.seconds, held = hold.amount / 1e9 / hold.seconds;
    double threads = study_setting(study, "RAILS_MAX_THREADS");
    if (!(waiting >= 0.9 && wait.amount >= 2e9) || held < 0.6)
        return;
    say(study, SUMMARY, "too many threads: on average %s wait for the GVL", COUNT(waiting));
    say(study, EVIDENCE, "Threads that were ready to run waited %s in %s for the GVL",
        SECONDS(wait.amount / 1e9), SECONDS(wait.seconds));
    say(study, EVIDENCE, isnan(held) ? "." : ", which was held %s of the time.",
        PERCENT(fmin(held, 1)));
    say(study, MEANING,
        "One thread of a process runs Ruby at a time, so the others add delay and "
        "no throughput. More worker processes (WEB_CONCURRENCY) would add that.");
    if (threads >= 2) {
        say(study, EVIDENCE, " RAILS_MAX_THREADS is %.0f.", threads);
        say(study, REMEDY, "RAILS_MAX_THREADS=%.0f",
            fmax(fmin(ceil(threads - waiting), floor(threads / 2)), 1));
    } else {
        say(study, REMEDY, "Run about %.0f fewer threads in each process, and more processes.",
            waiting);
    }
}
