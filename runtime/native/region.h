/*
 * The memory that the preloaded agent counts into and the server reads: one sealed memfd for each
 * process. It holds numbers, never pointers, and 0 stands for none, so entry 0 of each array is
 * unused. Each `_used` is the highest number handed out, and can overshoot its array.
 */
#ifndef NATIVE_REGION_H
#define NATIVE_REGION_H

#include <sys/types.h>

#include "runtime/probe/counters/collector.h"
#include "runtime/probe/counters/lockstat.h"

enum {
    REGION_LOCKS = 3 << 19,
    REGION_MODULES = 256,
    REGION_SITES = 16384,
    REGION_THREADS = 16384,
    REGION_HISTORIES = 8192,
    REGION_HOLDERS = 8192,
    REGION_SEMAPHORES = 1024,
    SITE_FRAMES = 32,
    OTHER_SITES = 1, /* stands for every site that found no room */
    BUILD_ID_BYTES = 32
};

/* A program or library that has a site or a static lock. Kept here, it outlasts the process. */
struct region_module {
    count_t end; /* written last */
    uint64_t start, bias;
    unsigned char build_id[BUILD_ID_BYTES]; /* padded with zeros */
    char path[968];
};

struct region_site {
    uint64_t returns[SITE_FRAMES]; /* return addresses, innermost first; 0 ends them */
    /* The totals of the locks that came from here and have given up their slots. */
    struct lock_counts tally;
    _Atomic uint16_t history;
    /* The site that has only the frames up to the first that is no wrapper; 0 if this is it. */
    _Atomic uint16_t top;
    _Atomic uint8_t initialises; /* it calls an init function */
};

/* Set in the address of a destroyed lock, whose counts stay until another takes the slot. */
enum { DESTROYED = 1 };

/* One cache line, so that two locks never share one. */
struct region_lock {
    _Alignas(64) count_t address;
    struct lock_counts counts;
    uint32_t next : 30;      /* in its chain of the agent's index */
    uint32_t is_ignored : 1; /* libgctop counts it */
    uint32_t is_static : 1;  /* it lies in a module, and keeps this slot for good */
    _Atomic uint16_t origin; /* the site that initialised it, or first took it */
    _Atomic uint16_t history;
};

/* Beside a lock's history: how much of its waiting has been charged to holders. */
struct region_contention {
    _Alignas(64) count_t charged_ns;
    count_t since_ns;         /* since when the present hold has made somebody wait */
    count_t sampled_ns;       /* when the server last charged it */
    _Atomic pid_t parked_tid; /* the thread whose waits for this lock are its way to be idle */
    count_t pooled_wait_ns, pooled_holds, pooled_hold_ns; /* of short holds, yet to be charged */
};

union holder_key {
    uint64_t word;
    struct {
        uint64_t slot : 24; /* 0 for any lock of this origin */
        uint64_t origin : 16, site : 16;
        uint64_t took_it : 1; /* the site is where the lock was taken, and so is no wrapper */
    };
};

/* The waits that one stack has caused by holding one lock. */
struct region_holder {
    count_t key, caused_wait_ns, holds, hold_ns;
    _Atomic pid_t tid; /* the latest */
};

/* A semaphore that a thread has had to wait for. */
struct region_semaphore {
    count_t address;
    _Atomic int pool_score; /* above 0 if the threads that take it also give it back */
};

/* The sampled allocations of one site. */
struct region_allocations {
    count_t allocated_bytes, live_bytes, samples;
};

enum allocator { ALLOCATOR_HOOKED, ALLOCATOR_CHECKED, ALLOCATOR_BYPASSES };

/* The server sets the first two. */
struct region_sampling {
    count_t interval_bytes; /* 0 while it is off */
    count_t generation;     /* a block that was sampled in an earlier one is no longer counted */
    count_t unfollowed;
    count_t allocator; /* enum allocator */
};

