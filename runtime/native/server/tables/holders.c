#include "runtime/native/server/tables/holders.h"

#include <string.h>

#include "runtime/native/server/tables/sampling.h"
#include "runtime/native/server/tables/waiters.h"

#define LONG_HOLD_NS (500 * NS_PER_MS)
/* What a poll may spend on new names and on running threads. The rest waits for the next one. */
#define PATIENCE_NS (200 * NS_PER_MS)

static uint32_t stack_of(struct view *view, union holder_key key)
{
    return sites_stack(&view->names.sites, key.site, key.took_it ? ROLE_HOLDING : ROLE_LOCKING);
}

/* `slot` is 0 for a lock that is known only by its origin. */
static void charge(struct view *view, size_t slot, uint16_t origin, pid_t tid,
                   struct holder_charge amounts)
{
    char id[MAX_TEXT_BYTES], thread[64];
    amounts.lock_class = slot ? names_lock_class(&view->names, slot)
                              : sites_text(&view->names.sites, origin, ROLE_ORIGIN);
    amounts.lock_id = slot ? names_lock_id(&view->names, slot, id) : NULL;
    amounts.thread = waiters_describe(view, tid, thread);
    holder_table_charge(&view->sampler.holders, &amounts);
}

static uint64_t catch_up(uint64_t *copied, const count_t *count)
{
    uint64_t now = count_get(count), more = now > *copied ? now - *copied : 0;
    *copied += more;
    return more;
}

static void copy_holder(struct view *view, size_t number)
{
    const struct region_holder *holder = &view->region->holders[number];
    struct copied_holder *copied = &view->copied_holders[number];
    uint64_t caused_wait_ns = catch_up(&copied->caused_wait_ns, &holder->caused_wait_ns);
    if (!caused_wait_ns)
        return;
    union holder_key key = {.word = count_get(&holder->key)};
    /* A lock of another origin may have taken the slot since. */
    bool has_slot =
        key.slot < view->names.lock_slots && view->region->locks[key.slot].origin == key.origin;
    charge(view, has_slot ? key.slot : 0, key.origin, holder->tid,
           (struct holder_charge){.stack = stack_of(view, key),
                                  .caused_wait_ns = caused_wait_ns,
                                  .holds = catch_up(&copied->holds, &holder->holds),
                                  .hold_ns = catch_up(&copied->hold_ns, &holder->hold_ns)});
}

static bool is_same_function(const char *frame, const char *other)
{
    const char *end = strrchr(frame, ' ');
    return end && strncmp(frame, other, end - frame + 1) == 0;
}

/* The holder may be deep in a helper. An earlier hold tells which of its frames took the lock. */
static uint32_t move_site_to_taker(struct view *view, size_t slot, uint32_t stack)
{
    const struct region *region = view->region;
    const char *frames[MAX_STACK_DEPTH];
    size_t depth = stack_store_texts(&view->names.stacks, stack, frames);
    for (size_t i = 1; i < region_end(&region->holders_used, REGION_HOLDERS); i++) {
        union holder_key key = {.word = count_get(&region->holders[i].key)};
        const char *taker =
            key.slot == slot ? stack_store_site(&view->names.stacks, stack_of(view, key)) : NULL;
        for (size_t frame = 0; taker && frame < depth; frame++)
            if (is_same_function(taker, frames[frame]))
                return stack_store_intern_texts(&view->names.stacks, frames, depth, frames[frame]);
    }
    return stack;
}

static void sample_long_hold(struct view *view, const struct waiter *waiter, uint64_t poll_ns)
{
    struct region_lock *lock = &view->region->locks[waiter->lock];
    uint16_t history = lock->history;
    if (!history || lock->is_ignored || history >= REGION_HISTORIES)
        return;
    struct region_contention *contention = &view->region->contentions[history];
    uint64_t since_ns = count_get(&contention->since_ns);
    uint64_t sampled_ns = count_get(&contention->sampled_ns);
    if (since_ns + LONG_HOLD_NS > poll_ns || sampled_ns >= poll_ns)
        return;
    pid_t tid = waiters_holder(view, waiter);
    const struct sampled_thread *holder = sampled_threads_find_inner(&view->sampler.threads, tid);
    uint32_t stack = holder ? sampling_stack(view, holder) : NO_STACK;
    uint64_t now_ns = clock_now_ns();
    count_set(&contention->sampled_ns, stack == NO_STACK ? sampled_ns : now_ns);
    if (stack == NO_STACK || count_get(&contention->since_ns) != since_ns)
        return;
    bool is_new = sampled_ns < since_ns;
    charge(view, waiter->lock, lock->origin, tid,
           (struct holder_charge){.stack = move_site_to_taker(view, waiter->lock, stack),
                                  .caused_wait_ns =
                                      region_claim_wait(contention, &lock->counts, now_ns),
                                  .holds = is_new,
                                  .hold_ns = now_ns - (is_new ? since_ns : sampled_ns)});
}

void holders_refresh(struct view *view)
{
    const struct region *region = view->region;
    uint64_t poll_ns = clock_now_ns(), deadline_ns = poll_ns + PATIENCE_NS;
    for (size_t i = 1; i < region_end(&region->holders_used, REGION_HOLDERS); i++)
        if (view->ended || clock_now_ns() < deadline_ns)
            copy_holder(view, i);
    for (size_t i = 0; !view->ended && i < view->waiter_count; i++) {
        const struct waiter *waiter = &view->waiters[i];
        if (waiter->lock && !waiter->is_parked && waiter->waited_ns >= LONG_HOLD_NS &&
            clock_now_ns() < deadline_ns)
            sample_long_hold(view, waiter, poll_ns);
    }
    view->agent.about[TABLE_HOLDERS].dropped = count_get(&region->dropped_holds);
}
