#include "src/advice/general.h"

#include "src/advice/collector.h"
#include "src/advice/growth.h"
#include "src/advice/hot_lock.h"
#include "src/advice/waiting.h"

static const struct rule rules[] = {
    {.name = "deadlock", .check = check_deadlock, .rank = RANK_DEADLOCK},
    {.name = "live_growth",
     .check = check_live_growth,
     .rank = RANK_GROWTH,
     .finds_growth = true,
     .reads = {{.table = TABLE_HEAPS, .column = COL_HEAP_BYTES, .rows = 3},
               {.table = TABLE_ALLOCATIONS, .column = COL_LIVE_BYTES, .rows = 8}}},
    {.name = "rss_growth", .check = check_rss_growth, .rank = RANK_GROWTH, .finds_growth = true},
    {.name = "near_limit", .check = check_near_limit, .rank = RANK_GROWTH},
    {.name = "pool_exhausted",
     .check = check_pool_exhausted,
     .rank = RANK_CONTENTION,
     .reads = {{.table = TABLE_WAITS, .column = COL_WAIT_NS_PER_S, .rows = 10}}},
    {.name = "hot_lock",
     .check = check_hot_lock,
     .holds_for_sums = true,
     .rank = RANK_CONTENTION,
     .reads = {{.table = TABLE_LOCKS, .column = COL_WAIT_NS_PER_S, .rows = 3},
               {.table = TABLE_HOLDERS, .column = COL_CAUSED_WAIT_NS_PER_S, .rows = 8}}},
    {.name = "explicit_gc",
     .check = check_explicit_gc,
     .rank = RANK_OVERLOAD,
     .finds_gc_cause = true},
    {.name = "gc_time",
     .check = check_gc_time,
     .rank = RANK_SYMPTOM,
     .reads = {{.table = TABLE_ALLOCATIONS, .column = COL_ALLOCATED_BYTES_PER_S, .rows = 3}}},
};

const struct rule_set general_rules = {.rules = rules, .rule_count = LENGTH(rules)};
