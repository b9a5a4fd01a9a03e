#include "src/model/tables.h"

#include <strings.h>

#include "src/base/problem.h"

/* Every counter has a rate in JSON and CSV. Those listed here have a column on the screen too. */
#define RATE_OF(field, label, unit, priority, help)                                                \
    {                                                                                              \
        field "_per_s", label, unit, RATE, priority, help, field                                   \
    }

// clang-format off
static const struct column gc[] = {
    {"count", "GCs", UNIT_COUNT, COUNTER, 1, "Collections"},
    RATE_OF("count", "GC/s", UNIT_COUNT, 1, "Collections a second"),
    {"time_ns", "TIME", UNIT_NS, COUNTER, 1, "All of the collector's time"},
    RATE_OF("time_ns", "GC%", UNIT_SHARE, 1, "Time in the collector now; 100 is one whole core"),
    {"pause_ns", "STOPPED", UNIT_NS, COUNTER, 1, "Time for which the program was stopped"},
    {"concurrent_ns", "CONCUR", UNIT_NS, COUNTER, 2, "Time that the collector ran beside the program"},
    {"pause_p50_ns", "P50", UNIT_NS, DERIVED, 3, "Half of the pauses were no longer than this"},
    {"pause_p99_ns", "P99", UNIT_NS, DERIVED, 2, "99% of the pauses were no longer than this"},
    {"max_ns", "MAX", UNIT_NS, PEAK, 1, "The longest pause"},
    {"allocated_bytes", "ALLOC", UNIT_BYTES, COUNTER, 3, "Bytes allocated"},
    {"reclaimed_bytes", "FREED", UNIT_BYTES, COUNTER, 3, "Bytes reclaimed"},
    {"live_bytes", "LIVE", UNIT_BYTES, GAUGE, 3, "In use after the latest collection of the whole heap"},
    {"pause_hist", "PAUSES", UNIT_HIST, COUNTER, 4, "Pauses by length", "max_ns"},
};

static const struct column host[] = {
    {"state", "STATE", UNIT_TEXT, GAUGE, 1, "The process's state in the kernel"},
    {"cpu_ns", "CPU", UNIT_NS, COUNTER, 1, "CPU time of the process"},
    {"rss_bytes", "RSS", UNIT_BYTES, GAUGE, 1, "Resident memory"},
    {"swap_bytes", "SWAP", UNIT_BYTES, GAUGE, 1, "Memory that is swapped out"},
    {"age_ns", "UP", UNIT_NS, GAUGE, 1, "Time since the process started"},
    {"memory_bytes", "MEM", UNIT_BYTES, GAUGE, 1, "Memory charged to its cgroup, less inactive file cache"},
    {"memory_limit_bytes", "LIMIT", UNIT_BYTES, GAUGE, 1, "Its cgroup's memory limit"},
    {"cpu_limit_percent", "QUOTA", UNIT_PERCENT, GAUGE, 1, "Its cgroup's CPU quota; 100 is one core"},
    {"throttled_ns", "THROTTLED", UNIT_NS, COUNTER, 1, "Time for which that quota held it back"},
};

static const struct column gauges[] = {
    {"name", "NAME", UNIT_TEXT, GAUGE, 1, "The figure's name"},
    {"label", "LABEL", UNIT_TEXT, GAUGE, 1, "Its name on the screen"},
    {"value", "VALUE", UNIT_COUNT, COUNTER, 1, "Its value"},
    {"limit", "LIMIT", UNIT_COUNT, GAUGE, 1, "Its limit"},
    {"unit", "UNIT", UNIT_TEXT, GAUGE, 1, "Its unit"},
    {"type", "TYPE", UNIT_TEXT, GAUGE, 1, "Whether it is a counter"},
    {"help", "HELP", UNIT_TEXT, GAUGE, 1, "What it means"},
};

