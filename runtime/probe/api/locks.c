#include "runtime/probe/api/locks.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/common/procfs.h"
#include "runtime/probe/api/library.h"
#include "runtime/probe/api/lock_groups.h"
#include "runtime/probe/base/slab_index.h"
#include "runtime/probe/counters/sites.h"

/* Bits of a lock's state. */
enum { DESTROYED = 1, DUPLICATE_ID = 2, OWNED = 4 };

_Static_assert(sizeof(gctop_lock) == 64, "a lock is one cache line");

static bool dispose_lock(void *item);
static uint64_t hash_identity(const void *item);
static bool same_identity(const void *a, const void *b);

static struct slab locks = {
    .item_bytes = sizeof(gctop_lock), .limit = SLAB_MAX_ITEMS, .dispose = dispose_lock};
static struct slab all_details = {.item_bytes = sizeof(struct lock_details),
                                  .limit = SLAB_MAX_ITEMS};
static struct slab histories = {.item_bytes = sizeof(struct stored_history),
                                .limit = MAX_LOCK_HISTORIES};
static struct slab_index by_identity = {
    .slab = &locks, .hash = hash_identity, .same = same_identity};
static struct changes changes;
static struct column columns[LOCK_EXTRA + MAX_LOCK_EXTRAS] = {LOCK_COLUMNS};
static size_t live_locks, lock_limit = SLAB_MAX_ITEMS;
static count_t dropped;
static atomic_bool histories_ran_out, has_duplicates;

static uint64_t hash_identity(const void *item)
{
    const gctop_lock *lock = item;
    return text_hash(lock->id) + lock->lock_class;
}

static bool same_identity(const void *a, const void *b)
{
    const gctop_lock *one = a, *other = b;
    return one->lock_class == other->lock_class && strcmp(one->id, other->id) == 0;
}

void locks_report_change(gctop_lock *lock)
{
    changes_report(&changes, &lock->item, &lock->changed);
}

uint64_t locks_take_changes(void *context, size_t word)
{
    (void)context;
    return changes_take(&changes, &locks, offsetof(gctop_lock, changed), word);
}

static gctop_lock *class_totals(const gctop_lock *lock)
{
    return lock_class_at(lock->lock_class)->totals;
}

static struct lock_details *own_details(gctop_lock *lock)
{
    if (!lock->details)
        lock->details = slab_take(&all_details);
    return lock->details;
}

static struct stored_history *own_history(gctop_lock *lock)
{
    struct lock_details *details = own_details(lock);
    struct stored_history *stored = details && !details->history ? slab_take(&histories) : NULL;
    if (stored) {
        stored->lock = lock;
        slab_publish(stored);
        details->history = stored;
    }
    return details ? details->history : NULL;
}

struct lock_details *locks_details(gctop_lock *lock)
{
    if (!lock->details) {
        slab_lock();
        own_details(lock);
        slab_unlock();
    }
    if (lock->details)
        return lock->details;
    locks_changed(class_totals(lock));
    return class_totals(lock)->details;
}

struct lock_counts *locks_counts(gctop_lock *lock)
{
    return &locks_details(lock)->counts;
}

struct lock_history *locks_history(gctop_lock *lock)
{
    struct stored_history *stored = lock->details ? lock->details->history : NULL;
    if (!stored) {
        slab_lock();
        /* The last few are kept for the classes. */
        if (histories.live < MAX_LOCK_HISTORIES - MAX_LOCK_CLASSES - 1)
            own_history(lock);
        if (!(stored = lock->details ? lock->details->history : NULL)) {
            histories_ran_out = true;
            stored = own_history(class_totals(lock));
            locks_changed(class_totals(lock));
        }
        slab_unlock();
    }
    return stored ? &stored->history : NULL;
}

static void fold(gctop_lock *totals, const gctop_lock *lock)
{
    const struct lock_details *from = lock->details;
    struct lock_details *into = from ? own_details(totals) : NULL;
    count_add(&totals->taken, count_get(&lock->taken));
    if (into)
        lockstat_fold(&into->counts, &from->counts);
    if (into && from->history && own_history(totals))
        lockstat_fold_history(&into->history->history, &from->history->history);
    for (size_t i = 0; into && i < MAX_LOCK_EXTRAS; i++) {
        if (columns[LOCK_EXTRA + i].type == COLUMN_COUNTER && from->known_extras >> i & 1) {
            count_add(&into->extras[i], count_get(&from->extras[i]));
            into->known_extras |= 1u << i;
        }
    }
    locks_changed(totals);
}

