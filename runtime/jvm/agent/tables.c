#include "runtime/jvm/agent/tables.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/jvm/locks/lock_waits.h"
#include "runtime/jvm/threads/thread_list.h"
#include "runtime/probe/base/slots.h"

static const struct sample empty, *shown = &empty;

/* Indexes into the sample: the threads that wait in the application, and those that are blocked. */
static const struct thread *by_site[MAX_SLOTS], *by_lock[MAX_SLOTS];
static size_t by_site_count, by_lock_count;
static const struct table *counted_locks;

static int compare_sites(const void *a, const void *b)
{
    return strcmp((*(const struct thread *const *)a)->site,
                  (*(const struct thread *const *)b)->site);
}

static int compare_locks(const void *a, const void *b)
{
    uint32_t first = (*(const struct thread *const *)a)->lock_hash;
    uint32_t second = (*(const struct thread *const *)b)->lock_hash;
    return (first > second) - (first < second);
}

void tables_show(const struct sample *sample)
{
    shown = sample ? sample : &empty;
    by_site_count = by_lock_count = 0;
    for (const struct thread *at = shown->threads; at < shown->threads + shown->thread_count;
         at++) {
        if (at->state != UNSEEN && at->site_is_known && at->site_is_application)
            by_site[by_site_count++] = at;
        if (at->state == BLOCKED)
            by_lock[by_lock_count++] = at;
    }
    qsort(by_site, by_site_count, sizeof(struct thread *), compare_sites);
    qsort(by_lock, by_lock_count, sizeof(struct thread *), compare_locks);
}

static const char *waiting_on(const struct thread *thread, char text[static MAX_TEXT_BYTES])
{
    if (!*thread->lock_class || thread->state <= IN_NATIVE)
        return NULL;
    snprintf(text, MAX_TEXT_BYTES, "%s " INSTANCE_ID, thread->lock_class, thread->lock_hash);
    return text;
}

static const char *site_of(const struct thread *thread)
{
    return thread->site_is_known && *thread->site ? thread->site : NULL;
}

static const char *state_of(const struct thread *thread)
{
    static const char *const names[] = {NULL,      "running", "native",
                                        "blocked", "waiting", "sleeping"};
    /* Java calls a thread runnable while it waits inside the JVM, as for a class's initializer. */
    if (thread->state == RUNNING && !thread->moved)
        return "in JVM";
    return thread->deadlocked ? "deadlocked" : names[thread->state];
}

static void write_stack(uint64_t thread_id, struct json_writer *out)
{
    if (!thread_id || shown->stack.thread_id != thread_id)
        return;
    json_begin_array(out, "stack");
    for (size_t i = 0; i < shown->stack.depth; i++)
        json_write_text(out, NULL, shown->stack.frames[i]);
    json_end_array(out);
}

/* Threads */

static size_t begin_threads(void *context, bool wanted)
{
    (void)context, (void)wanted;
    return shown->thread_count;
}

static bool read_thread(void *context, size_t slot, struct row *row)
{
    (void)context;
    const struct thread *thread = &shown->threads[slot];
    char text[MAX_TEXT_BYTES];
    if (thread->state == UNSEEN)
        return false;
    row->serial = thread->id;
    if (row->wants_text) {
        row_format(row, THREAD_ID, "%" PRIu64, thread->id);
        if (waiting_on(thread, text))
            row_format(row, THREAD_WAITING_ON, "%s", text);
    }
    row_text(row, THREAD_NAME, thread->name);
    row_text(row, THREAD_STATE, state_of(thread));
    row_text(row, THREAD_SITE, site_of(thread));
    if (thread->cpu_ns != GCTOP_UNKNOWN)
        row_number(row, THREAD_CPU, thread->cpu_ns);
    if (thread->allocated_bytes != GCTOP_UNKNOWN)
        row_number(row, THREAD_ALLOCATED, thread->allocated_bytes);
    row_number(row, THREAD_WAIT, lock_waits_total_ns(thread->id) + thread->sampled_wait.total_ns);
    return true;
}

static void detail_thread(void *context, size_t slot, struct json_writer *out)
{
    (void)context;
    const struct thread *thread = &shown->threads[slot];
    if (thread->state == BLOCKED && *thread->holder) {
        json_begin_object(out, "fields");
        json_write_text(out, "lock held by", thread->holder);
        json_end_object(out);
    }
    write_stack(thread->id, out);
}

/* Waits: a row lies in the slot of its first thread in `by_site`. */

enum { WAIT_ID, WAIT_NAME, WAIT_WAITING_ON, WAIT_THREADS };

static size_t begin_waits(void *context, bool wanted)
{
    (void)context;
    return wanted ? by_site_count : 0;
}