static const struct column heaps[] = {
    {"id", "ID", UNIT_TEXT, GAUGE, 1, "The runtime's id for the heap"},
    {"name", "NAME", UNIT_TEXT, GAUGE, 1, "The process, size pool or space"},
    {"heap_bytes", "HEAP", UNIT_BYTES, GAUGE, 1, "Memory that the heap holds"},
    {"used_bytes", "USED", UNIT_BYTES, GAUGE, 2, "The part in use, garbage included"},
    {"live_bytes", "LIVE", UNIT_BYTES, GAUGE, 4, "In use after its latest collection"},
    {"limit_bytes", "LIMIT", UNIT_BYTES, GAUGE, 4, "The most that it may grow to"},
    {"allocated_bytes", "ALLOC", UNIT_BYTES, COUNTER, 7, "Bytes allocated"},
    RATE_OF("allocated_bytes", "ALLOC/s", UNIT_BYTES, 4, "Bytes allocated a second"),
    {"reclaimed_bytes", "FREED", UNIT_BYTES, COUNTER, 8, "Bytes reclaimed"},
    {"gc_count", "GCs", UNIT_COUNT, COUNTER, 3, "Collections of this heap"},
    RATE_OF("gc_count", "GC/s", UNIT_COUNT, 2, "Collections a second"),
    {"gc_time_ns", "GCTIME", UNIT_NS, COUNTER, 6, "Time spent collecting it"},
    RATE_OF("gc_time_ns", "GC%", UNIT_SHARE, 4, "Share of the time spent collecting it now"),
};

static const struct column stores[] = {
    {"id", "ID", UNIT_TEXT, GAUGE, 4, "The runtime's id for the store"},
    {"name", "NAME", UNIT_TEXT, GAUGE, 1, "Its name"},
    {"size_bytes", "SIZE", UNIT_BYTES, GAUGE, 1, "Memory that it holds"},
    {"entries", "ENTRIES", UNIT_COUNT, GAUGE, 2, "How many entries it has"},
    {"owner", "OWNER", UNIT_TEXT, GAUGE, 3, "The process that it belongs to"},
};

static const struct column reasons[] = {
    {"kind", "KIND", UNIT_TEXT, GAUGE, 1, "The kind of collection"},
    {"reason", "REASON", UNIT_TEXT, GAUGE, 1, "Why it ran; one collection can count under two"},
    {"count", "COUNT", UNIT_COUNT, COUNTER, 1, "Collections for this reason"},
    RATE_OF("count", "/s", UNIT_COUNT, 2, "Collections a second"),
    {"time_ns", "TIME", UNIT_NS, COUNTER, 1, "Time that they took"},
    RATE_OF("time_ns", "TIME%", UNIT_SHARE, 3, "Share of the time that they take now"),
    {"mean_ns", "MEAN", UNIT_NS, DERIVED, 5, "Their mean time, where all of them were timed"},
    {"max_ns", "MAX", UNIT_NS, PEAK, 4, "The longest of them"},
    {"reclaimed_bytes", "FREED", UNIT_BYTES, COUNTER, 6, "Bytes that they reclaimed"},
};

static const struct column phases[] = {
    {"name", "PHASE", UNIT_TEXT, GAUGE, 1, "The runtime's own name for the phase"},
    {"group", "GROUP", UNIT_TEXT, GAUGE, 3, "mark, sweep, compact or other"},
    {"stw", "STW", UNIT_FLAG, GAUGE, 2, "Whether it stops the program or runs beside it"},
    {"count", "COUNT", UNIT_COUNT, COUNTER, 4, "How often it ran"},
    {"time_ns", "TIME", UNIT_NS, COUNTER, 1, "Time that it took"},
    RATE_OF("time_ns", "TIME%", UNIT_SHARE, 4, "Share of the time that it takes now"),
    {"share_percent", "OF-GC%", UNIT_PERCENT, DERIVED, 2, "Its share of the time of all phases", "time_ns"},
};

