/* The table of locks: the region's slots, then a row for each site's tally of recycled ones. */
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/native/server/tables/view.h"

enum { RECYCLING_PATIENCE_MS = 50 };

static size_t begin(void *context, bool wanted)
{
    struct view *view = context;
    struct region *region = view->region;
    view->wants_classes = wanted;
    region->reading = true;
    /* A thread that was stopped half way through must not hold up the answer. */
    for (int i = 0; region->recycling && !view->ended && i < RECYCLING_PATIENCE_MS; i++)
        usleep(1000);
    view->slot_count = region_end(&region->locks_used, view->names.lock_slots);
    return view->slot_count + region_end(&region->sites_used, REGION_SITES);
}

static const char *explain_dropped(const struct region *region)
{
    switch (count_get(&region->limited_by)) {
    case LIMITED_BY_ADDRESS_SPACE:
        return "under ulimit -v only 65,536 locks are counted; GCTOP_MAX_LOCKS raises that";
    case LIMITED_BY_FILE_SIZE:
        return "the limit on file size (ulimit -f) leaves no room to count the other locks";
    default:
        return "there are more locks than GCTOP_MAX_LOCKS, and the rest are not counted";
    }
}

static void end(void *context)
{
    struct view *view = context;
    struct region *region = view->region;
    struct about *about = &view->agent.about[TABLE_LOCKS];
    region->reading = false;
    about->dropped = count_get(&region->dropped_locks);
    about->lower_bound = about->dropped;
    if (about->dropped)
        about->note = explain_dropped(region);
    else if (!count_get(&region->locks_used))
        about->note =
            "no pthread or C11 lock has been used; spin locks and bare futexes are unseen";
    else if (view->names.lacks_lines)
        about->note = "some sites have no line: install the debug symbols, or build with -g";
    else
        about->note = "waits on spin locks, semaphores and bare futexes are not counted";
}

static void add_site(struct view *view, uint64_t site, uint64_t count, uint64_t wait_ns)
{
    lockstat_charge_site(&view->history, names_same_site(&view->names, site), count, wait_ns);
}

/* A copy, in which the sites of one line are one, and which has the waits still in progress. */
static void read_history(struct view *view, size_t number, size_t slot, struct row *row)
{
    bool stored = number && number < REGION_HISTORIES;
    bool waited_for = slot && row->cells[LOCK_WAITERS].number;
    if (!view->wants_classes || !(stored || waited_for))
        return;
    memset(&view->history, 0, sizeof view->history);
    row->history = &view->history;
    if (stored) {
        const struct lock_history *history = &view->region->histories[number];
        memcpy(view->history.hist, history->hist, sizeof history->hist);
        for (const struct lock_site *at = history->sites; at < history->sites + LOCK_SITES; at++)
            if (count_get(&at->count))
                add_site(view, count_get(&at->site), count_get(&at->count),
                         count_get(&at->wait_ns));
    }
    for (size_t i = 0; waited_for && i < view->waiter_count; i++)
        if (view->waiters[i].lock == slot)
            add_site(view, view->waiters[i].site, 1, view->waiters[i].waited_ns);
}

static bool read_tally(struct view *view, size_t number, struct row *row)
{
    struct region_site *site = &view->region->sites[number];
    if (!(count_get(&site->tally.taken) || count_get(&site->tally.collisions) || site->history))
        return false;
    row->destroyed = true;
    row_text(row, LOCK_CLASS, view->wants_classes ? names_site(&view->names, number) : "");
    row_text(row, LOCK_OWNER, NO_OWNER);
    lockstat_read(&site->tally, row);
    read_history(view, site->history, 0, row);
    return true;
}

static bool read_lock(void *context, size_t slot, struct row *row)
{
    struct view *view = context;
    if (slot >= view->slot_count)
        return read_tally(view, slot - view->slot_count, row);
    struct region_lock *lock = &view->region->locks[slot];
    uint64_t address = atomic_load_explicit(&lock->address, memory_order_acquire);
    if (!slot || !address)
        return false;
    char id[MAX_TEXT_BYTES];
    row->serial = (address | DESTROYED) ^ (uint64_t)lock->origin << 48;
    row->destroyed = address & DESTROYED;
    row_text(row, LOCK_CLASS, view->wants_classes ? names_lock_class(&view->names, slot) : "");
    if (row->destroyed)
        row_text(row, LOCK_OWNER, NO_OWNER);
    else if (row->wants_text)
        row_format(row, LOCK_ID, "%s", names_lock_id(&view->names, slot, id));
    lockstat_read(&lock->counts, row);
    read_history(view, lock->history, slot, row);
    return true;
}

/* Where the kernel forbids reading the lock itself, it is whom the newest waiter found there. */
static void name_holder(void *context, size_t slot, struct row *row)
{
    struct view *view = context;
    const struct waiter *newest = NULL;
    for (size_t i = 0; i < view->waiter_count && row->cells[LOCK_WAITERS].number; i++)
        if (view->waiters[i].lock == slot &&
            (!newest || view->waiters[i].waited_ns < newest->waited_ns))
            newest = &view->waiters[i];
    if (!newest)
        return;
    pid_t holder = newest->holder;
    struct iovec field = {(void *)(uintptr_t)newest->owner_address, sizeof holder};
    if (!view->ended)
        process_vm_readv(newest->tid, &(struct iovec){&holder, sizeof holder}, 1, &field, 1, 0);
    char text[64];
    if (holder > 0)
        row_format(row, LOCK_HOLDER, "%s", threads_describe(view, holder, text));
}

static void write_detail(void *context, size_t slot, struct json_writer *out)
{
    struct view *view = context;
    const struct region_lock *lock = &view->region->locks[slot];
    json_begin_object(out, "fields");
    json_write_text(out, "storage", lock->is_static ? "static" : "heap or stack");
    json_write_text(out, "initialised or first taken", names_site(&view->names, lock->origin));
    json_end_object(out);
}

static const char *name_site(void *context, uint64_t site)
{
    return names_site(&((struct view *)context)->names, site);
}

void locks_init(struct view *view)
{
    static const struct column columns[] = {LOCK_COLUMNS};
    view->locks = (struct table){columns,     LENGTH(columns), view,      begin, read_lock,
                                 name_holder, write_detail,    name_site, end};
    view->agent.tables[TABLE_LOCKS] = &view->locks;
}
