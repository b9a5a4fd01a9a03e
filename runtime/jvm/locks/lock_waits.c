#include "runtime/jvm/locks/lock_waits.h"

#include <string.h>

enum { SLOTS = 16384, PROBES = 16, BUSY = 1 };

/* Twice a thread's id, plus BUSY during a wait; 0 for a vacant slot. */
static count_t keys[SLOTS];
static struct waiter {
    struct instance *_Atomic lock; /* whoever takes this away ends the wait */
    count_t site, began_ns, ended_ns, visited_ns;
    bool is_virtual;
    struct lock_counts counts;
} waiters[SLOTS];
static count_t dropped, under_way;

static size_t slot_at(uint64_t thread_id, size_t probe)
{
    return (thread_id + probe) % SLOTS;
}

static struct waiter *find(uint64_t thread_id)
{
    for (size_t probe = 0; thread_id && probe < PROBES; probe++)
        if (atomic_load(&keys[slot_at(thread_id, probe)]) / 2 == thread_id)
            return &waiters[slot_at(thread_id, probe)];
    return NULL;
}

static struct waiter *claim(uint64_t thread_id)
{
    struct waiter *known = find(thread_id);
    uint64_t key = 2 * thread_id, idle = key;
    if (known && atomic_compare_exchange_strong(&keys[known - waiters], &idle, key | BUSY))
        return known;
    for (size_t probe = 0; probe < PROBES && idle != (key | BUSY); probe++) {
        size_t slot = slot_at(thread_id, probe);
        uint64_t vacant = 0;
        if (atomic_compare_exchange_strong(&keys[slot], &vacant, key | BUSY)) {
            memset(&waiters[slot].counts, 0, sizeof waiters[slot].counts);
            return &waiters[slot];
        }
    }
    return NULL;
}

static void finish(struct waiter *waiter)
{
    struct instance *lock = waiter->lock ? atomic_exchange(&waiter->lock, NULL) : NULL;
    if (!lock)
        return;
    uint64_t began_ns = count_get(&waiter->began_ns);
    uint64_t wait_ns = lockstat_wait_end(locks_counts(lock->lock), lock->history,
                                         count_get(&waiter->site), began_ns);
    lockstat_wait_end(&waiter->counts, NULL, 0, began_ns);
    instances_release(lock);
    atomic_fetch_sub(&under_way, 1);
    count_set(&waiter->ended_ns, began_ns + wait_ns);
    atomic_fetch_and(&keys[waiter - waiters], waiter->is_virtual ? 0 : ~(uint64_t)BUSY);
}

void lock_waits_end(uint64_t thread_id)
{
    struct waiter *waiter = find(thread_id);
    if (waiter)
        finish(waiter);
}

void lock_waits_begin(uint64_t thread_id, bool is_virtual, struct instance *lock, uint64_t site)
{
    lock_waits_end(thread_id);
    struct waiter *waiter = claim(thread_id);
    if (!waiter) {
        count_add(&dropped, 1);
        instances_release(lock);
        return;
    }
    uint64_t began_ns = lockstat_wait_begin(locks_counts(lock->lock), lock->history, site);
    lockstat_wait_began(&waiter->counts, began_ns);
    count_set(&waiter->site, site);
    count_set(&waiter->began_ns, began_ns);
    waiter->is_virtual = is_virtual;
    count_add(&under_way, 1);
    waiter->lock = lock;
}

void lock_waits_end_all(void)
{
    for (size_t slot = 0; slot < SLOTS; slot++)
        if (atomic_load(&keys[slot]) & BUSY)
            finish(&waiters[slot]);
}

struct lock_waits_state lock_waits_visit(uint64_t thread_id)
{
    struct waiter *waiter = find(thread_id);
    if (!waiter)
        return (struct lock_waits_state){0};
    uint64_t now_ns = clock_now_ns();
    bool busy = atomic_load(&keys[waiter - waiters]) & BUSY;
    count_set(&waiter->visited_ns, now_ns);
    return (struct lock_waits_state){.site = busy ? count_get(&waiter->site) : 0,
                                     .last_ns = busy ? UINT64_MAX : count_get(&waiter->ended_ns),
                                     .total_ns = lockstat_total_wait_ns(&waiter->counts, now_ns)};
}

void lock_waits_sweep(uint64_t since_ns)
{
    for (size_t slot = 0; slot < SLOTS; slot++) {
        uint64_t key = atomic_load(&keys[slot]);
        if (key && !(key & BUSY) && count_get(&waiters[slot].visited_ns) < since_ns &&
            count_get(&waiters[slot].ended_ns) < since_ns)
            atomic_compare_exchange_strong(&keys[slot], &key, 0);
    }
}

bool lock_waits_any(void)
{
    return count_get(&under_way);
}

void lock_waits_each(void (*visit)(void *context, const struct instance *lock, uint64_t thread_id),
                     void *context)
{
    for (size_t slot = 0; slot < SLOTS; slot++) {
        uint64_t key = count_get(&keys[slot]);
        const struct instance *lock = key & BUSY ? waiters[slot].lock : NULL;
        if (lock)
            visit(context, lock, waiters[slot].is_virtual ? 0 : key / 2);
    }
}

uint64_t lock_waits_dropped(void)
{
    return count_get(&dropped);
}
