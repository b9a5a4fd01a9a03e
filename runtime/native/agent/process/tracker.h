/*
 * Whether this process is counted, and the memory that it is counted in.
 *
 * All of the agent can run inside an allocator, a signal handler or a stopped world. So it takes
 * no lock, never calls malloc, and leaves errno as it was. Its tables are mapped, not static,
 * because Boehm GC scans static data and collects less often the more of it there is.
 */
#ifndef NATIVE_TRACKER_H
#define NATIVE_TRACKER_H

#include "runtime/common/native_launch.h"
#include "runtime/native/agent/process/real.h"
#include "runtime/native/region.h"

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

enum { BUCKETS = 1 << 20, THREAD_HINTS = 1 << 15, DROPPED_BITS = 1 << 23, UNWIND_RULES = 1 << 14 };

/* The indexes into the region. The kernel zeroes them in the child of any kind of fork. */
struct tracker {
    struct region_lock *_Atomic buckets[BUCKETS];
    _Atomic uint16_t site_index[2 * REGION_SITES];
    _Atomic uint16_t holder_index[2 * REGION_HOLDERS];
    _Atomic uint16_t thread_hints[THREAD_HINTS]; /* by tid */
    count_t dropped[DROPPED_BITS / 64];          /* so that a lock is dropped only once */
    count_t unwind_rules[UNWIND_RULES];
    struct region *_Atomic region;
    _Atomic pid_t pid;
    count_t writable_slots, thread_cursor;
};

/* NULL before the first lock, and once the agent has stood down. */
extern HIDDEN struct tracker *_Atomic tracker_current;
extern HIDDEN atomic_bool tracker_stood_down;

struct tracker *tracker_start(void);
/* Whether this process is to be counted, though it may not have begun. */
bool tracker_is_wanted(void);
/* Whether libgctop has the socket, while the agent goes on counting. */
bool tracker_serves_itself(void);
const struct launch *tracker_launch(void);

/* The tracker if this process has a region already, or NULL. It makes no system call. */
static inline struct tracker *tracker_if_started(void)
{
    struct tracker *tracker = tracker_current;
    return tracker && tracker->region ? tracker : NULL;
}

/*
 * The tracker, with a region of this process's own; or NULL if it is not counted. The region is
 * made here, on first use, so a command that takes no lock never has one.
 */
static inline struct tracker *tracker_get(void)
{
    struct tracker *tracker = tracker_if_started();
    return tracker || tracker_stood_down ? tracker : tracker_start();
}

/* Hands out the next entry of an array, or 0 if it is full. */
static inline uint32_t tracker_claim(count_t *used, size_t length)
{
    uint64_t number = count_get(used) + 1 < length ? atomic_fetch_add(used, 1) + 1 : length;
    return number < length ? (uint32_t)number : 0;
}

/* gctop_serve asks this, in case it was loaded after we looked. False if the process stays ours. */
__attribute__((visibility("default"))) bool gctop_native_give_way(void);
/* Tells the server, once for each thread, that the process has more than its first. */
void tracker_note_thread(struct region *region);
/* A new slot for a lock, or NULL. */
struct region_lock *tracker_claim_lock(struct tracker *tracker);

#endif
