#include "runtime/probe/api/locks.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "runtime/common/procfs.h"
#include "runtime/probe/api/probe.h"
#include "runtime/probe/base/utf8.h"
#include "runtime/probe/counters/sites.h"

enum { BUCKETS = 1 << 18, LINGERING_OWNERS = 1024 };

/* A class or an owner. */
struct lock_group {
    struct slab_item item;
    const char *name;
    struct lock_group *next;
    size_t users;
    /* What its destroyed locks came to: a `destroyed` lock that belongs to this group alone. */
    gctop_lock *totals;
};

struct stored_history {
    struct slab_item item;
    struct lock_history history;
};

static bool dispose_lock(void *item);

static struct slab locks = {sizeof(gctop_lock), SLAB_MAX_ITEMS, dispose_lock};
static struct slab histories = {sizeof(struct stored_history), MAX_LOCK_HISTORIES};
static struct slab classes = {sizeof(struct lock_group), MAX_LOCK_CLASSES + 1};
static struct slab owners = {sizeof(struct lock_group), SLAB_MAX_ITEMS};
static struct lock_group *class_buckets[MAX_LOCK_CLASSES], *owner_buckets[BUCKETS];
static size_t live_locks, lock_limit = SLAB_MAX_ITEMS;
static count_t dropped;
static atomic_bool histories_ran_out;

