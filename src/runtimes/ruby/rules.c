/* The rules for CRuby. */
#include "src/runtimes/ruby/rules.h"

#include "src/runtimes/ruby/gc_settings.h"
#include "src/runtimes/ruby/gvl.h"
#include "src/runtimes/ruby/keys.h"
#include "src/runtimes/ruby/memory.h"

static const struct rule_key keys[] = {
    [SLOTS] = {.table = TABLE_HEAPS, .key = "ruby.slots"},
    [FORCED_MAJORS] = {.table = TABLE_HEAPS, .key = "ruby.forced_majors", .optional = true},
    [HOLD_NS] = {.table = TABLE_LOCKS, .key = "ruby.hold_ns", .optional = true},
    [HOG_WAIT_NS] = {.table = TABLE_LOCKS, .key = "ruby.hog_wait_ns", .optional = true},
    [MALLOC_BYTES] = {.table = TABLE_GAUGES, .key = "ruby.malloc_bytes"},
    [OLDMALLOC_BYTES] = {.table = TABLE_GAUGES, .key = "ruby.oldmalloc_bytes"},
    [OLD_OBJECTS] = {.table = TABLE_GAUGES, .key = "ruby.old_objects"},
    [ALL_SLOTS] = {.table = TABLE_GAUGES, .key = "ruby.slots"},
    [GC_DISABLED] = {.table = TABLE_GAUGES, .key = "ruby.gc_disabled", .optional = true},
};

static const struct rule rules[] = {
    {.name = "ruby_gc_disabled",
     .check = check_ruby_gc_disabled,
     .rank = RANK_FAULT,
     .finds_growth = true},
    {.name = GVL_HOG_RULE,
     .check = check_ruby_gvl_hog,
     .rank = RANK_CONTENTION,
     .reads = {{.table = TABLE_HOLDERS, .column = COL_CAUSED_WAIT_NS_PER_S, .rows = 8}}},
    {.name = "ruby_gvl", .check = check_ruby_gvl, .rank = RANK_OVERLOAD},
    {.name = "ruby_gc_reason",
     .check = check_ruby_gc_reason,
     .rank = RANK_SETTING,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_HEAPS, .column = COL_HEAP_BYTES, .rows = 8}}},
};

static const struct explicit_gc explicit_gc = {
    .reason = "explicit",
    .enough = 5,
    .call = "GC.start",
    .note = "",
    .remedy = "Remove the calls. To find them: grep -rnE 'GC\\.(start|compact)|garbage_collect' .",
};

const struct rule_set ruby_rules = {
    .rules = rules,
    .rule_count = LENGTH(rules),
    .keys = keys,
    .key_count = LENGTH(keys),
    .explicit_gc = &explicit_gc,
    .claims_lock = ruby_claims_lock,
    .uncollected_bytes = ruby_uncollected_bytes,
    .say_how_to_find_leak = say_how_to_find_ruby_leak,
};
