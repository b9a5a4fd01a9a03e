#include "runtime/ruby/tables/lock_table.h"

#include <stdio.h>
#include <string.h>

#include "runtime/probe/counters/sites.h"

enum { MAX_LINES = 1024 };

static const char *const class_names[] = {"Mutex", "Monitor", "GVL"};
static const struct column columns[] = {
    LOCK_COLUMNS,
    {.key = "ruby.hold_ns",
     .type = COLUMN_COUNTER,
     .label = "HOLD",
     .unit = "ns",
     .help =
         "Time for which some thread held the GVL. Near 100%, the process can run no more Ruby.",
     .priority = 4},
    {.key = "ruby.hog_wait_ns",
     .type = COLUMN_COUNTER,
     .label = "HOGGED",
     .unit = "ns",
     .help = "The part of the wait for the GVL in which a thread that hardly uses it waited for "
             "one that takes most of it.",
     .priority = 7},
};

struct lock gvl_lock = {.lock_class = CLASS_GVL};
/* The last two take the lines that found no room, one for each class. */
static struct lock locks[MAX_LINES + 2];
static _Atomic size_t lock_count;
static unsigned generation;
static atomic_bool gvl_shown;
static void (*read_gvl)(struct row *row);
/* For Ractors, each of which has a GVL of its own. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static struct lock *search(enum lock_class lock_class, uint64_t place)
{
    for (struct lock *lock = locks, *end = locks + lock_count; lock < end; lock++)
        if (count_get(&lock->place) == place && lock->lock_class == lock_class)
            return lock;
    return NULL;
}

struct lock *lock_table_line(enum lock_class lock_class, uint64_t place)
{
    struct lock *lock = search(lock_class, place);
    if (lock)
        return lock;
    pthread_mutex_lock(&mutex);
    if (lock_count >= MAX_LINES)
        place = GCTOP_UNKNOWN; /* which sites_name calls "(other sites)" */
    if (!(lock = search(lock_class, place))) {
        lock = &locks[lock_count];
        lock->lock_class = lock_class;
        count_set(&lock->place, place);
        lock_count++;
    }
    pthread_mutex_unlock(&mutex);
    return lock;
}

void lock_wait_begin(struct lock_wait *wait, enum lock_class lock_class, struct call_site lines)
{
    struct lock *lock = lock_table_line(lock_class, lines.caller);
    wait->generation = generation;
    wait->began_ns = lockstat_wait_begin(&lock->counts, &lock->history, lines.application);
    count_set(&wait->site, lines.application);
    wait->lock = lock;
}

static struct lock *take_lock(struct lock_wait *wait)
{
    struct lock *lock = wait->lock;
    if (lock)
        wait->lock = NULL;
    /* A fiber's wait can outlast a fork. */
    return wait->generation == generation ? lock : NULL;
}

void lock_wait_end(struct lock_wait *wait)
{
    struct lock *lock = take_lock(wait);
    if (lock)
        lockstat_wait_end(&lock->counts, &lock->history, count_get(&wait->site), wait->began_ns);
}

void lock_wait_cancel(struct lock_wait *wait)
{
    struct lock *lock = take_lock(wait);
    if (lock) {
        lockstat_wait_end(&lock->counts, NULL, 0, wait->began_ns);
        atomic_fetch_sub(&lock->counts.collisions, 1);
    }
}

void lock_table_clear(void)
{
    memset(locks, 0, lock_count * sizeof *locks);
    gvl_lock = (struct lock){.lock_class = CLASS_GVL};
    lock_count = 0;
    generation++;
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void lock_table_begin_round(void)
{
    gvl_lock.is_sampled = true;
    for (struct lock *lock = locks, *end = locks + lock_count; lock < end; lock++) {
        lock->sampled_waiters = 0;
        lock->holder[0] = '\0';
    }
}

void lock_table_add_sample(struct lock *lock, uint64_t site, uint64_t wait_ns)
{
    lock->is_sampled = true;
    lock->sampled_waiters++;
    count_add(&lock->counts.wait_ns, wait_ns);
    if (site)
        lockstat_charge_site(&lock->history, site, 0, wait_ns);
}

const char *lock_class_name(const struct lock *lock)
{
    return class_names[lock->lock_class];
}

const char *lock_id(const struct lock *lock)
{
    return lock == &gvl_lock ? "GVL" : sites_name(count_get(&lock->place));
}

const char *lock_label(const struct lock *lock, char label[static MAX_TEXT_BYTES])
{
    snprintf(label, MAX_TEXT_BYTES, lock == &gvl_lock ? "%s" : "%s %s", lock_class_name(lock),
             lock_id(lock));
    return label;
}

void lock_describe_waiter(const struct lock *lock, struct row *thread)
{
    char label[MAX_TEXT_BYTES];
    row_text(thread, THREAD_STATE, "waiting");
    if (!thread->wants_text)
        return;
    row_format(thread, THREAD_WAITING_ON, "%s", lock_label(lock, label));
    row_text(thread, THREAD_LOCK_CLASS, lock_class_name(lock));
    row_text(thread, THREAD_LOCK_ID, lock_id(lock));
}

void lock_wait_describe(const struct lock_wait *wait, struct row *thread)
{
    const struct lock *lock = wait->lock;
    if (!lock)
        return;
    lock_describe_waiter(lock, thread);
    row_text(thread, THREAD_SITE, sites_name(count_get(&wait->site)));
}

void lock_table_show_gvl(bool shown)
{
    gvl_shown = shown;
}

static size_t begin(void *context, bool wanted)
{
    (void)context, (void)wanted;
    return 1 + lock_count;
}

static void read_line(const struct lock *lock, struct row *row)
{
    row_number(row, LOCK_WAITERS, row->cells[LOCK_WAITERS].number + lock->sampled_waiters);
    row_text(row, LOCK_HOLDER, *lock->holder ? lock->holder : NULL);
    /* A lock that is free is taken unseen, and samples do not tell how often one is waited for. */
    row->known &= ~(1u << LOCK_TRIES);
    if (!count_get(&lock->counts.collisions))
        row->known &= ~(1u << LOCK_COLLISIONS | 1u << LOCK_MAX);
}

static bool read_row(void *context, size_t slot, struct row *row)
{
    (void)context;
    struct lock *lock = slot ? &locks[slot - 1] : &gvl_lock;
    bool was_awaited = count_get(&lock->counts.collisions) ||
                       (lock->is_sampled && count_get(&lock->counts.wait_ns));
    if (slot ? !was_awaited : !gvl_shown)
        return false;
    row->serial = slot + 1;
    row->history = &lock->history;
    row_text(row, LOCK_CLASS, lock_class_name(lock));
    row_text(row, LOCK_ID, lock_id(lock));
    lockstat_read(&lock->counts, row);
    if (slot) {
        read_line(lock, row);
        return true;
    }
    row_text(row, LOCK_KIND, "global");
    if (lock->is_sampled)
        row_number(row, LOCK_HOG_WAIT, count_get(&lock->hog_wait_ns));
    read_gvl(row);
    return true;
}

static const char *name_site(void *context, uint64_t site)
{
    (void)context;
    return sites_name(site);
}

void lock_table_init(struct agent *agent, void (*gvl_reader)(struct row *row))
{
    static const struct table table = {.columns = columns,
                                       .column_count = LENGTH(columns),
                                       .begin = begin,
                                       .read = read_row,
                                       .site_name = name_site};
    agent->tables[TABLE_LOCKS] = &table;
    read_gvl = gvl_reader;
}