static struct lock_group **group_link(const struct slab *slab, const char *name)
{
    uint64_t hash = text_hash(name);
    struct lock_group **link =
        slab == &classes ? &class_buckets[hash % MAX_LOCK_CLASSES] : &owner_buckets[hash % BUCKETS];
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

static struct lock_group *group_find(struct slab *slab, const char *whole_name)
{
    char name[MAX_TEXT_BYTES];
    utf8_copy(name, sizeof name, whole_name);
    struct lock_group **link = group_link(slab, name);
    if (*link)
        return *link;
    struct lock_group *group = slab_take(slab);
    if (group && !(group->name = slab_copy_text(name))) {
        slab_retire(slab, group);
        return NULL;
    }
    return *link = group;
}

/* A class lasts for good, and has its totals from the start. */
static struct lock_group *find_class(const char *name)
{
    if (classes.live >= MAX_LOCK_CLASSES && !*group_link(&classes, name))
        name = "(other classes)";
    struct lock_group *group = group_find(&classes, name);
    if (group && !group->totals && (group->totals = slab_take(&locks))) {
        group->totals->lock_class = group;
        group->totals->destroyed = true;
        slab_publish(group->totals);
    }
    return group && group->totals ? group : NULL;
}

static struct stored_history *own_history(gctop_lock *lock)
{
    if (!lock->history)
        lock->history = slab_take(&histories);
    return lock->history;
}

struct lock_history *locks_history(gctop_lock *lock)
{
    struct stored_history *stored = lock->history;
    if (!stored) {
        slab_lock();
        /* The last few are kept for the classes. */
        if (lock->history || histories.live < MAX_LOCK_HISTORIES - MAX_LOCK_CLASSES - 1)
            stored = own_history(lock);
        if (!stored) {
            histories_ran_out = true;
            stored = own_history(lock->lock_class->totals);
        }
        slab_unlock();
    }
    return stored ? &stored->history : NULL;
}

static struct column columns[LOCK_EXTRA + MAX_LOCK_EXTRAS] = {LOCK_COLUMNS};

static void fold(gctop_lock *totals, const gctop_lock *lock)
{
    lockstat_fold(&totals->counts, &lock->counts);
    if (lock->history && own_history(totals))
        lockstat_fold_history(&totals->history->history, &lock->history->history);
    for (size_t i = 0; i < MAX_LOCK_EXTRAS; i++) {
        if (columns[LOCK_EXTRA + i].type == COLUMN_COUNTER && lock->known_extras >> i & 1) {
            count_add(&totals->extras[i], count_get(&lock->extras[i]));
            totals->known_extras |= 1u << i;
        }
    }
}

/* An owner with no locks left stays for a while, in case it makes another. */
static void release_owner(struct lock_group *owner)
{
    static struct lock_group *lingering[LINGERING_OWNERS];
    static size_t next;
    if (--owner->users)
        return;
    owner->users = 1;
    struct lock_group *oldest = lingering[next];
    lingering[next] = owner;
    next = (next + 1) % LINGERING_OWNERS;
    if (!oldest || --oldest->users)
        return;
    *group_link(&owners, oldest->name) = oldest->next;
    if (oldest->totals)
        slab_retire(&locks, oldest->totals);
    slab_retire_text(oldest->name);
    slab_retire(&owners, oldest);
}

/* Runs only while the server is not reading, so it never sees a lock both live and folded. */
static bool dispose_lock(void *item)
{
    gctop_lock *lock = item;
    /* With no class, it is the totals of an owner that is gone. */
    struct lock_group *owner = lock->lock_class ? lock->owner : NULL;
    bool becomes_totals = owner && !owner->totals;
    slab_retire_text(lock->id);
    if (lock->lock_class)
        fold(lock->lock_class->totals, lock);
    if (becomes_totals) {
        lock->id = NULL;
        lock->lock_class = NULL;
        owner->totals = lock;
    } else {
        if (owner)
            fold(owner->totals, lock);
        if (lock->history)
            slab_retire(&histories, lock->history);
    }
    if (owner)
        release_owner(owner);
    return !becomes_totals;
}

gctop_lock *gctop_lock_add(const char *lock_class, const char *id, const char *owner)
{
    probe_agent();
    slab_lock();
    struct lock_group *kind =
        live_locks < lock_limit ? find_class(lock_class ? lock_class : "lock") : NULL;
    gctop_lock *lock = kind ? slab_take(&locks) : NULL;
    if (lock) {
        lock->lock_class = kind;
        lock->id = id ? slab_copy_text(id) : NULL;
        if ((lock->owner = group_find(&owners, owner ? owner : "")))
            lock->owner->users++;
        live_locks++;
        slab_publish(lock);
    } else {
        count_add(&dropped, 1);
    }
    slab_unlock();
    return lock;
}

void gctop_lock_remove(gctop_lock *lock)
{
    if (!lock)
        return;
    slab_lock();
    lock->destroyed = true;
    live_locks--;
    slab_retire(&locks, lock);
    slab_unlock();
}

static count_t *extra(gctop_lock *lock, int column)
{
    static count_t nowhere;
    if (!lock || column < 0 || column >= MAX_LOCK_EXTRAS)
        return &nowhere;
    if (!(lock->known_extras >> column & 1))
        lock->known_extras |= 1u << column;
    return &lock->extras[column];
}

void gctop_lock_set(gctop_lock *lock, int column, uint64_t value)
{
    count_set(extra(lock, column), value);
}

void gctop_lock_count(gctop_lock *lock, int column, uint64_t more)
{
    count_add(extra(lock, column), more);
}

void locks_describe(const gctop_lock *lock, struct row *row, size_t column)
{
    if (lock->id)
        row_format(row, column, "%s %s", lock->lock_class->name, lock->id);
    else
        row_format(row, column, "%s #%" PRIu64, lock->lock_class->name,
                   count_get(&lock->item.serial));
}

static size_t begin(void *context, bool wanted)
{
    (void)context, (void)wanted;
    struct about *about = &probe_agent()->about[TABLE_LOCKS];
    about->dropped = count_get(&dropped);
    if (histories_ran_out)
        about->note = "so many locks have collided that some have histograms by class only";
    slab_pin();
    return locks.slots;
}

static bool read_lock(void *context, size_t slot, struct row *row)
{
    const struct table *table = context;
    gctop_lock *lock = slab_at(&locks, slot);
    if (!lock)
        return false;
    row->serial = count_get(&lock->item.serial);
    row->destroyed = lock->destroyed;
    if (lock->id)
        row_text(row, LOCK_ID, lock->id);
    else if (row->wants_text)
        row_format(row, LOCK_ID, "#%" PRIu64, row->serial);
    if (lock->lock_class)
        row_text(row, LOCK_CLASS, lock->lock_class->name);
    if (lock->owner && (*lock->owner->name || row->destroyed))
        row_text(row, LOCK_OWNER, *lock->owner->name ? lock->owner->name : NO_OWNER);
    lockstat_read(&lock->counts, row);
    const struct stored_history *stored = lock->history;
    row->history = stored ? &stored->history : NULL;
    for (size_t i = 0; LOCK_EXTRA + i < table->column_count; i++)
        if (lock->known_extras >> i & 1 &&
            (!row->destroyed || columns[LOCK_EXTRA + i].type == COLUMN_COUNTER))
            row_number(row, LOCK_EXTRA + i, count_get(&lock->extras[i]));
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

struct table *locks_table(void)
{
    static struct table table = {.columns = columns,
                                 .column_count = LOCK_EXTRA,
                                 .context = &table,
                                 .begin = begin,
                                 .read = read_lock,
                                 .finish = name_holder,
                                 .site_name = name_site,
                                 .end = end};
    return &table;
}

void locks_limit(size_t count)
{
    slab_lock();
    lock_limit = count;
    slab_unlock();
}

void locks_clear(void)
{
    slab_lock();
    for (size_t slot = 0; slot < locks.slots; slot++) {
        gctop_lock *lock = slab_at(&locks, slot);
        if (!lock)
            continue;
        memset(&lock->counts, 0, sizeof lock->counts);
        if (lock->history)
            memset(&lock->history->history, 0, sizeof lock->history->history);
        for (size_t i = 0; i < MAX_LOCK_EXTRAS; i++)
            if (columns[LOCK_EXTRA + i].type == COLUMN_COUNTER)
                count_set(&lock->extras[i], 0);
    }
    slab_unlock();
}