static bool read_wait(void *context, size_t slot, struct row *row)
{
    (void)context;
    const struct thread *first = by_site[slot];
    char text[MAX_TEXT_BYTES];
    if (slot && compare_sites(&by_site[slot - 1], &first) == 0)
        return false;
    size_t end = slot;
    bool same_lock = true;
    for (; end < by_site_count && compare_sites(&by_site[end], &first) == 0; end++)
        same_lock &= by_site[end]->lock_hash == first->lock_hash;
    row_text(row, WAIT_ID, first->site);
    row_text(row, WAIT_NAME, first->name);
    row_format(row, WAIT_WAITING_ON, "%s",
               !waiting_on(first, text) ? state_of(first)
               : same_lock              ? text
                                        : first->lock_class);
    row_number(row, WAIT_THREADS, end - slot);
    return true;
}

/* Locks: the probe's table, with what only the sample knows. */

/* The threads that wait for a lock start here in `by_lock`, and end where its hash does. */
static size_t first_waiter(const struct row *lock, uint32_t *hash)
{
    const char *id = by_lock_count ? row_get_text(lock, LOCK_ID) : NULL;
    size_t low = 0, high = by_lock_count;
    if (!id || lock->destroyed)
        return by_lock_count;
    *hash = (uint32_t)strtoul(id + 1, NULL, 16);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (by_lock[middle]->lock_hash < *hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool read_lock(void *context, size_t slot, struct row *row)
{
    if (!counted_locks->read(context, slot, row))
        return false;
    /* The JVM tells only of the tries that failed. */
    row->known &= ~(1u << LOCK_TRIES);
    uint32_t hash = 0;
    for (size_t i = first_waiter(row, &hash); i < by_lock_count && by_lock[i]->lock_hash == hash;
         i++) {
        row->cells[LOCK_WAITERS].number += by_lock[i]->sampled_wait.lock != NULL;
        if (*by_lock[i]->holder)
            row_text(row, LOCK_HOLDER, by_lock[i]->holder);
    }
    return true;
}

static void detail_lock(void *context, size_t slot, struct json_writer *out)
{
    struct row row;
    uint32_t hash = 0;
    (void)context;
    size_t at =
        table_read(counted_locks, slot, true, &row) ? first_waiter(&row, &hash) : by_lock_count;
    if (at == by_lock_count || by_lock[at]->lock_hash != hash || !by_lock[at]->holder_id)
        return;
    json_begin_object(out, "fields");
    json_write_text(out, "stack of its holder", by_lock[at]->holder);
    json_end_object(out);
    write_stack(by_lock[at]->holder_id, out);
}

void tables_init(struct agent *agent)
{
    static const struct column thread_columns[] = {THREAD_COLUMNS};
    static const struct column wait_columns[] = {
        {"id"}, {"name"}, {"waiting_on"}, {"threads", COLUMN_GAUGE}};
    static const struct table threads = {thread_columns, LENGTH(thread_columns),
                                         NULL,           begin_threads,
                                         read_thread,    .detail = detail_thread};
    static const struct table waits = {wait_columns, LENGTH(wait_columns), NULL, begin_waits,
                                       read_wait};
    static struct table locks;
    counted_locks = locks_table();
    locks = *counted_locks;
    locks.read = read_lock;
    locks.detail = detail_lock;
    agent->tables[TABLE_THREADS] = &threads;
    agent->tables[TABLE_WAITS] = &waits;
    agent->tables[TABLE_LOCKS] = &locks;
}

/* Deadlocks */

static const struct thread *next_in_cycle(const struct thread *thread)
{
    size_t at = thread_list_find(shown->threads, shown->thread_count, thread->holder_id);
    return at < shown->thread_count && shown->threads[at].deadlocked ? &shown->threads[at] : NULL;
}

/* The JVM also reports threads that only wait for a cycle. A cycle is told from its lowest id. */
static bool leads_a_cycle(const struct thread *thread)
{
    const struct thread *at = thread->deadlocked ? next_in_cycle(thread) : NULL;
    for (size_t steps = 0; at && at->id > thread->id && steps < by_lock_count; steps++)
        at = next_in_cycle(at);
    return at == thread;
}

static void write_cycle(const struct thread *first, struct json_writer *out)
{
    const struct thread *at = first;
    json_begin_object(out, NULL);
    json_begin_array(out, "cycle");
    do {
        char text[MAX_TEXT_BYTES];
        json_begin_object(out, NULL);
        json_write_text(out, "thread", at->name);
        json_write_text(out, "waiting_on", waiting_on(at, text));
        json_write_text(out, "site", site_of(at));
        json_end_object(out);
    } while ((at = next_in_cycle(at)) && at != first);
    json_end_array(out);
    json_end_object(out);
}

void tables_write_deadlocks(struct json_writer *out)
{
    size_t count = 0;
    for (size_t i = 0; i < by_lock_count; i++) {
        if (!leads_a_cycle(by_lock[i]))
            continue;
        if (!count++)
            json_begin_array(out, "deadlocks");
        write_cycle(by_lock[i], out);
    }
    if (count)
        json_end_array(out);
}
