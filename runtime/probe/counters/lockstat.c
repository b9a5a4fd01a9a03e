#include "runtime/probe/counters/lockstat.h"

/*
 * `pending` packs the number of waiters under the sum of their start times, so that one atomic
 * addition keeps the two in step. The times are in ticks of 1,024 ns, and their sum may wrap:
 * waiters * now - sum is still right.
 */
enum { WAITER_BITS = 16, TICK_SHIFT = 10 };

static uint64_t pending_entry(uint64_t began_ns)
{
    return (began_ns >> TICK_SHIFT << WAITER_BITS) + 1;
}

static uint64_t site_weight(const struct lock_site *site)
{
    return count_get(&site->wait_ns) + count_get(&site->head_start_ns);
}

/*
 * Finds a site's place, or takes that of the lightest (the Space-Saving algorithm), so a site that
 * turns hot late still gets in. A site's figures are those since it last got in.
 */
static struct lock_site *site_place(struct lock_history *history, uint64_t site, bool may_evict)
{
    struct lock_site *lightest = history->sites;
    for (struct lock_site *place = history->sites; place < history->sites + LOCK_SITES; place++) {
        uint64_t seen = count_get(&place->site);
        if (!seen && atomic_compare_exchange_strong(&place->site, &seen, site))
            return place;
        if (seen == site)
            return place;
        if (site_weight(place) < site_weight(lightest))
            lightest = place;
    }
    if (!may_evict)
        return NULL;
    count_set(&lightest->site, site);
    count_set(&lightest->count, 0);
    count_add(&lightest->head_start_ns, atomic_exchange(&lightest->wait_ns, 0));
    return lightest;
}

void lockstat_charge_site(struct lock_history *history, uint64_t site, uint64_t count,
                          uint64_t wait_ns)
{
    struct lock_site *place = site_place(history, site, true);
    count_add(&place->count, count);
    count_add(&place->wait_ns, wait_ns);
}

static void record(struct lock_counts *counts, struct lock_history *history, uint64_t site,
                   uint64_t wait_ns)
{
    atomic_fetch_add(&counts->wait_ns, wait_ns);
    count_raise(&counts->max_ns, wait_ns);
    if (!history)
        return;
    histogram_add(&history->hist, wait_ns);
    if (site)
        lockstat_charge_site(history, site, 1, wait_ns);
}

void lockstat_wait_began(struct lock_counts *counts, uint64_t began_ns)
{
    count_add(&counts->collisions, 1);
    atomic_fetch_add(&counts->pending, pending_entry(began_ns));
}

uint64_t lockstat_wait_begin(struct lock_counts *counts, struct lock_history *history,
                             uint64_t site)
{
    uint64_t began_ns = clock_now_ns();
    lockstat_wait_began(counts, began_ns);
    /* A wait that never ends should still show where it is. */
    if (history && site)
        site_place(history, site, false);
    return began_ns;
}

uint64_t lockstat_wait_end(struct lock_counts *counts, struct lock_history *history, uint64_t site,
                           uint64_t began_ns)
{
    atomic_fetch_sub(&counts->pending, pending_entry(began_ns));
    uint64_t wait_ns = clock_now_ns() - began_ns;
    record(counts, history, site, wait_ns);
    return wait_ns;
}

void lockstat_wait_cancel(struct lock_counts *counts, uint64_t began_ns)
{
    atomic_fetch_sub(&counts->pending, pending_entry(began_ns));
}

void lockstat_wait_ended(struct lock_counts *counts, uint64_t began_ns, uint64_t wait_ns)
{
    atomic_fetch_sub(&counts->pending, pending_entry(began_ns));
    record(counts, NULL, 0, wait_ns);
}

void lockstat_waited(struct lock_counts *counts, struct lock_history *history, uint64_t site,
                     uint64_t wait_ns)
{
    count_add(&counts->collisions, 1);
    record(counts, history, site, wait_ns);
}

static uint64_t pending_waiters(uint64_t pending)
{
    return pending & ((1u << WAITER_BITS) - 1);
}

static uint64_t pending_wait_ns(uint64_t pending, uint64_t now_ns)
{
    uint64_t waiters = pending_waiters(pending), now = now_ns >> TICK_SHIFT << WAITER_BITS;
    int64_t elapsed = (int64_t)(waiters * now - (pending - waiters));
    return waiters && elapsed > 0 ? (uint64_t)elapsed >> WAITER_BITS << TICK_SHIFT : 0;
}

uint64_t lockstat_waiters(const struct lock_counts *counts)
{
    return pending_waiters(count_get(&counts->pending));
}

/* It reads in the opposite order to lockstat_wait_end: a wait may be missed, but never doubled. */
uint64_t lockstat_total_wait_ns(const struct lock_counts *counts, uint64_t now_ns)
{
    uint64_t finished_ns = atomic_load(&counts->wait_ns);
    return finished_ns + pending_wait_ns(atomic_load(&counts->pending), now_ns);
}

void lockstat_read(struct lock_counts *counts, struct row *row)
{
    /* As above, a wait that ends meanwhile can be missed. `reported_ns` then hides the dip. */
    uint64_t wait_ns = atomic_load(&counts->wait_ns), max_ns = count_get(&counts->max_ns);
    uint64_t pending = atomic_load(&counts->pending), waiters = pending_waiters(pending);
    if (waiters) {
        uint64_t so_far_ns = pending_wait_ns(pending, clock_now_ns());
        wait_ns += so_far_ns;
        /* The longest wait in progress is at least their mean. */
        if (so_far_ns / waiters > max_ns)
            max_ns = so_far_ns / waiters;
        count_raise(&counts->reported_ns, wait_ns);
    }
    uint64_t reported_ns = count_get(&counts->reported_ns);
    uint64_t collisions = count_get(&counts->collisions);
    row_number(row, LOCK_TRIES, count_get(&counts->taken) + collisions);
    row_number(row, LOCK_COLLISIONS, collisions);
    row_number(row, LOCK_WAIT, wait_ns > reported_ns ? wait_ns : reported_ns);
    row_number(row, LOCK_MAX, max_ns);
    row_number(row, LOCK_WAITERS, waiters);
}

void lockstat_fold(struct lock_counts *into, const struct lock_counts *from)
{
    uint64_t wait_ns = count_get(&from->wait_ns), reported_ns = count_get(&from->reported_ns);
    count_add(&into->taken, count_get(&from->taken));
    count_add(&into->collisions, count_get(&from->collisions));
    count_add(&into->wait_ns, wait_ns > reported_ns ? wait_ns : reported_ns);
    count_raise(&into->max_ns, count_get(&from->max_ns));
}

void lockstat_fold_history(struct lock_history *into, const struct lock_history *from)
{
    histogram_merge(&into->hist, &from->hist);
    for (const struct lock_site *place = from->sites; place < from->sites + LOCK_SITES; place++) {
        uint64_t site = count_get(&place->site);
        if (site)
            lockstat_charge_site(into, site, count_get(&place->count), count_get(&place->wait_ns));
    }
}

size_t lockstat_sites(const struct lock_history *history,
                      const struct lock_site *sorted[LOCK_SITES])
{
    size_t count = 0;
    for (const struct lock_site *site = history->sites; site < history->sites + LOCK_SITES;
         site++) {
        if (!count_get(&site->site))
            continue;
        size_t at = count++;
        for (; at && count_get(&sorted[at - 1]->wait_ns) < count_get(&site->wait_ns); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = site;
    }
    return count;
}