/* Made at a thread's first wait. */
struct region_thread {
    _Alignas(64) struct lock_counts counts;
    _Atomic pid_t tid;
    /* The wait in progress. The rest holds only if this is not 0, and the same before and after. */
    count_t began_ns;
    count_t owner_address; /* where glibc keeps the tid of the lock's holder */
    _Atomic uint32_t lock, site;
    _Atomic pid_t holder; /* as the wait began */
    _Atomic uint32_t timed;
    /* `began_ns` while the wait counts. Whoever clears it takes the wait out of those in progress.
     */
    count_t counted_ns;
    /* If this equals `began_ns`, the thread is in a cycle, and that one holds its lock. */
    count_t deadlocked_ns;
    _Atomic uint32_t blocker;
};

/* Boehm GC, as its latest collection left it. */
struct region_heap {
    count_t heap_bytes, used_bytes, unmapped_bytes;
    count_t free_space_divisor, markers, incremental;
    char initial_size[32], maximum_size[32]; /* from the environment */
};

/* What set the number of lock slots. */
enum slot_limit { LIMITED_BY_SETTING, LIMITED_BY_ADDRESS_SPACE, LIMITED_BY_FILE_SIZE };

struct region {
    uint64_t started_ns;
    pid_t pid;
    char title[MAX_TEXT_BYTES], libc_version[16];
    count_t serves_itself; /* through libgctop, which asks for our locks */
    count_t threaded;      /* a thread besides the first has used a lock */
    count_t dropped_locks, dropped_threads, dropped_holds;
    uint64_t lock_slots; /* for the agent; the server goes by the size of the file */
    count_t limited_by;  /* enum slot_limit */
    /* A slot changes hands only while the server is not reading, so no count is seen twice. */
    count_t reading, recycling;
    count_t modules_used, sites_used, threads_used, histories_used, holders_used, locks_used;
    struct region_sampling sampling;
    struct region_heap heap;
    struct collector collector;
    struct region_module modules[REGION_MODULES];
    struct region_site sites[REGION_SITES];
    struct region_thread threads[REGION_THREADS];
    struct lock_history histories[REGION_HISTORIES];
    struct region_contention contentions[REGION_HISTORIES];
    struct region_holder holders[REGION_HOLDERS];
    struct region_semaphore semaphores[REGION_SEMAPHORES];
    struct region_allocations allocations[REGION_SITES];
    struct region_lock locks[]; /* the file's size says how many */
};

/* An upgrade can put a new agent under an old server. Raise the 2 when the region changes. */
#define REGION_LAYOUT (UINT64_C(2) << 32 | sizeof(struct region))

_Static_assert(sizeof(struct region_lock) == 64, "a lock fills one cache line");

static inline size_t region_bytes(size_t lock_slots)
{
    return sizeof(struct region) + lock_slots * sizeof(struct region_lock);
}

static inline uint64_t region_lock_address(const struct region_lock *lock)
{
    return count_get(&lock->address) & ~(uint64_t)DESTROYED;
}

static inline uint16_t region_top_site(const struct region *region, uint16_t site)
{
    uint16_t top = region->sites[site].top;
    return top ? top : site;
}

/* The waiting that nobody has been charged for yet. The agent and the server both claim it. */
static inline uint64_t region_claim_wait(struct region_contention *contention,
                                         const struct lock_counts *counts, uint64_t now_ns)
{
    uint64_t total_ns = lockstat_total_wait_ns(counts, now_ns);
    uint64_t charged_ns = atomic_exchange(&contention->charged_ns, total_ns);
    return total_ns > charged_ns ? total_ns - charged_ns : 0;
}

/* The one place where a semaphore can be, which another may have taken. */
static inline struct region_semaphore *region_semaphore(struct region *region, uint64_t address)
{
    return &region->semaphores[(address * UINT64_C(0x9e3779b97f4a7c15) >> 40) % REGION_SEMAPHORES];
}

static inline size_t region_slots(size_t bytes)
{
    return (bytes - sizeof(struct region)) / sizeof(struct region_lock);
}

/* One more than the highest entry in use, in an array of this length. */
static inline size_t region_end(const count_t *used, size_t length)
{
    uint64_t highest = count_get(used);
    return highest < length ? highest + 1 : length;
}

#endif