/* Runs only while the server is not reading, so it never sees a lock both live and folded. */
static bool dispose_lock(void *item)
{
    gctop_lock *lock = item;
    /* With no class, it is the totals of an owner that is gone. */
    struct lock_owner *owner = lock->lock_class ? lock->owner : NULL;
    bool becomes_totals = owner && !owner->totals;
    slab_free_text(lock->id);
    if (lock->lock_class)
        fold(class_totals(lock), lock);
    if (becomes_totals) {
        lock->id = NULL;
        lock->lock_class = 0;
        owner->totals = lock;
    } else {
        if (owner)
            fold(owner->totals, lock);
        if (lock->details && lock->details->history)
            slab_retire(&histories, lock->details->history);
        if (lock->details)
            slab_retire(&all_details, lock->details);
    }
    locks_report_change(lock);
    gctop_lock *expired = owner ? lock_owner_release(owner) : NULL;
    if (expired)
        slab_retire(&locks, expired);
    return !becomes_totals;
}

/* A class has its totals from the start. Returns 0 if there is no room for them. */
static uint16_t use_class(const char *name)
{
    uint16_t number = lock_class_find(name);
    struct lock_class *lock_class = lock_class_at(number);
    if (number && !lock_class->totals && (lock_class->totals = slab_take(&locks))) {
        lock_class->totals->lock_class = number;
        lock_class->totals->state = DESTROYED;
        slab_publish(lock_class->totals);
        locks_report_change(lock_class->totals);
    }
    return lock_class->totals && own_details(lock_class->totals) ? number : 0;
}

gctop_lock *gctop_lock_add(const char *lock_class, const char *id, const char *owner)
{
    library_start();
    slab_lock();
    uint16_t number = live_locks < lock_limit ? use_class(lock_class ? lock_class : "lock") : 0;
    gctop_lock *lock = number ? slab_take(&locks) : NULL;
    if (lock) {
        lock->lock_class = number;
        lock->id = slab_copy_text(id);
        lock->owner = lock_owner_use(owner ? owner : "");
        lock->state = lock->owner && *lock->owner->name ? OWNED : 0;
        if (lock->id && !slab_index_add(&by_identity, lock)) {
            lock->state |= DUPLICATE_ID;
            has_duplicates = true;
        }
        live_locks++;
        slab_publish(lock);
        locks_report_change(lock);
    } else {
        count_add(&dropped, 1);
        errno = ENOSPC;
    }
    slab_unlock();
    return lock;
}

int gctop_lock_error(const gctop_lock *lock)
{
    return !lock ? -ENOSPC : lock->state & DUPLICATE_ID ? -EEXIST : 0;
}

void locks_remove(gctop_lock *lock)
{
    slab_lock();
    if (lock->id && !(lock->state & DUPLICATE_ID))
        slab_index_remove(&by_identity, lock);
    lock->state |= DESTROYED;
    locks_report_change(lock);
    live_locks--;
    slab_retire(&locks, lock);
    slab_unlock();
}

int gctop_lock_column(const struct gctop_field *field)
{
    int column = library_add_column(locks_table(), LENGTH(columns), field);
    return column < 0 ? column : column - LOCK_EXTRA;
}

static void write_extra(gctop_lock *lock, int column, void (*write)(count_t *, uint64_t),
                        uint64_t value)
{
    if (!lock || column < 0 || column >= MAX_LOCK_EXTRAS)
        return;
    struct lock_details *details = locks_details(lock);
    write(&details->extras[column], value);
    if (!(details->known_extras >> column & 1))
        details->known_extras |= 1u << column;
    locks_changed(lock);
}

void gctop_lock_set(gctop_lock *lock, int column, uint64_t value)
{
    write_extra(lock, column, count_set, value);
}

void gctop_lock_count(gctop_lock *lock, int column, uint64_t more)
{
    write_extra(lock, column, count_add, more);
}

const char *locks_class(const gctop_lock *lock)
{
    return lock_class_at(lock->lock_class)->name;
}

const char *locks_id(const gctop_lock *lock, char text[static MAX_TEXT_BYTES])
{
    if (lock->id && !(lock->state & DUPLICATE_ID))
        return lock->id;
    snprintf(text, MAX_TEXT_BYTES, "%.200s%s#%" PRIu64, lock->id ? lock->id : "",
             lock->id ? " " : "", count_get(&lock->item.serial));
    return text;
}

