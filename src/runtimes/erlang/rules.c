/* The rules for the BEAM. Within a rank, one that can explain another's evidence comes first. */
#include "src/runtimes/erlang/rules.h"

#include "src/runtimes/erlang/collections.h"
#include "src/runtimes/erlang/contention.h"
#include "src/runtimes/erlang/counts.h"
#include "src/runtimes/erlang/keys.h"
#include "src/runtimes/erlang/memory.h"
#include "src/runtimes/erlang/processes.h"

static const struct rule rules[] = {
    {.name = "deadlock", .check = check_erlang_deadlock, .rank = RANK_DEADLOCK},
    {.name = "erlang_atom_growth",
     .check = check_erlang_atom_growth,
     .rank = RANK_FAULT,
     .finds_growth = true},
    {.name = "erlang_bottleneck",
     .check = check_erlang_bottleneck,
     .rank = RANK_FAULT,
     .reads = {{.table = TABLE_LOCKS, .column = COL_WAIT_NS_PER_S, .rows = 5},
               {.table = TABLE_HOLDERS, .column = COL_CAUSED_WAIT_NS_PER_S, .rows = 10}}},
    {.name = "erlang_restarts",
     .check = check_erlang_restarts,
     .rank = RANK_FAULT,
     .reads = {{.table = TABLE_AGENT, .key = RESTARTS, .rows = 10}}},
    {.name = "erlang_mailbox",
     .check = check_erlang_mailbox,
     .rank = RANK_FAULT,
     .finds_growth = true,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_HEAPS, .key = MAILBOX, .rows = 3}}},
    {.name = "erlang_backlog",
     .check = check_erlang_backlog,
     .rank = RANK_FAULT,
     .finds_gc_cause = true},
    {.name = "erlang_process_growth",
     .check = check_erlang_process_growth,
     .rank = RANK_FAULT,
     .finds_growth = true,
     .reads = {{.table = TABLE_HEAPS_BY_NAME, .column = COL_MEMBERS, .rows = 10},
               {.table = TABLE_WAITS, .column = COL_THREADS, .rows = 3}}},
    {.name = "erlang_limit", .check = check_erlang_limit, .rank = RANK_FAULT},
    {.name = "erlang_ets_growth",
     .check = check_erlang_ets_growth,
     .rank = RANK_FAULT,
     .finds_growth = true,
     .reads = {{.table = TABLE_STORES_BY_NAME, .column = COL_SIZE_BYTES, .rows = 8},
               {.table = TABLE_STORES_BY_NAME, .column = COL_MEMBERS, .rows = 2},
               {.table = TABLE_STORES_BY_OWNER, .column = COL_SIZE_BYTES, .rows = 5}}},
    {.name = "erlang_binary_memory",
     .check = check_erlang_binary_memory,
     .rank = RANK_FAULT,
     .finds_growth = true,
     .reads = {{.table = TABLE_HEAPS, .key = VHEAP_BYTES, .rows = 3},
               {.table = TABLE_HEAPS_BY_NAME, .key = VHEAP_BYTES, .rows = 2},
               {.table = TABLE_STORES_BY_NAME, .key = STORE_BINARY_BYTES, .rows = 2}}},
    {.name = "erlang_heap_growth",
     .check = check_erlang_heap_growth,
     .rank = RANK_FAULT,
     .finds_growth = true,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_HEAPS_BY_NAME, .column = COL_HEAP_BYTES, .rows = 5},
               {.table = TABLE_HEAPS, .column = COL_HEAP_BYTES, .rows = 3}}},
    {.name = "erlang_fragmentation", .check = check_erlang_fragmentation, .rank = RANK_GROWTH},
    {.name = "erlang_ets", .check = check_erlang_ets, .rank = RANK_CONTENTION},
    {.name = "erlang_binary_gc",
     .check = check_erlang_binary_gc,
     .rank = RANK_SETTING,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_HEAPS, .key = REDUCTION_RATE, .rows = 3}}},
    {.name = "erlang_min_heap",
     .check = check_erlang_min_heap,
     .rank = RANK_SETTING,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_HEAPS, .column = COL_GC_COUNT_PER_S, .rows = 3}}},
};

static const struct explicit_gc explicit_gc = {
    .reason = "forced",
    .enough = 100,
    .call = "garbage_collect",
    .note = "",
    .remedy = "Remove the calls. To find them: grep -rn garbage_collect .",
};

const struct rule_set erlang_rules = {
    .rules = rules,
    .rule_count = LENGTH(rules),
    .keys = beam_keys,
    .key_count = BEAM_KEY_COUNT,
    .explicit_gc = &explicit_gc,
    .pauses_one_heap = true,
    .claims_lock = is_coarse_ets_lock,
};
