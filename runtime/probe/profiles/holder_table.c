#include "runtime/probe/profiles/holder_table.h"

#include <inttypes.h>

#include "runtime/probe/base/slab.h"
#include "runtime/probe/base/utf8.h"

enum { ID, LOCK, CLASS, INSTANCE, SITE, STACK, THREAD, CAUSED_WAIT, HOLDS, HOLD_TIME };

static const struct column columns[] = {
    [ID] = {.key = "id"},
    [LOCK] = {.key = "lock"},
    [CLASS] = {.key = "lock_class"},
    [INSTANCE] = {.key = "lock_id"},
    [SITE] = {.key = "site"},
    [STACK] = {.key = "stack", .type = COLUMN_STACK},
    [THREAD] = {.key = "thread"},
    [CAUSED_WAIT] = {.key = "caused_wait_ns", .type = COLUMN_COUNTER},
    [HOLDS] = {.key = "holds", .type = COLUMN_COUNTER},
    [HOLD_TIME] = {.key = "hold_ns", .type = COLUMN_COUNTER},
};

struct holder {
    struct keyed_row keyed;
    uint32_t stack;
    uint32_t instances; /* in the row for a whole class: how many have rows of their own */
    uint64_t id, caused_wait_ns, holds, hold_ns;
    char lock_class[MAX_TEXT_BYTES], lock_id[MAX_TEXT_BYTES], lock[128], thread[64];
};

static bool evict(void *row, void *others)
{
    ((struct holder *)others)->caused_wait_ns += ((struct holder *)row)->caused_wait_ns;
    return true;
}

static uint64_t key_of(const struct holder_charge *charge, uint64_t stack, const char *lock_id)
{
    uint64_t key = hash_combine(text_hash(charge->lock_class), stack);
    return lock_id ? hash_combine(key, text_hash(lock_id)) : key;
}

static struct holder *use_row(struct holder_table *holders, const struct holder_charge *charge,
                              const char *lock_id)
{
    bool is_new;
    struct holder *holder = keyed_rows_use(&holders->rows, key_of(charge, charge->stack, lock_id),
                                           clock_now_ns(), &is_new);
    if (!is_new)
        return holder;
    holder->stack = charge->stack;
    holder->id = key_of(charge, stack_store_hash(holders->stacks, charge->stack), lock_id);
    utf8_copy(holder->lock_class, sizeof holder->lock_class, charge->lock_class);
    if (lock_id)
        utf8_copy(holder->lock_id, sizeof holder->lock_id, lock_id);
    if (charge->lock && lock_id == charge->lock_id)
        utf8_copy(holder->lock, sizeof holder->lock, charge->lock);
    return holder;
}

static struct holder *row_to_charge(struct holder_table *holders,
                                    const struct holder_charge *charge)
{
    if (charge->lock_id &&
        !keyed_rows_find(&holders->rows, key_of(charge, charge->stack, charge->lock_id))) {
        struct holder *whole_class = use_row(holders, charge, NULL);
        if (!whole_class || !whole_class->keyed.key || whole_class->instances == HOLDER_INSTANCES)
            return whole_class;
        whole_class->instances++;
    }
    return use_row(holders, charge, charge->lock_id);
}

void holder_table_charge(struct holder_table *holders, const struct holder_charge *charge)
{
    slab_lock();
    struct holder *holder = row_to_charge(holders, charge);
    if (holder)
        holder->caused_wait_ns += charge->caused_wait_ns;
    if (holder && holder->keyed.key) {
        holder->holds += charge->holds;
        holder->hold_ns += charge->hold_ns;
        if (charge->thread)
            utf8_copy(holder->thread, sizeof holder->thread, charge->thread);
    }
    slab_unlock();
}

static size_t begin(void *context, bool wanted)
{
    (void)wanted;
    slab_lock();
    size_t count = ((struct holder_table *)context)->rows.count;
    slab_unlock();
    return count;
}

static void fill_texts(const struct holder_table *holders, const struct holder *holder,
                       struct row *row)
{
    if (!holder->keyed.key) {
        row_text(row, ID, "others");
        row_text(row, LOCK, "(other holders)");
        return;
    }
    row_format(row, ID, "%016" PRIx64, holder->id);
    row_format(row, CLASS, "%s", holder->lock_class);
    if (*holder->lock_id)
        row_format(row, INSTANCE, "%s", holder->lock_id);
    if (*holder->lock)
        row_format(row, LOCK, "%s", holder->lock);
    else
        row_format(row, LOCK, "%s%s%s", holder->lock_class, *holder->lock_id ? " " : "",
                   holder->lock_id);
    if (*holder->thread)
        row_format(row, THREAD, "%s", holder->thread);
    row_text(row, SITE, stack_store_site(holders->stacks, holder->stack));
    stack_store_fill(holders->stacks, holder->stack, row, STACK);
}

static bool read_holder(void *context, size_t slot, struct row *row)
{
    const struct holder_table *holders = context;
    slab_lock();
    const struct holder *holder = keyed_rows_at(&holders->rows, slot);
    bool charged = holder && holder->caused_wait_ns;
    if (charged) {
        row->serial = holder->keyed.key | 1;
        row_number(row, CAUSED_WAIT, holder->caused_wait_ns);
        if (holder->holds)
            row_number(row, HOLDS, holder->holds);
        if (holder->hold_ns)
            row_number(row, HOLD_TIME, holder->hold_ns);
        if (row->wants_text)
            fill_texts(holders, holder, row);
    }
    slab_unlock();
    return charged;
}

static void describe(void *context, struct about *about)
{
    const struct holder_table *holders = context;
    slab_lock();
    about->dropped += holders->rows.dropped;
    slab_unlock();
    stack_store_describe(holders->stacks, about);
}

void holder_table_init(struct holder_table *holders, const struct stack_store *stacks)
{
    *holders = (struct holder_table){
        .table = {.columns = columns,
                  .column_count = LENGTH(columns),
                  .context = holders,
                  .begin = begin,
                  .read = read_holder,
                  .describe = describe},
        .stacks = stacks,
        .rows = {.row_bytes = sizeof(struct holder), .evict = evict},
    };
}

void holder_table_clear(struct holder_table *holders)
{
    slab_lock();
    keyed_rows_free(&holders->rows);
    slab_unlock();
}
