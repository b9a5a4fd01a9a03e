#include "runtime/ruby/tables/settings.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIB (1024 * 1024)

/* A size is a whole number, with k, m or g. A factor may have a fraction. */
enum form { SIZE, FACTOR, FACTOR_OR_ZERO };

static const struct setting {
    const char *name;
    double default_value;
    enum form form;
    double above, at_most; /* `at_most` is 0 for no bound */
    int since, until;      /* versions; 0 for all */
} known[] = {
    {.name = "HEAP_INIT_SLOTS", .default_value = 10000, .until = 302},
    {.name = "HEAP_0_INIT_SLOTS", .default_value = 10000, .since = 303},
    {.name = "HEAP_1_INIT_SLOTS", .default_value = 10000, .since = 303},
    {.name = "HEAP_2_INIT_SLOTS", .default_value = 10000, .since = 303},
    {.name = "HEAP_3_INIT_SLOTS", .default_value = 10000, .since = 303},
    {.name = "HEAP_4_INIT_SLOTS", .default_value = 10000, .since = 303},
    {.name = "HEAP_FREE_SLOTS", .default_value = 4096},
    {.name = "HEAP_GROWTH_FACTOR", .default_value = 1.8, .form = FACTOR, .above = 1},
    {.name = "HEAP_GROWTH_MAX_SLOTS", .default_value = 0},
    {.name = "HEAP_FREE_SLOTS_MIN_RATIO",
     .default_value = 0.2,
     .form = FACTOR,
     .above = 0,
     .at_most = 1},
    {.name = "HEAP_FREE_SLOTS_MAX_RATIO",
     .default_value = 0.65,
     .form = FACTOR,
     .above = 0,
     .at_most = 1},
    {.name = "HEAP_FREE_SLOTS_GOAL_RATIO",
     .default_value = 0.4,
     .form = FACTOR_OR_ZERO,
     .above = 0,
     .at_most = 1},
    {.name = "HEAP_OLDOBJECT_LIMIT_FACTOR", .default_value = 2, .form = FACTOR_OR_ZERO},
    {.name = "HEAP_REMEMBERED_WB_UNPROTECTED_OBJECTS_LIMIT_RATIO",
     .default_value = 0.01,
     .form = FACTOR_OR_ZERO,
     .since = 303},
    {.name = "MALLOC_LIMIT", .default_value = 16 * MIB},
    {.name = "MALLOC_LIMIT_MAX", .default_value = 32 * MIB},
    {.name = "MALLOC_LIMIT_GROWTH_FACTOR", .default_value = 1.4, .form = FACTOR, .above = 1},
    {.name = "OLDMALLOC_LIMIT", .default_value = 16 * MIB},
    {.name = "OLDMALLOC_LIMIT_MAX", .default_value = 128 * MIB},
    {.name = "OLDMALLOC_LIMIT_GROWTH_FACTOR", .default_value = 1.2, .form = FACTOR, .above = 1},
};

/* Sent as they are, if set. */
static const char *const others[] = {"MALLOC_ARENA_MAX", "RAILS_MAX_THREADS", "RUBY_MN_THREADS",
                                     "RUBY_THREAD_TIMESLICE"};

static double parse_size(const char *text)
{
    static const char units[] = "kmg";
    char *end;
    double size = (double)strtoll(text, &end, 0);
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    if (unit) {
        size *= 1 << 10 * (unit - units + 1);
        end++;
    }
    end += strspn(end, " \t\n\v\f\r");
    return *end || size > 0x1p63 ? NAN : size;
}

static double parse_factor(const char *text)
{
    char *end;
    double factor = strtod(text, &end);
    return *end ? NAN : factor;
}

static bool is_accepted(const struct setting *setting, double value)
{
    if (setting->form == FACTOR_OR_ZERO && value == 0)
        return true;
    return value > setting->above && (!setting->at_most || value <= setting->at_most);
}

/* Returns the value in force. */
static double declare(struct definitions *settings, const struct setting *setting, int version,
                      settings_source *variable)
{
    char name[80], text[MAX_TEXT_BYTES];
    snprintf(name, sizeof name, "RUBY_GC_%s", setting->name);
    const char *given = variable(name);
    bool set = given && *given;
    double value = !set ? NAN : setting->form == SIZE ? parse_size(given) : parse_factor(given);
    if (version < setting->since || (setting->until && version > setting->until)) {
        if (!set)
            return NAN;
        snprintf(text, sizeof text, "ignored by Ruby %d.%d (set to %.40s)", version / 100,
                 version % 100, given);
    } else if (is_accepted(setting, value)) {
        snprintf(text, sizeof text, "%.15g (default %.15g)", value, setting->default_value);
    } else {
        value = setting->default_value;
        snprintf(text, sizeof text, set ? "%.15g (default; %.40s is invalid)" : "%.15g (default)",
                 value, given);
    }
    metadata_define(settings, name, text);
    return value;
}

void settings_declare(struct definitions *settings, int version, settings_source *variable)
{
    double min_ratio = 0, max_ratio = 1;
    for (size_t i = 0; i < LENGTH(known); i++) {
        struct setting setting = known[i];
        /* Each of the three free-slot ratios is bounded by those before it. */
        bool ratio = setting.at_most;
        if (ratio) {
            setting.above = min_ratio;
            setting.at_most = max_ratio;
        }
        double value = declare(settings, &setting, version, variable);
        if (ratio)
            *(min_ratio ? &max_ratio : &min_ratio) = value;
    }
    for (size_t i = 0; i < LENGTH(others); i++)
        metadata_define(settings, others[i], variable(others[i]));
}
