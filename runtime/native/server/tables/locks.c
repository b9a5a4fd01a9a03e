#include "runtime/native/server/tables/locks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/native/server/tables/sampling.h"
#include "runtime/native/server/tables/waiters.h"

enum { RECYCLING_PATIENCE_MS = 50 };

enum { WORD_SLOTS = 64 };

/* Any change of a row changes this. The agent's own fast path can spare no instruction to say so.
 */
static uint32_t fingerprint(const struct lock_counts *counts, uint64_t identity)
{
    uint64_t sum = count_get(&counts->taken) + count_get(&counts->collisions) +
                   count_get(&counts->wait_ns) + count_get(&counts->pending) + identity;
    return sum * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static uint64_t first_bits(size_t count, size_t first)
{
    return count <= first                ? 0
           : count - first >= WORD_SLOTS ? UINT64_MAX
                                         : (UINT64_C(1) << (count - first)) - 1;
}

static uint64_t take_changes(void *context, size_t word)
{
    struct view *view = context;
    const struct region *region = view->region;
    size_t first = word * WORD_SLOTS;
    if (first < LOCKS_FIRST_TALLY)
        return first_bits(view->sampler.locks.count, first);
    size_t end = first < LOCKS_FIRST_SLOT ? LOCKS_FIRST_TALLY + view->tally_count
                                          : LOCKS_FIRST_SLOT + view->slot_count;
    uint64_t changes = 0;
    for (size_t slot = first; slot < first + WORD_SLOTS && slot < end; slot++) {
        uint32_t print;
        if (first < LOCKS_FIRST_SLOT) {
            print = fingerprint(&region->sites[slot - LOCKS_FIRST_TALLY].tally, 0);
        } else {
            const struct region_lock *lock = &region->locks[slot - LOCKS_FIRST_SLOT];
            /* The processor does not fetch ahead across pages by itself. */
            __builtin_prefetch(lock + WORD_SLOTS, 0, 0);
            print = fingerprint(&lock->counts,
                                count_get(&lock->address) << 20 ^ lock->origin * UINT64_C(0x10001));
        }
        changes |= (uint64_t)(view->fingerprints[slot] != print) << (slot - first);
        view->fingerprints[slot] = print;
    }
    return changes;
}

/* Nothing is named, and no debug information loaded, until some poll has asked for rows. */
static size_t begin(void *context, bool wanted)
{
    struct view *view = context;
    struct region *region = view->region;
    if (wanted && !view->wants_classes) {
        view->wants_classes = true;
        view->fingerprints = calloc(LOCKS_FIRST_SLOT + view->names.lock_slots, sizeof(uint32_t));
        view->locks.take_changes = view->fingerprints ? take_changes : NULL;
    }
    region->reading = true;
    /* A thread that was stopped half way through must not hold up the answer. */
    for (int i = 0; region->recycling && !view->ended && i < RECYCLING_PATIENCE_MS; i++)
        usleep(1000);
    view->slot_count = region_end(&region->locks_used, view->names.lock_slots);
    view->tally_count = region_end(&region->sites_used, REGION_SITES);
    return LOCKS_FIRST_SLOT + view->slot_count;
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

static const char *choose_note(const struct view *view)
{
    const struct region *region = view->region;
    bool has_locks = count_get(&region->locks_used), is_sampled = !view->remote.refusal;
    if (count_get(&region->dropped_locks))
        return explain_dropped(region);
    if (!has_locks)
        return is_sampled ? "no pthread or C11 lock has been used; sleep on others is sampled, and "
                            "spinning is not seen"
                          : "no pthread or C11 lock has been used; spin locks, semaphores and bare "
                            "futexes are unseen";
    if (view->names.sites.lacks_lines)
        return is_sampled ? "some sites have no line: install the debug symbols, or build with -g"
                          : "only pthread locks are seen; for lines, install the debug symbols or "
                            "build with -g";
    if (!is_sampled)
        return "waits on spin locks, semaphores and bare futexes are not counted";
    return view->sampler.locks.count ? "rows with no tries are sampled time asleep" : NULL;
}

static void end(void *context)
{
    struct view *view = context;
    struct region *region = view->region;
    struct about *about = &view->agent.about[TABLE_LOCKS];
    region->reading = false;
    about->dropped = count_get(&region->dropped_locks);
    about->lower_bound = about->dropped;
    about->note = choose_note(view);
}

/* In the history that is sent, a site is the address of its text, as in the sampler's. */
static void add_site(struct view *view, uint64_t site, uint64_t count, uint64_t wait_ns)
{
    const char *text = sites_text(&view->names.sites, site, ROLE_LOCKING);
    lockstat_charge_site(&view->history, (uintptr_t)text, count, wait_ns);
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
        histogram_merge(&view->history.hist, &history->hist);
        for (const struct lock_site *at = history->sites; at < history->sites + LOCK_SITES; at++)
            if (count_get(&at->count))
                add_site(view, count_get(&at->site), count_get(&at->count),
                         count_get(&at->wait_ns));
    }
    for (size_t i = 0; waited_for && i < view->waiter_count; i++)
        if (view->waiters[i].lock == slot && !view->waiters[i].is_parked)
            add_site(view, view->waiters[i].site, 1, view->waiters[i].waited_ns);
}

static bool read_tally(struct view *view, size_t number, struct row *row)
{
    struct region_site *site = &view->region->sites[number];
    if (!(count_get(&site->tally.taken) || count_get(&site->tally.collisions) || site->history))
        return false;
    row->serial = number + 1;
    row->destroyed = true;
    row_text(row, LOCK_CLASS,
             view->wants_classes ? sites_text(&view->names.sites, number, ROLE_ORIGIN) : "");
    row_text(row, LOCK_OWNER, NO_OWNER);
    lockstat_read(&site->tally, row);
    read_history(view, site->history, 0, row);
    return true;
}

static bool read_lock(void *context, size_t slot, struct row *row)
{
    struct view *view = context;
    if (slot < LOCKS_FIRST_TALLY)
        return !sampling_is_merged(view, slot) &&
               view->sampler.locks.table.read(&view->sampler.locks, slot, row);
    if (slot < LOCKS_FIRST_SLOT)
        return slot - LOCKS_FIRST_TALLY < view->tally_count &&
               read_tally(view, slot - LOCKS_FIRST_TALLY, row);
    slot -= LOCKS_FIRST_SLOT;
    struct region_lock *lock = &view->region->locks[slot];
    uint64_t address = atomic_load_explicit(&lock->address, memory_order_acquire);
    if (!slot || !address)
        return false;
    char id[MAX_TEXT_BYTES];
    /* The probe may keep only the low half. */
    row->serial = hash_combine(address | DESTROYED, lock->origin);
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

/* The newest waiter has the best idea of the holder, if the lock itself cannot be read. */
static void name_holder(void *context, size_t slot, struct row *row)
{
    struct view *view = context;
    const struct waiter *newest = NULL;
    char text[64];
    for (size_t i = 0; i < view->waiter_count && slot > LOCKS_FIRST_SLOT; i++)
        if (view->waiters[i].lock == slot - LOCKS_FIRST_SLOT &&
            (!newest || view->waiters[i].waited_ns < newest->waited_ns))
            newest = &view->waiters[i];
    pid_t holder = newest && (newest->is_parked || row->cells[LOCK_WAITERS].number)
                       ? waiters_holder(view, newest)
                       : 0;
    if (holder)
        row_format(row, LOCK_HOLDER, "%s", waiters_describe(view, holder, text));
}

static void write_detail(void *context, size_t slot, struct json_writer *out)
{
    struct view *view = context;
    if (slot < LOCKS_FIRST_TALLY)
        view->sampler.locks.table.detail(&view->sampler.locks, slot, out);
    if (slot < LOCKS_FIRST_SLOT)
        return;
    const struct region_lock *lock = &view->region->locks[slot - LOCKS_FIRST_SLOT];
    json_begin_object(out, "fields");
    json_write_text(out, "storage", lock->is_static ? "static" : "heap or stack");
    json_write_text(out, "initialised or first taken",
                    sites_text(&view->names.sites, lock->origin, ROLE_ORIGIN));
    json_end_object(out);
}

void locks_init(struct view *view)
{
    static const struct column columns[] = {LOCK_COLUMNS};
    view->locks = (struct table){.columns = columns,
                                 .column_count = LENGTH(columns),
                                 .context = view,
                                 .begin = begin,
                                 .read = read_lock,
                                 .finish = name_holder,
                                 .detail = write_detail,
                                 .site_name = view->sampler.locks.table.site_name,
                                 .end = end};
    view->agent.tables[TABLE_LOCKS] = &view->locks;
}
