#include "src/model/tables.h"

#include "src/base/problem.h"

#define COLUMN(id_, label_, unit_, kind_, priority_, help_)                                        \
    .id = (id_), .label = (label_), .unit = (unit_), .kind = (kind_), .priority = (priority_),     \
    .help = (help_)
/* Every counter has a rate in JSON and CSV. Those listed here have a column on the screen too. */
#define RATE_OF(counter, label, unit, priority, help)                                              \
    COLUMN(counter##_PER_S, label, unit, RATE, priority, help), .of = (counter)
#define COLUMNS(list) .columns = (list), .column_count = LENGTH(list)

// clang-format off
static const struct column gc[] = {
    {COLUMN(COL_COUNT, "GCs", UNIT_COUNT, COUNTER, 1, "Collections")},
    {RATE_OF(COL_COUNT, "GC/s", UNIT_COUNT, 1, "Collections a second")},
    {COLUMN(COL_TIME_NS, "TIME", UNIT_NS, COUNTER, 1, "All of the collector's time")},
    {RATE_OF(COL_TIME_NS, "GC%", UNIT_SHARE, 1, "Time in the collector now; 100 is one whole core")},
    {COLUMN(COL_PAUSE_NS, "STOPPED", UNIT_NS, COUNTER, 1, "Time for which collections stopped the program, or the process being collected")},
    {COLUMN(COL_CONCURRENT_NS, "CONCUR", UNIT_NS, COUNTER, 2, "Time that the collector ran beside the program")},
    {COLUMN(COL_PAUSE_P50_NS, "P50", UNIT_NS, DERIVED, 3, "Half of the pauses were no longer than this")},
    {COLUMN(COL_PAUSE_P99_NS, "P99", UNIT_NS, DERIVED, 2, "99% of the pauses were no longer than this")},
    {COLUMN(COL_MAX_NS, "MAX", UNIT_NS, PEAK, 1, "The longest pause")},
    {COLUMN(COL_ALLOCATED_BYTES, "ALLOC", UNIT_BYTES, COUNTER, 3, "Bytes allocated")},
    {COLUMN(COL_RECLAIMED_BYTES, "FREED", UNIT_BYTES, COUNTER, 3, "Bytes reclaimed")},
    {COLUMN(COL_LIVE_BYTES, "LIVE", UNIT_BYTES, GAUGE, 3, "In use after the latest collection of the whole heap")},
    {COLUMN(COL_PAUSE_HIST, "PAUSES", UNIT_HIST, COUNTER, 4, "Pauses by length"), .of = COL_MAX_NS},
    {COLUMN(COL_STOPPED_NS, "HALTED", UNIT_NS, COUNTER, 1, "All the time that the whole program stood still"), .appended = true},
    {COLUMN(COL_FLOOR_BYTES, "KEPT", UNIT_BYTES, GAUGE, 3, "The best estimate of what the program keeps; it may include old garbage"), .appended = true},
    {COLUMN(COL_LIMIT_BYTES, "LIMIT", UNIT_BYTES, GAUGE, 3, "The most that it can keep"), .appended = true},
    {COLUMN(COL_PAUSE_HIST_FINE, "PAUSES FINE", UNIT_HIST, COUNTER, PRIORITY_HIDDEN, "Pauses by length, in eight steps for each doubling"), .fine = true, .appended = true},
};

static const struct column host[] = {
    {COLUMN(COL_STATE, "STATE", UNIT_TEXT, GAUGE, 1, "The process's state in the kernel")},
    {COLUMN(COL_CPU_NS, "CPU", UNIT_NS, COUNTER, 1, "CPU time of the process")},
    {COLUMN(COL_RSS_BYTES, "RSS", UNIT_BYTES, GAUGE, 1, "Resident memory")},
    {COLUMN(COL_SWAP_BYTES, "SWAP", UNIT_BYTES, GAUGE, 1, "Memory that is swapped out")},
    {COLUMN(COL_AGE_NS, "UP", UNIT_NS, GAUGE, 1, "Time since the process started")},
    {COLUMN(COL_MEMORY_BYTES, "MEM", UNIT_BYTES, GAUGE, 1, "Memory charged to its cgroup, less inactive file cache")},
    {COLUMN(COL_MEMORY_LIMIT_BYTES, "LIMIT", UNIT_BYTES, GAUGE, 1, "Its cgroup's memory limit")},
    {COLUMN(COL_CPU_LIMIT_PERCENT, "QUOTA", UNIT_PERCENT, GAUGE, 1, "Its cgroup's CPU quota; 100 is one core")},
    {COLUMN(COL_THROTTLED_NS, "THROTTLED", UNIT_NS, COUNTER, 1, "Time for which that quota held it back")},
    {COLUMN(COL_MONOTONIC_NS, "CLOCK", UNIT_NS, GAUGE, PRIORITY_HIDDEN, "The monotonic clock by which these figures are timed"), .appended = true},
    {COLUMN(COL_HOST_PID, "PID", UNIT_ID, GAUGE, PRIORITY_HIDDEN, "Its pid on this host, if it is in another pid namespace"), .appended = true},
    {COLUMN(COL_PRIVATE_BYTES, "PRIVATE", UNIT_BYTES, GAUGE, 1, "Memory of its own, resident or swapped out: no files and no shared memory"), .appended = true},
    {COLUMN(COL_AVAILABLE_BYTES, "AVAILABLE", UNIT_BYTES, GAUGE, 1, "Memory that the machine has left, to 16 MiB"), .appended = true},
    {COLUMN(COL_OOM_KILLS, "OOM KILLS", UNIT_COUNT, GAUGE, 1, "Processes of its cgroup that the kernel has ever killed for lack of memory"), .appended = true},
    {COLUMN(COL_MEMORY_PRESSURE_PERCENT, "PRESSURE%", UNIT_PERCENT, GAUGE, 1, "Share of the last ten seconds in which a task of its cgroup waited for memory"), .appended = true},
    {COLUMN(COL_PEAK_RSS_BYTES, "PEAK", UNIT_BYTES, GAUGE, 1, "The highest that RSS has been; in a report, within its period"), .appended = true},
};

static const struct column gauges[] = {
    {COLUMN(COL_NAME, "NAME", UNIT_TEXT, GAUGE, 1, "The figure's name")},
    {COLUMN(COL_LABEL, "LABEL", UNIT_TEXT, GAUGE, 1, "Its name on the screen")},
    {COLUMN(COL_VALUE, "VALUE", UNIT_COUNT, COUNTER, 1, "Its value")},
    {COLUMN(COL_LIMIT, "LIMIT", UNIT_COUNT, GAUGE, 1, "Its limit")},
    {COLUMN(COL_UNIT, "UNIT", UNIT_TEXT, GAUGE, 1, "Its unit")},
    {COLUMN(COL_TYPE, "TYPE", UNIT_TEXT, GAUGE, 1, "Whether it is a counter")},
    {COLUMN(COL_HELP, "HELP", UNIT_TEXT, GAUGE, 1, "What it means")},
    {COLUMN(COL_PANE, "PANE", UNIT_TEXT, GAUGE, 1, "The pane that shows it, if not the header"), .appended = true},
};

static const struct column heaps[] = {
    {COLUMN(COL_ID, "ID", UNIT_TEXT, GAUGE, 1, "The runtime's id for the heap")},
    {COLUMN(COL_NAME, "NAME", UNIT_TEXT, GAUGE, 1, "The process, size pool or space")},
    {COLUMN(COL_HEAP_BYTES, "HEAP", UNIT_BYTES, GAUGE, 1, "Memory that the heap holds")},
    {COLUMN(COL_USED_BYTES, "USED", UNIT_BYTES, GAUGE, 2, "The part in use, garbage included")},
    {COLUMN(COL_LIVE_BYTES, "LIVE", UNIT_BYTES, GAUGE, 4, "In use after its latest collection")},
    {COLUMN(COL_LIMIT_BYTES, "LIMIT", UNIT_BYTES, GAUGE, 4, "The most that it may grow to")},
    {COLUMN(COL_ALLOCATED_BYTES, "ALLOC", UNIT_BYTES, COUNTER, 7, "Bytes allocated")},
    {RATE_OF(COL_ALLOCATED_BYTES, "ALLOC/s", UNIT_BYTES, 4, "Bytes allocated a second")},
    {COLUMN(COL_RECLAIMED_BYTES, "FREED", UNIT_BYTES, COUNTER, 8, "Bytes reclaimed")},
    {COLUMN(COL_GC_COUNT, "GCs", UNIT_COUNT, COUNTER, 3, "Collections of this heap")},
    {RATE_OF(COL_GC_COUNT, "GC/s", UNIT_COUNT, 2, "Collections a second")},
    {COLUMN(COL_GC_TIME_NS, "GCTIME", UNIT_NS, COUNTER, 6, "Time spent collecting it")},
    {RATE_OF(COL_GC_TIME_NS, "GC%", UNIT_SHARE, 4, "Share of the time spent collecting it now")},
    {COLUMN(COL_MEMBERS, "MEMBERS", UNIT_COUNT, GAUGE, 1, "How many are added up in this group"), .appended = true},
};

static const struct column stores[] = {
    {COLUMN(COL_ID, "ID", UNIT_TEXT, GAUGE, 7, "The runtime's id for the store")},
    {COLUMN(COL_NAME, "NAME", UNIT_TEXT, GAUGE, 1, "Its name")},
    {COLUMN(COL_SIZE_BYTES, "SIZE", UNIT_BYTES, GAUGE, 1, "Memory that it holds")},
    {COLUMN(COL_ENTRIES, "ENTRIES", UNIT_COUNT, GAUGE, 2, "How many entries it has")},
    {COLUMN(COL_OWNER, "OWNER", UNIT_TEXT, GAUGE, 3, "The process that it belongs to")},
    {COLUMN(COL_MEMBERS, "MEMBERS", UNIT_COUNT, GAUGE, 1, "How many are added up in this group"), .appended = true},
};

static const struct column reasons[] = {
    {COLUMN(COL_KIND, "KIND", UNIT_TEXT, GAUGE, 1, "The kind of collection")},
    {COLUMN(COL_REASON, "REASON", UNIT_TEXT, GAUGE, 1, "Why it ran; one collection can count under two")},
    {COLUMN(COL_COUNT, "COUNT", UNIT_COUNT, COUNTER, 1, "Collections for this reason")},
    {RATE_OF(COL_COUNT, "GC/s", UNIT_COUNT, 2, "Collections a second"), .old_label = "/s"},
    {COLUMN(COL_TIME_NS, "TIME", UNIT_NS, COUNTER, 1, "Time that they took")},
    {RATE_OF(COL_TIME_NS, "TIME%", UNIT_SHARE, 3, "Share of the time that they take now")},
    {COLUMN(COL_MEAN_NS, "MEAN", UNIT_NS, DERIVED, 5, "Their mean time, where all of them were timed")},
    {COLUMN(COL_MAX_NS, "MAX", UNIT_NS, PEAK, 4, "The longest of them")},
    {COLUMN(COL_RECLAIMED_BYTES, "FREED", UNIT_BYTES, COUNTER, 6, "Bytes that they reclaimed")},
};

static const struct column phases[] = {
    {COLUMN(COL_NAME, "PHASE", UNIT_TEXT, GAUGE, 1, "The runtime's own name for the phase")},
    {COLUMN(COL_GROUP, "GROUP", UNIT_TEXT, GAUGE, 3, "mark, sweep, compact or other")},
    {COLUMN(COL_STW, "MODE", UNIT_FLAG, GAUGE, 2, "Whether it runs in a pause, or concurrently with the program"), .old_label = "STW"},
    {COLUMN(COL_COUNT, "COUNT", UNIT_COUNT, COUNTER, 4, "How often it ran")},
    {COLUMN(COL_TIME_NS, "TIME", UNIT_NS, COUNTER, 1, "Time that it took")},
    {RATE_OF(COL_TIME_NS, "TIME%", UNIT_SHARE, 4, "Share of the time that it takes now")},
    {COLUMN(COL_SHARE_PERCENT, "SHARE%", UNIT_PERCENT, DERIVED, 2, "Its share of the time of all phases"), .of = COL_TIME_NS, .old_label = "OF-GC%"},
};

static const struct column recent[] = {
    {COLUMN(COL_SEQ, "NUMBER", UNIT_ID, GAUGE, 5, "The collection's number"), .old_label = "SEQ"},
    {COLUMN(COL_AGO_NS, "AGO", UNIT_NS, DERIVED, 1, "How long ago it ended")},
    {COLUMN(COL_AT_NS, "UPTIME", UNIT_NS, GAUGE, 9, "When it ended, since counting began"), .old_label = "AT"},
    {COLUMN(COL_KIND, "KIND", UNIT_TEXT, GAUGE, 1, "The kind of collection")},
    {COLUMN(COL_REASON, "REASON", UNIT_TEXT, GAUGE, 1, "Why it ran")},
    {COLUMN(COL_HEAP, "HEAP", UNIT_TEXT, GAUGE, 3, "The heap that was collected")},
    {COLUMN(COL_TIME_NS, "TIME", UNIT_NS, GAUGE, 1, "Time that it took")},
    {COLUMN(COL_PAUSE_NS, "STOPPED", UNIT_NS, GAUGE, 2, "The part for which the program was stopped")},
    {COLUMN(COL_RECLAIMED_BYTES, "FREED", UNIT_BYTES, GAUGE, 3, "Bytes that it reclaimed")},
};

static const struct column locks[] = {
    {COLUMN(COL_CLASS, "LOCK", UNIT_TEXT, GAUGE, 1, "The class of lock")},
    {COLUMN(COL_ID, "ID", UNIT_TEXT, GAUGE, 1, "The instance")},
    {COLUMN(COL_OWNER, "OWNER", UNIT_TEXT, GAUGE, 6, "The process that it belongs to")},
    {COLUMN(COL_INSTANCES, "INSTANCES", UNIT_COUNT, GAUGE, 5, "Live instances"), .old_label = "#"},
    {COLUMN(COL_TRIES, "TRIES", UNIT_COUNT, COUNTER, 3, "Attempts to take it")},
    {RATE_OF(COL_TRIES, "TRY/s", UNIT_COUNT, 8, "Attempts a second")},
    {COLUMN(COL_COLLISIONS, "BLOCKED", UNIT_COUNT, COUNTER, 2, "Attempts that found it taken"), .old_label = "COLL"},
    {RATE_OF(COL_COLLISIONS, "BLOCKED/s", UNIT_COUNT, 7, "Such attempts a second"), .old_label = "COLL/s"},
    {COLUMN(COL_COLLISION_PERCENT, "BLOCKED%", UNIT_PERCENT, RATIO, 3, "Those as a share of all attempts"), .of = COL_COLLISIONS, .per = COL_TRIES, .old_label = "COLL%"},
    {COLUMN(COL_WAIT_NS, "WAIT", UNIT_NS, COUNTER, 1, "Time spent waiting for it, waits in progress included")},
    {RATE_OF(COL_WAIT_NS, "WAIT%", UNIT_SHARE, 1, "Waiting now; 100 is one thread waiting all the time")},
    {COLUMN(COL_DURATION_PERCENT, "AVG-WAIT%", UNIT_PERCENT, DERIVED, 5, "WAIT% as an average over all the time counted"), .of = COL_WAIT_NS, .old_label = "DUR%"},
    {COLUMN(COL_MAX_NS, "MAX", UNIT_NS, PEAK, 4, "The longest wait")},
    {COLUMN(COL_WAITERS, "WAITERS", UNIT_COUNT, GAUGE, 4, "Threads waiting for it at this moment"), .old_label = "QUEUE"},
    {COLUMN(COL_HIST, "WAITS", UNIT_HIST, COUNTER, 4, "Waits by length; each mark is four times the last"), .of = COL_MAX_NS},
    {COLUMN(COL_SITE, "SITE", UNIT_TEXT, GAUGE, 1, "Where most of the waiting is done")},
    {COLUMN(COL_HOLDER, "HOLDER", UNIT_TEXT, GAUGE, 5, "Who holds it while others wait")},
    {COLUMN(COL_KIND, "KIND", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "global for an interpreter's lock, server for a called process"), .appended = true},
    {COLUMN(COL_HIST_FINE, "WAITS FINE", UNIT_HIST, COUNTER, PRIORITY_HIDDEN, "Waits by length, in eight steps for each doubling"), .fine = true, .appended = true},
};

static const struct column threads[] = {
    {COLUMN(COL_ID, "ID", UNIT_TEXT, GAUGE, 3, "The thread's id")},
    {COLUMN(COL_NAME, "NAME", UNIT_TEXT, GAUGE, 1, "Its name")},
    {COLUMN(COL_STATE, "STATE", UNIT_TEXT, GAUGE, 1, "What it is doing")},
    {COLUMN(COL_CPU_NS, "CPU", UNIT_NS, COUNTER, 5, "Its CPU time")},
    {RATE_OF(COL_CPU_NS, "CPU%", UNIT_SHARE, 1, "Its use of a core now")},
    {COLUMN(COL_WAIT_NS, "WAIT", UNIT_NS, COUNTER, 5, "Time that it has waited for locks")},
    {RATE_OF(COL_WAIT_NS, "WAIT%", UNIT_SHARE, 1, "Share of the time that it waits for locks now")},
    {COLUMN(COL_ALLOCATED_BYTES, "ALLOC", UNIT_BYTES, COUNTER, 7, "Bytes that it has allocated")},
    {RATE_OF(COL_ALLOCATED_BYTES, "ALLOC/s", UNIT_BYTES, 4, "Bytes that it allocates a second")},
    {COLUMN(COL_WAITING_ON, "WAITING ON", UNIT_TEXT, GAUGE, 2, "What it waits for")},
    {COLUMN(COL_SITE, "SITE", UNIT_TEXT, GAUGE, 2, "Where it waits")},
    {COLUMN(COL_LOCK_CLASS, "LOCK CLASS", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "The class of that lock"), .appended = true},
    {COLUMN(COL_LOCK_ID, "LOCK ID", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "The id of that lock"), .appended = true},
    {COLUMN(COL_STACK, "STACK", UNIT_STACK, GAUGE, PRIORITY_HIDDEN, "The whole stack, innermost first"), .appended = true},
};

static const struct column waits[] = {
    {COLUMN(COL_THREADS, "THREADS", UNIT_COUNT, GAUGE, 1, "How many threads wait there")},
    {COLUMN(COL_ID, "WHERE", UNIT_TEXT, GAUGE, 1, "The place in the application")},
    {COLUMN(COL_CALLER, "CALLED FROM", UNIT_TEXT, DERIVED, 2, "The frame that called that code"), .appended = true},
    {COLUMN(COL_WAITING_ON, "WAITING ON", UNIT_TEXT, GAUGE, 3, "What they wait for")},
    {COLUMN(COL_NAME, "SUCH AS", UNIT_TEXT, GAUGE, 4, "One of them")},
    {COLUMN(COL_KIND, "KIND", UNIT_TEXT, GAUGE, 1, "lock, pool, other or idle"), .appended = true},
    {COLUMN(COL_WAIT_NS, "WAIT", UNIT_NS, COUNTER, 6, "Time spent waiting there, sampled"), .appended = true},
    {COLUMN(COL_SITE, "SITE", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "The first frame in the program's own code"), .appended = true},
    {COLUMN(COL_LOCK_CLASS, "LOCK CLASS", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "The class of that lock"), .appended = true},
    {COLUMN(COL_LOCK_ID, "LOCK ID", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "The id of that lock"), .appended = true},
    {COLUMN(COL_STACK, "STACK", UNIT_STACK, GAUGE, PRIORITY_HIDDEN, "The whole stack, innermost first"), .appended = true},
};

static const struct column holders[] = {
    {COLUMN(COL_ID, "ID", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "The agent's id for the lock and the stack")},
    {COLUMN(COL_SITE, "HELD BY", UNIT_TEXT, GAUGE, 1, "The code that held the lock while others waited")},
    {COLUMN(COL_CALLER, "CALLED FROM", UNIT_TEXT, DERIVED, 2, "The frame that called that code")},
    {COLUMN(COL_LOCK, "LOCK", UNIT_TEXT, GAUGE, 3, "The lock that it held")},
    {COLUMN(COL_CAUSED_WAIT_NS, "CAUSED", UNIT_NS, COUNTER, 3, "Time that others waited for it")},
    {RATE_OF(COL_CAUSED_WAIT_NS, "CAUSED%", UNIT_SHARE, 1, "Waiting that it causes now; 100 is one thread waiting all the time")},
    {COLUMN(COL_MEAN_NS, "EACH HOLD", UNIT_NS, RATIO, 2, "For how long it holds the lock at a time"), .of = COL_HOLD_NS, .per = COL_HOLDS},
    {COLUMN(COL_HOLDS, "HOLDS", UNIT_COUNT, COUNTER, 6, "Holds that made somebody wait")},
    {COLUMN(COL_HOLD_NS, "HELD", UNIT_NS, COUNTER, 7, "The time of those holds")},
    {COLUMN(COL_THREAD, "THREAD", UNIT_TEXT, GAUGE, 4, "The thread that held it last")},
    {COLUMN(COL_LOCK_CLASS, "LOCK CLASS", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "The class of that lock")},
    {COLUMN(COL_LOCK_ID, "LOCK ID", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "The id of that lock")},
    {COLUMN(COL_STACK, "STACK", UNIT_STACK, GAUGE, PRIORITY_HIDDEN, "The whole stack, innermost first")},
};

static const struct column memory[] = {
    {COLUMN(COL_ID, "ID", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "A stable name for the part")},
    {COLUMN(COL_NAME, "PART", UNIT_TEXT, GAUGE, 1, "What the memory is for")},
    {COLUMN(COL_RESIDENT_BYTES, "RESIDENT", UNIT_BYTES, GAUGE, 1, "Its resident memory; the parts add up to RSS")},
    {COLUMN(COL_SHARE_PERCENT, "SHARE%", UNIT_PERCENT, DERIVED, 2, "Its share of RSS"), .of = COL_RESIDENT_BYTES},
    {COLUMN(COL_RESIDENT_BYTES_PER_S, "GROWTH/s", UNIT_BYTES, SLOPE, 2, "How fast it grows"), .of = COL_RESIDENT_BYTES},
    {COLUMN(COL_PSS_BYTES, "PSS", UNIT_BYTES, GAUGE, 9, "The same, with each shared page divided among the processes that map it")},
    {COLUMN(COL_AGE_NS, "READ AGO", UNIT_NS, GAUGE, PRIORITY_HIDDEN, "How long ago it was read, if two seconds or more")},
};

static const struct column allocations[] = {
    {COLUMN(COL_ID, "ID", UNIT_TEXT, GAUGE, PRIORITY_HIDDEN, "The agent's id for the type and the stack")},
    {COLUMN(COL_SITE, "SITE", UNIT_TEXT, GAUGE, 1, "The code that allocates")},
    {COLUMN(COL_CALLER, "CALLED FROM", UNIT_TEXT, DERIVED, 3, "The frame that called that code")},
    {COLUMN(COL_TYPE, "TYPE", UNIT_TEXT, GAUGE, 2, "What it allocates")},
    {COLUMN(COL_LIVE_BYTES, "LIVE", UNIT_BYTES, GAUGE, 1, "Bytes from there that have not been freed, estimated from samples")},
    {COLUMN(COL_LIVE_BYTES_PER_S, "GROWTH/s", UNIT_BYTES, SLOPE, 1, "How fast those grow"), .of = COL_LIVE_BYTES},
    {COLUMN(COL_ALLOCATED_BYTES, "ALLOC", UNIT_BYTES, COUNTER, 5, "Bytes allocated there, estimated from samples")},
    {RATE_OF(COL_ALLOCATED_BYTES, "ALLOC/s", UNIT_BYTES, 2, "Bytes allocated a second")},
    {COLUMN(COL_SAMPLES, "SAMPLES", UNIT_COUNT, GAUGE, 3, "How many samples the figures rest on; 100 leave an error of 10%")},
    {COLUMN(COL_STACK, "STACK", UNIT_STACK, GAUGE, PRIORITY_HIDDEN, "The whole stack, innermost first")},
};

static const struct column members[] = {
    {COLUMN(COL_PID, "PID", UNIT_ID, GAUGE, 1, "The process")},
    {COLUMN(COL_NAME, "NAME", UNIT_TEXT, GAUGE, 1, "Its title or command line")},
    {COLUMN(COL_PRIVATE_BYTES, "PRIVATE", UNIT_BYTES, GAUGE, 1, "Its resident or swapped memory, without files and shared memory")},
    {COLUMN(COL_RSS_BYTES, "RSS", UNIT_BYTES, GAUGE, 4, "Resident memory, including what it shares")},
    {COLUMN(COL_HEAP_BYTES, "HEAP", UNIT_BYTES, GAUGE, 4, "All of its heaps")},
    {COLUMN(COL_CPU_NS, "CPU", UNIT_NS, COUNTER, 6, "Its CPU time")},
    {RATE_OF(COL_CPU_NS, "CPU%", UNIT_SHARE, 1, "Its use of a core now")},
    {COLUMN(COL_GC_TIME_NS, "GCTIME", UNIT_NS, COUNTER, 7, "Time in the collector")},
    {RATE_OF(COL_GC_TIME_NS, "GC%", UNIT_SHARE, 2, "Time in the collector now")},
    {COLUMN(COL_WAIT_NS, "WAIT", UNIT_NS, COUNTER, 7, "Time spent waiting for locks")},
    {RATE_OF(COL_WAIT_NS, "LOCK%", UNIT_SHARE, 2, "Waiting for locks now")},
    {COLUMN(COL_AGE_NS, "UP", UNIT_NS, GAUGE, 5, "Time since it started")},
    {COLUMN(COL_RUNTIME, "RUNTIME", UNIT_TEXT, GAUGE, 8, "Its runtime")},
    {COLUMN(COL_PPID, "PPID", UNIT_ID, GAUGE, 9, "Its parent")},
    {COLUMN(COL_STATUS, "STATUS", UNIT_TEXT, GAUGE, 1, "How it differs from its peers, or its first advice, or how it is watched")},
};

static const struct column targets[] = {
    {COLUMN(COL_PID, "PID", UNIT_ID, GAUGE, 1, "The process")},
    {COLUMN(COL_PPID, "PPID", UNIT_ID, GAUGE, 9, "Its parent")},
    {COLUMN(COL_USER, "USER", UNIT_TEXT, GAUGE, 5, "Its user")},
    {COLUMN(COL_RUNTIME, "RUNTIME", UNIT_TEXT, GAUGE, 2, "Its runtime")},
    {COLUMN(COL_VERSION, "VERSION", UNIT_TEXT, GAUGE, 7, "The runtime's version")},
    {COLUMN(COL_NAME, "NAME", UNIT_TEXT, GAUGE, 1, "Its title or command line")},
    {COLUMN(COL_GC_TIME_NS_PER_S, "GC%", UNIT_SHARE, GAUGE, 2, "Time in the collector now")},
    {COLUMN(COL_MAX_PAUSE_NS, "PAUSE", UNIT_NS, GAUGE, 4, "Its longest pause")},
    {COLUMN(COL_HEAP_BYTES, "HEAP", UNIT_BYTES, GAUGE, 3, "All of its heaps")},
    {COLUMN(COL_LOCK_WAIT_NS_PER_S, "LOCK%", UNIT_SHARE, GAUGE, 2, "Waiting for locks now")},
    {COLUMN(COL_CPU_NS_PER_S, "CPU%", UNIT_SHARE, GAUGE, 1, "Its use of a core now")},
    {COLUMN(COL_RSS_BYTES, "RSS", UNIT_BYTES, GAUGE, 1, "Resident memory")},
    {COLUMN(COL_STATUS, "STATUS", UNIT_TEXT, GAUGE, 1, "Whether it can be watched, and how")},
    {COLUMN(COL_INSTRUMENTED, "AGENT", UNIT_FLAG, GAUGE, PRIORITY_HIDDEN, "Whether it has an agent"), .appended = true},
    {COLUMN(COL_DEPTH, "DEPTH", UNIT_COUNT, GAUGE, PRIORITY_HIDDEN, "How many of its ancestors are listed"), .appended = true},
    {COLUMN(COL_NUMBER, "NUMBER", UNIT_COUNT, GAUGE, PRIORITY_HIDDEN, "Its place among the processes of a command or a recording"), .appended = true},
};

const struct table table_descriptors[TABLE_AGENT] = {
    [TABLE_GC] = {.name = "gc", .title = "Collector", COLUMNS(gc)},
    [TABLE_HOST] = {.name = "host", .title = "Host", COLUMNS(host)},
    [TABLE_GAUGES] = {.name = "gauges", .title = "Gauges", COLUMNS(gauges), .identity = {COL_NAME}},
    [TABLE_MEMBERS] = {
        .name = "members", .title = "Processes", .pane = "members", COLUMNS(members), .identity = {COL_PID},
        .default_sort = COL_PRIVATE_BYTES, .trends = {COL_PRIVATE_BYTES, COL_CPU_NS_PER_S},
        .ranked = true, .optional = true, .printed = PRINTED_IF_FILLED},
    [TABLE_HEAPS] = {
        .name = "heaps", .title = "Heaps", .pane = "heaps", COLUMNS(heaps), .identity = {COL_ID},
        .default_sort = COL_HEAP_BYTES, .trends = {COL_HEAP_BYTES, COL_USED_BYTES, COL_GC_COUNT_PER_S},
        .ranked = true, .printed = PRINTED_ALWAYS},
    [TABLE_HEAPS_BY_NAME] = {
        .name = "heaps_by_name", .family = TABLE_HEAPS, .grouping = "name", .identity = {COL_ID},
        .ranked = true, .optional = true},
    [TABLE_HEAPS_BY_PARENT] = {
        .name = "heaps_by_parent", .family = TABLE_HEAPS, .grouping = "parent", .identity = {COL_ID},
        .ranked = true, .optional = true},
    [TABLE_HEAPS_BY_APPLICATION] = {
        .name = "heaps_by_application", .family = TABLE_HEAPS, .grouping = "application",
        .identity = {COL_ID}, .ranked = true, .optional = true},
    [TABLE_STORES] = {
        .name = "stores", .title = "Stores", .pane = "heaps", COLUMNS(stores), .identity = {COL_ID},
        .default_sort = COL_SIZE_BYTES, .trends = {COL_SIZE_BYTES, COL_ENTRIES}, .ranked = true,
        .printed = PRINTED_IF_FILLED},
    [TABLE_STORES_BY_NAME] = {
        .name = "stores_by_name", .family = TABLE_STORES, .grouping = "name", .identity = {COL_ID},
        .ranked = true, .optional = true},
    [TABLE_STORES_BY_OWNER] = {
        .name = "stores_by_owner", .family = TABLE_STORES, .grouping = "owner", .identity = {COL_ID},
        .ranked = true, .optional = true},
    [TABLE_REASONS] = {
        .name = "reasons", .title = "GC reasons", .pane = "gc", COLUMNS(reasons),
        .identity = {COL_KIND, COL_REASON}, .default_sort = COL_TIME_NS,
        .trends = {COL_COUNT_PER_S, COL_TIME_NS_PER_S}, .printed = PRINTED_ALWAYS},
    [TABLE_PHASES] = {
        .name = "phases", .title = "Phases", .pane = "gc", COLUMNS(phases), .identity = {COL_NAME},
        .default_sort = COL_TIME_NS, .trends = {COL_TIME_NS_PER_S}, .printed = PRINTED_ALWAYS},
    [TABLE_RECENT] = {
        .name = "recent", .title = "Recent collections", .pane = "gc", COLUMNS(recent),
        .identity = {COL_SEQ}, .default_sort = COL_SEQ},
    [TABLE_LOCKS] = {
        .name = "locks", .title = "Locks", .pane = "locks", COLUMNS(locks), .grouping = "instance",
        .identity = {COL_CLASS, COL_ID}, .default_sort = COL_WAIT_NS_PER_S,
        .trends = {COL_WAIT_NS_PER_S, COL_COLLISIONS_PER_S}, .ranked = true, .printed = PRINTED_ALWAYS},
    [TABLE_LOCK_CLASSES] = {
        .name = "lock_classes", .family = TABLE_LOCKS, .grouping = "class", .identity = {COL_CLASS}},
    [TABLE_LOCK_OWNERS] = {
        .name = "lock_owners", .family = TABLE_LOCKS, .grouping = "owner", .identity = {COL_OWNER},
        .ranked = true},
    [TABLE_HOLDERS] = {
        .name = "holders", .title = "Who makes the others wait", .pane = "locks", COLUMNS(holders),
        .identity = {COL_ID}, .default_sort = COL_CAUSED_WAIT_NS_PER_S,
        .trends = {COL_CAUSED_WAIT_NS_PER_S}, .ranked = true, .optional = true,
        .printed = PRINTED_IF_FILLED},
    [TABLE_THREADS] = {
        .name = "threads", .title = "Threads", .pane = "threads", COLUMNS(threads), .identity = {COL_ID},
        .default_sort = COL_CPU_NS_PER_S, .trends = {COL_CPU_NS_PER_S, COL_WAIT_NS_PER_S}, .ranked = true},
    [TABLE_WAITS] = {
        .name = "waits", .title = "Where threads wait", .pane = "threads", COLUMNS(waits),
        .identity = {COL_ID}, .default_sort = COL_THREADS, .trends = {COL_THREADS}, .ranked = true,
        .printed = PRINTED_IF_FILLED},
    [TABLE_MEMORY] = {
        .name = "memory", .title = "Resident memory", .pane = "memory", COLUMNS(memory),
        .identity = {COL_ID}, .default_sort = COL_RESIDENT_BYTES, .trends = {COL_RESIDENT_BYTES}},
    [TABLE_ALLOCATIONS] = {
        .name = "allocations", .title = "Allocation sites", .pane = "memory", COLUMNS(allocations),
        .identity = {COL_ID}, .default_sort = COL_LIVE_BYTES,
        .trends = {COL_LIVE_BYTES, COL_ALLOCATED_BYTES_PER_S}, .ranked = true, .optional = true,
        .printed = PRINTED_IF_FILLED},
    [TABLE_TARGETS] = {
        .name = "targets", .title = "Runtimes", COLUMNS(targets), .identity = {COL_PID},
        .default_sort = COL_PID},
};
// clang-format on