static const struct column recent[] = {
    {"seq", "SEQ", UNIT_ID, GAUGE, 5, "The collection's number"},
    {"ago_ns", "AGO", UNIT_NS, DERIVED, 1, "How long ago it ended"},
    {"at_ns", "AT", UNIT_NS, GAUGE, 9, "When it ended, since counting began"},
    {"kind", "KIND", UNIT_TEXT, GAUGE, 1, "The kind of collection"},
    {"reason", "REASON", UNIT_TEXT, GAUGE, 1, "Why it ran"},
    {"heap", "HEAP", UNIT_TEXT, GAUGE, 3, "The heap that was collected"},
    {"time_ns", "TIME", UNIT_NS, GAUGE, 1, "Time that it took"},
    {"pause_ns", "STOPPED", UNIT_NS, GAUGE, 2, "The part for which the program was stopped"},
    {"reclaimed_bytes", "FREED", UNIT_BYTES, GAUGE, 3, "Bytes that it reclaimed"},
};

static const struct column locks[] = {
    {"class", "LOCK", UNIT_TEXT, GAUGE, 1, "The class of lock"},
    {"id", "ID", UNIT_TEXT, GAUGE, 1, "The instance"},
    {"owner", "OWNER", UNIT_TEXT, GAUGE, 6, "The process that it belongs to"},
    {"instances", "#", UNIT_COUNT, GAUGE, 2, "Live instances"},
    {"tries", "TRIES", UNIT_COUNT, COUNTER, 2, "Attempts to take it"},
    RATE_OF("tries", "TRY/s", UNIT_COUNT, 8, "Attempts a second"),
    {"collisions", "COLL", UNIT_COUNT, COUNTER, 1, "Attempts that found it taken"},
    RATE_OF("collisions", "COLL/s", UNIT_COUNT, 7, "Collisions a second"),
    {"collision_percent", "COLL%", UNIT_PERCENT, RATIO, 2, "Collisions as a share of tries", "collisions", "tries"},
    {"wait_ns", "WAIT", UNIT_NS, COUNTER, 1, "Time spent waiting for it, waits in progress included"},
    RATE_OF("wait_ns", "WAIT%", UNIT_SHARE, 1, "Waiting now; 100 is one thread waiting all the time"),
    {"duration_percent", "DUR%", UNIT_PERCENT, DERIVED, 3, "All of its wait as a share of the time counted", "wait_ns"},
    {"max_ns", "MAX", UNIT_NS, PEAK, 5, "The longest wait"},
    {"waiters", "QUEUE", UNIT_COUNT, GAUGE, 6, "Threads waiting for it at this moment"},
    {"hist", "WAITS", UNIT_HIST, COUNTER, 3, "Waits by length; each mark is four times the last", "max_ns"},
    {"site", "SITE", UNIT_TEXT, GAUGE, 4, "Where most of the waiting is done"},
    {"holder", "HOLDER", UNIT_TEXT, GAUGE, 9, "Who holds it while others wait"},
};

static const struct column threads[] = {
    {"id", "ID", UNIT_TEXT, GAUGE, 2, "The thread's id"},
    {"name", "NAME", UNIT_TEXT, GAUGE, 1, "Its name"},
    {"state", "STATE", UNIT_TEXT, GAUGE, 1, "What it is doing"},
    {"cpu_ns", "CPU", UNIT_NS, COUNTER, 4, "Its CPU time"},
    RATE_OF("cpu_ns", "CPU%", UNIT_SHARE, 1, "Its use of a core now"),
    {"wait_ns", "WAIT", UNIT_NS, COUNTER, 4, "Time that it has waited for locks"},
    RATE_OF("wait_ns", "WAIT%", UNIT_SHARE, 1, "Share of the time that it waits for locks now"),
    {"allocated_bytes", "ALLOC", UNIT_BYTES, COUNTER, 7, "Bytes that it has allocated"},
    RATE_OF("allocated_bytes", "ALLOC/s", UNIT_BYTES, 3, "Bytes that it allocates a second"),
    {"waiting_on", "WAITING ON", UNIT_TEXT, GAUGE, 2, "What it waits for"},
    {"site", "SITE", UNIT_TEXT, GAUGE, 5, "Where it waits"},
};