void locks_each_history(void (*visit)(struct stored_history *stored))
{
    for (size_t slot = 0; slot < histories.slots; slot++)
        if (slab_at(&histories, slot))
            visit(slab_at(&histories, slot));
}

static size_t begin(void *context, bool wanted)
{
    (void)context, (void)wanted;
    slab_pin();
    return locks.slots;
}

static void read_numbers(const struct table *table, const gctop_lock *lock, struct row *row)
{
    static struct lock_details never_collided;
    struct lock_details *details = lock->details ? lock->details : &never_collided;
    const struct stored_history *stored = details->history;
    lockstat_read(&details->counts, row);
    row->cells[LOCK_TRIES].number += count_get(&lock->taken);
    row->history = stored ? &stored->history : NULL;
    for (size_t i = 0; LOCK_EXTRA + i < table->column_count; i++)
        if (details->known_extras >> i & 1 &&
            (!row->destroyed || columns[LOCK_EXTRA + i].type == COLUMN_COUNTER))
            row_number(row, LOCK_EXTRA + i, count_get(&details->extras[i]));
}

static bool read_lock(void *context, size_t slot, struct row *row)
{
    const gctop_lock *lock = slab_at(&locks, slot);
    char id[MAX_TEXT_BYTES];
    if (!lock)
        return false;
    row->serial = count_get(&lock->item.serial);
    row->destroyed = lock->state & DESTROYED;
    if (lock->id && !(lock->state & DUPLICATE_ID))
        row_text(row, LOCK_ID, lock->id);
    else if (row->wants_text)
        row_format(row, LOCK_ID, "%s", locks_id(lock, id));
    row_text(row, LOCK_CLASS, locks_class(lock));
    if (lock->state & OWNED)
        row_text(row, LOCK_OWNER, lock->owner->name);
    else if (lock->owner && row->destroyed)
        row_text(row, LOCK_OWNER, NO_OWNER);
    read_numbers(context, lock, row);
    return true;
}

static void name_holder(void *context, size_t slot, struct row *row)
{
    (void)context;
    const gctop_lock *lock = slab_at(&locks, slot);
    pid_t holder = lock ? lock->holder : 0;
    char name[32];
    if (holder && row->cells[LOCK_WAITERS].number)
        row_format(row, LOCK_HOLDER, "%s (%d)", procfs_thread_name(getpid(), holder, name), holder);
}

static const char *name_site(void *context, uint64_t site)
{
    (void)context;
    return sites_name(site);
}

static void end(void *context)
{
    (void)context;
    slab_unpin();
}

static void describe(void *context, struct about *about)
{
    (void)context;
    about->dropped += count_get(&dropped);
    if (histories_ran_out)
        about->note = "So many locks have collided that some have histograms by class only.";
    else if (has_duplicates && !about->note)
        about->note = "The runtime gave some locks an id that was in use; they have a #number too.";
}

struct table *locks_table(void)
{
    static struct table table = {.columns = columns,
                                 .column_count = LOCK_EXTRA,
                                 .context = &table,
                                 .begin = begin,
                                 .read = read_lock,
                                 .finish = name_holder,
                                 .site_name = name_site,
                                 .end = end,
                                 .describe = describe};
    return &table;
}

void locks_limit(size_t count)
{
    slab_lock();
    lock_limit = count;
    slab_unlock();
}

static void clear_details(struct lock_details *details)
{
    struct stored_history *stored = details->history;
    memset(&details->counts, 0, sizeof details->counts);
    details->charged_ns = details->last_reader = 0;
    if (stored) {
        memset(&stored->history, 0, sizeof stored->history);
        memset(stored->holds, 0, sizeof stored->holds);
    }
    for (size_t i = 0; i < MAX_LOCK_EXTRAS; i++)
        if (columns[LOCK_EXTRA + i].type == COLUMN_COUNTER)
            count_set(&details->extras[i], 0);
}

void locks_clear(void)
{
    slab_lock();
    for (size_t slot = 0; slot < locks.slots; slot++) {
        gctop_lock *lock = slab_at(&locks, slot);
        if (lock)
            count_set(&lock->taken, 0);
        if (lock && lock->details)
            clear_details(lock->details);
    }
    slab_unlock();
}
