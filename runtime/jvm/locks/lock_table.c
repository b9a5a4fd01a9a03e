#include "runtime/jvm/locks/lock_table.h"

#include <stdlib.h>

#include "runtime/jvm/locks/instances.h"
#include "runtime/jvm/locks/lock_waits.h"
#include "runtime/jvm/threads/thread_table.h"
#include "runtime/probe/base/slots.h"

static const struct table *counted_locks;
static const struct thread *threads;
static const struct virtual_waits *virtuals;
/* The blocked threads, in order of their locks' hashes. */
static const struct thread *by_lock[MAX_SLOTS];
static size_t blocked_count;

static int compare_locks(const void *a, const void *b)
{
    uint32_t first = (*(const struct thread *const *)a)->lock_hash;
    uint32_t second = (*(const struct thread *const *)b)->lock_hash;
    return (first > second) - (first < second);
}

void lock_table_show(const struct thread_sample *sample, const struct virtual_waits *virtual_waits)
{
    threads = sample->threads;
    virtuals = virtual_waits;
    blocked_count = 0;
    for (size_t slot = 0; slot < sample->count; slot++)
        if (threads[slot].state == BLOCKED)
            by_lock[blocked_count++] = &threads[slot];
    qsort(by_lock, blocked_count, sizeof(struct thread *), compare_locks);
}

static uint32_t hash_of(const struct row *lock)
{
    const char *id = lock->destroyed ? NULL : row_get_text(lock, LOCK_ID);
    return id ? (uint32_t)strtoul(id + 1, NULL, 16) : 0;
}

/* Returns a lock's holder, or NULL, and counts the waiters that no event told of. */
static const struct thread *look_up(uint32_t hash, uint64_t *waiters)
{
    const struct thread *holder = NULL;
    size_t low = 0, high = hash ? blocked_count : 0;
    for (size_t end = high; low < end;) {
        size_t middle = (low + end) / 2;
        if (by_lock[middle]->lock_hash < hash)
            low = middle + 1;
        else
            end = middle;
    }
    for (; low < high && by_lock[low]->lock_hash == hash; low++) {
        *waiters += by_lock[low]->sampled_wait.lock != NULL;
        holder = by_lock[low]->holder_slot >= 0 ? &threads[by_lock[low]->holder_slot] : holder;
    }
    for (size_t i = 0; virtuals && i < virtuals->count; i++)
        if (virtuals->all[i].member.lock_hash == hash && virtuals->all[i].member.state == BLOCKED)
            *waiters += virtuals->all[i].waiters;
    return holder;
}

static bool read_lock(void *context, size_t slot, struct row *row)
{
    if (!counted_locks->read(context, slot, row))
        return false;
    /* The JVM tells only of the tries that failed. */
    row->known &= ~(1u << LOCK_TRIES);
    const struct thread *holder = look_up(hash_of(row), &row->cells[LOCK_WAITERS].number);
    if (holder)
        row_text(row, LOCK_HOLDER, holder->name);
    return true;
}

static void write_detail(void *context, size_t slot, struct json_writer *out)
{
    struct row row;
    (void)context;
    const struct thread *holder =
        table_read(counted_locks, slot, true, &row) ? look_up(hash_of(&row), &(uint64_t){0}) : NULL;
    if (!holder)
        return;
    json_begin_object(out, "fields");
    json_write_text(out, "stack of its holder", holder->name);
    json_end_object(out);
    thread_table_write_stack(holder->stack, out);
}

static void describe(void *context, struct about *about)
{
    (void)context;
    about->dropped = instances_dropped() + lock_waits_dropped();
}

const struct table *lock_table_init(void)
{
    static struct table locks;
    counted_locks = locks_table();
    locks = *counted_locks;
    locks.read = read_lock;
    locks.detail = write_detail;
    locks.describe = describe;
    return &locks;
}
