#include "runtime/probe/api/other_locks.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/native_launch.h"
#include "runtime/common/other_locks.h"
#include "runtime/probe/api/holds.h"
#include "runtime/probe/api/library.h"
#include "runtime/probe/counters/sites.h"

#define FIND(function)                                                                             \
    (getenv(LAUNCH_VARIABLE) ? (__typeof__(&(function)))dlsym(RTLD_DEFAULT, #function) : NULL)

/* What has been added to the library's counters so far. */
static struct copied {
    uint64_t serial, numbers[OTHER_NUMBERS];
    gctop_lock *lock; /* NULL for a holder */
    bool is_seen;
} * copies;
static size_t copy_count;
static __typeof__(gctop_native_ignore) *ignore;
static __typeof__(gctop_native_other_locks) *fetch;

enum { MAX_COPIES = 2 * (MAX_OTHER_LOCKS + MAX_OTHER_HOLDERS) };

__attribute__((constructor)) static void find_agent(void)
{
    ignore = FIND(gctop_native_ignore);
    dlerror();
}

void other_locks_ignore(const void *lock)
{
    if (ignore)
        ignore(lock);
}

bool other_locks_take_over(bool shows_them)
{
    bool gctop_native_give_way(void);
    bool (*take_over)(void) = shows_them ? FIND(gctop_native_share) : NULL;
    fetch = take_over ? FIND(gctop_native_other_locks) : NULL;
    if (fetch) {
        other_locks_ignore(&library.mutex);
        other_locks_ignore(slab_mutex());
    } else {
        take_over = FIND(gctop_native_give_way);
    }
    return !take_over || take_over();
}

static struct copied *find_copy(const struct other_lock *other)
{
    for (size_t i = 0; i < copy_count; i++)
        if (copies[i].serial == other->serial && !copies[i].lock == other->is_holder)
            return &copies[i];
    if (copy_count == MAX_COPIES || (!copies && !(copies = slab_map(MAX_COPIES * sizeof *copies))))
        return NULL;
    gctop_lock *lock = other->is_holder ? NULL : gctop_lock_add(other->lock_class, other->id, NULL);
    if (!lock && !other->is_holder)
        return NULL;
    copies[copy_count] = (struct copied){.serial = other->serial, .lock = lock};
    return &copies[copy_count++];
}

static void add_to_lock(gctop_lock *lock, const struct other_lock *other, const uint64_t *more)
{
    if (more[OTHER_TRIES] > more[OTHER_COLLISIONS])
        count_add(&lock->taken, more[OTHER_TRIES] - more[OTHER_COLLISIONS]);
    if (more[OTHER_COLLISIONS] || more[OTHER_WAIT]) {
        struct lock_counts *counts = locks_counts(lock);
        struct lock_history *history = *other->site ? locks_history(lock) : NULL;
        count_add(&counts->collisions, more[OTHER_COLLISIONS]);
        count_add(&counts->wait_ns, more[OTHER_WAIT]);
        count_raise(&counts->max_ns, other->numbers[OTHER_MAX]);
        if (history)
            lockstat_charge_site(history, sites_number(other->site), more[OTHER_COLLISIONS],
                                 more[OTHER_WAIT]);
    }
    locks_changed(lock);
}

static void add_to_holder(const struct other_lock *other, const uint64_t *more)
{
    const char *frames[OTHER_FRAMES];
    size_t depth = 0;
    for (; depth < OTHER_FRAMES && *other->frames[depth]; depth++)
        frames[depth] = other->frames[depth];
    holder_table_charge(holds_table(),
                        &(struct holder_charge){
                            .lock_class = other->lock_class,
                            .lock_id = *other->id ? other->id : NULL,
                            .thread = other->thread,
                            .stack = stack_store_intern_texts(&library.stacks, frames, depth,
                                                              *other->site ? other->site : NULL),
                            .caused_wait_ns = more[OTHER_WAIT],
                            .holds = more[OTHER_HOLDS],
                            .hold_ns = more[OTHER_HOLD_TIME]});
}

static void copy(const struct other_lock *other)
{
    uint64_t more[OTHER_NUMBERS], any = 0;
    struct copied *copied = find_copy(other);
    if (!copied)
        return;
    copied->is_seen = true;
    for (size_t i = 0; i < OTHER_NUMBERS; i++) {
        more[i] =
            other->numbers[i] > copied->numbers[i] ? other->numbers[i] - copied->numbers[i] : 0;
        copied->numbers[i] += more[i];
        any |= more[i];
    }
    if (any && copied->lock)
        add_to_lock(copied->lock, other, more);
    else if (any)
        add_to_holder(other, more);
}

/* Those that were not sent this time have been destroyed, and give way once room runs short. */
static void forget_unseen(void)
{
    bool is_crowded = copy_count > MAX_COPIES / 2;
    for (size_t i = copy_count; i-- > 0;) {
        if (is_crowded && !copies[i].is_seen) {
            gctop_lock_remove(copies[i].lock);
            copies[i] = copies[--copy_count];
        } else {
            copies[i].is_seen = false;
        }
    }
}

void other_locks_fetch(void)
{
    if (!fetch)
        return;
    fetch(copy);
    forget_unseen();
}

void other_locks_clear(void)
{
    while (copy_count)
        gctop_lock_remove(copies[--copy_count].lock);
}