static const struct column waits[] = {
    {"threads", "THREADS", UNIT_COUNT, GAUGE, 1, "How many threads wait there"},
    {"id", "WHERE", UNIT_TEXT, GAUGE, 1, "The place in the application"},
    {"waiting_on", "WAITING ON", UNIT_TEXT, GAUGE, 2, "What they wait for"},
    {"name", "SUCH AS", UNIT_TEXT, GAUGE, 3, "One of them"},
};

static const struct column targets[] = {
    {"pid", "PID", UNIT_ID, GAUGE, 1, "The process"},
    {"ppid", "PPID", UNIT_ID, GAUGE, 9, "Its parent"},
    {"user", "USER", UNIT_TEXT, GAUGE, 5, "Its user"},
    {"runtime", "RUNTIME", UNIT_TEXT, GAUGE, 2, "Its runtime"},
    {"version", "VERSION", UNIT_TEXT, GAUGE, 7, "The runtime's version"},
    {"name", "NAME", UNIT_TEXT, GAUGE, 1, "Its title or command line"},
    {"gc_time_ns_per_s", "GC%", UNIT_SHARE, GAUGE, 1, "Time in the collector now"},
    {"max_pause_ns", "PAUSE", UNIT_NS, GAUGE, 2, "Its longest pause"},
    {"heap_bytes", "HEAP", UNIT_BYTES, GAUGE, 2, "All of its heaps"},
    {"lock_wait_ns_per_s", "LOCK%", UNIT_SHARE, GAUGE, 1, "Waiting for locks now"},
    {"cpu_ns_per_s", "CPU%", UNIT_SHARE, GAUGE, 4, "Its use of a core now"},
    {"rss_bytes", "RSS", UNIT_BYTES, GAUGE, 4, "Resident memory"},
    {"status", "STATUS", UNIT_TEXT, GAUGE, 1, "Whether it can be watched, and how"},
};

#define COLUMNS(list) list, LENGTH(list)

const struct table tables[TABLE_COUNT] = {
    {"gc", "Collector", COLUMNS(gc), {0}, NULL, TABLE_GC},
    {"host", "Host", COLUMNS(host), {0}, NULL, TABLE_HOST},
    {"gauges", "Gauges", COLUMNS(gauges), {"name"}, NULL, TABLE_GAUGES},
    {"heaps", "Heaps", COLUMNS(heaps), {"id"}, "heap_bytes", TABLE_HEAPS, true},
    {"stores", "Stores", COLUMNS(stores), {"id"}, "size_bytes", TABLE_STORES, true},
    {"reasons", "GC reasons", COLUMNS(reasons), {"kind", "reason"}, "time_ns", TABLE_REASONS},
    {"phases", "Phases", COLUMNS(phases), {"name"}, "time_ns", TABLE_PHASES},
    {"recent", "Recent collections", COLUMNS(recent), {"seq"}, "seq", TABLE_RECENT},
    {"locks", "Locks", COLUMNS(locks), {"class", "id"}, "wait_ns_per_s", TABLE_LOCKS, true},
    {"lock_classes", "Locks", COLUMNS(locks), {"class"}, "wait_ns_per_s", TABLE_LOCKS},
    {"lock_owners", "Locks", COLUMNS(locks), {"owner"}, "wait_ns_per_s", TABLE_LOCKS, true},
    {"threads", "Threads", COLUMNS(threads), {"id"}, "cpu_ns_per_s", TABLE_THREADS, true},
    {"waits", "Where threads wait", COLUMNS(waits), {"id"}, "threads", TABLE_WAITS, true},
    {"targets", "Runtimes", COLUMNS(targets), {"pid"}, "pid", TABLE_TARGETS},
};
// clang-format on

enum table_id tables_find(const char *name)
{
    enum table_id id = 0;
    while (id < TABLE_COUNT && !(name && strcasecmp(tables[id].name, name) == 0))
        id++;
    return id;
}
