#include "runtime/probe/api/rows.h"

#include <errno.h>
#include <string.h>

#include "runtime/probe/api/changes.h"
#include "runtime/probe/api/library.h"
#include "runtime/probe/base/slab_index.h"

/* A row holds its first numbers itself, and the others in a record made when one is first set. */
enum { NEAR_NUMBERS = 8, FAR_NUMBERS = MAX_ROW_NUMBERS - NEAR_NUMBERS };

struct gctop_row {
    struct slab_item item;
    atomic_bool changed;
    uint8_t table; /* its place in `tables` */
    _Atomic uint16_t known;
    _Atomic uint32_t far; /* a slot of `far_numbers` + 1, or 0 */
    const char *id;
    const char *_Atomic name;
    count_t numbers[NEAR_NUMBERS];
};

struct far_numbers {
    struct slab_item item;
    count_t numbers[FAR_NUMBERS];
};

struct gctop_table {
    struct table served;
    struct column columns[FIRST_ROW_NUMBER + MAX_ROW_NUMBERS];
    struct slab rows;
    struct slab_index by_id;
    count_t dropped, duplicates;
    struct changes changes;
};

static gctop_table tables[1 + MAX_OWN_TABLES];
static struct slab far_numbers = {.item_bytes = sizeof(struct far_numbers),
                                  .limit = SLAB_MAX_ITEMS};

static void report_change(gctop_row *row)
{
    changes_report(&tables[row->table].changes, &row->item, &row->changed);
}

/* NULL for a far number that has never been set. */
static count_t *number_at(gctop_row *row, int column)
{
    if (column < NEAR_NUMBERS)
        return &row->numbers[column];
    uint32_t far = row->far;
    struct far_numbers *record = far ? (void *)slab_item_at(&far_numbers, far - 1) : NULL;
    return record ? &record->numbers[column - NEAR_NUMBERS] : NULL;
}

static count_t *number_to_write(gctop_row *row, int column)
{
    if (!row || column < 0 || column >= MAX_ROW_NUMBERS)
        return NULL;
    if (column >= NEAR_NUMBERS && !row->far) {
        slab_lock();
        struct far_numbers *record = row->far ? NULL : slab_take(&far_numbers);
        if (record)
            row->far = record->item.slot + 1;
        slab_unlock();
    }
    return number_at(row, column);
}

static void wrote(gctop_row *row, int column)
{
    if (!(atomic_load_explicit(&row->known, memory_order_relaxed) >> column & 1))
        atomic_fetch_or(&row->known, 1u << column);
    if (!changes_are_reported(&row->changed))
        report_change(row);
}

void gctop_row_set(gctop_row *row, int column, uint64_t value)
{
    count_t *number = number_to_write(row, column);
    if (!number)
        return;
    count_set(number, value);
    wrote(row, column);
}

void gctop_row_count(gctop_row *row, int column, uint64_t more)
{
    count_t *number = number_to_write(row, column);
    if (!number)
        return;
    count_add(number, more);
    wrote(row, column);
}

/* Returns 0 or an errno value. */
static int fill_row(gctop_table *table, gctop_row *row, const char *id, const char *name)
{
    row->table = table - tables;
    if (!(row->id = slab_copy_text(id)))
        return ENOMEM;
    if (!slab_index_add(&table->by_id, row))
        return table->by_id.buckets ? EEXIST : ENOMEM;
    row->name = slab_copy_text(name);
    slab_publish(row);
    report_change(row);
    return 0;
}

gctop_row *gctop_row_add(gctop_table *table, const char *id, const char *name)
{
    if (!table)
        return NULL;
    slab_lock();
    gctop_row *row = id ? slab_take(&table->rows) : NULL;
    int error = row ? fill_row(table, row, id, name) : id ? ENOSPC : EINVAL;
    if (row && error)
        slab_retire(&table->rows, row);
    slab_unlock();
    if (!error)
        return row;
    count_add(&table->dropped, 1);
    count_add(&table->duplicates, error == EEXIST);
    errno = error;
    return NULL;
}

void gctop_row_rename(gctop_row *row, const char *name)
{
    if (!row)
        return;
    slab_lock();
    slab_retire_text(atomic_exchange(&row->name, slab_copy_text(name)));
    slab_unlock();
}

void gctop_row_remove(gctop_row *row)
{
    if (!row)
        return;
    gctop_table *table = &tables[row->table];
    slab_lock();
    count_set(&row->item.serial, 0);
    report_change(row);
    slab_index_remove(&table->by_id, row);
    slab_retire(&table->rows, row);
    slab_unlock();
}

static bool dispose(void *item)
{
    gctop_row *row = item;
    slab_free_text(row->id);
    slab_free_text(row->name);
    if (row->far)
        slab_retire(&far_numbers, slab_item_at(&far_numbers, row->far - 1));
    return true;
}

const char *rows_id(const gctop_row *row)
{
    return row->id;
}

static uint64_t hash_id(const void *row)
{
    return text_hash(rows_id(row));
}

static bool same_id(const void *a, const void *b)
{
    return strcmp(rows_id(a), rows_id(b)) == 0;
}

static size_t begin(void *context, bool wanted)
{
    (void)wanted;
    slab_pin();
    return ((gctop_table *)context)->rows.slots;
}

static uint64_t take_changes(void *context, size_t word)
{
    gctop_table *table = context;
    return changes_take(&table->changes, &table->rows, offsetof(gctop_row, changed), word);
}

static bool read_row(void *context, size_t slot, struct row *cells)
{
    const gctop_table *table = context;
    gctop_row *row = slab_at(&table->rows, slot);
    if (!row)
        return false;
    cells->serial = count_get(&row->item.serial);
    uint32_t declared = (1u << (table->served.column_count - FIRST_ROW_NUMBER)) - 1;
    for (uint32_t left = row->known & declared; left; left &= left - 1) {
        int column = __builtin_ctz(left);
        row_number(cells, FIRST_ROW_NUMBER + column, count_get(number_at(row, column)));
    }
    row_text(cells, HEAP_ID, row->id);
    row_text(cells, HEAP_NAME, row->name);
    return true;
}

static void end(void *context)
{
    (void)context;
    slab_unpin();
}

static void describe(void *context, struct about *about)
{
    const gctop_table *table = context;
    about->dropped += count_get(&table->dropped);
    if (count_get(&table->duplicates))
        about->note = "Some rows are not counted: the runtime gave them an id that was in use.";
}

static void set_up(gctop_table *table, size_t column_count)
{
    static const struct column columns[] = {HEAP_COLUMNS};
    memcpy(table->columns, columns, column_count * sizeof *columns);
    table->served = (struct table){.columns = table->columns,
                                   .column_count = column_count,
                                   .context = table,
                                   .begin = begin,
                                   .read = read_row,
                                   .end = end,
                                   .take_changes = take_changes,
                                   .describe = describe};
    table->rows.item_bytes = sizeof(gctop_row);
    table->rows.limit = SLAB_MAX_ITEMS;
    table->rows.dispose = dispose;
    table->by_id = (struct slab_index){.slab = &table->rows, .hash = hash_id, .same = same_id};
}

static void set_up_all(void)
{
    library_start();
    for (size_t i = 0; i < LENGTH(tables); i++)
        set_up(&tables[i], i ? FIRST_ROW_NUMBER : HEAP_EXTRA);
}

gctop_table *rows_table(enum table_id id)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_all);
    return &tables[id == TABLE_HEAPS ? 0 : 1 + id - TABLE_OWN];
}

struct table *rows_served(gctop_table *table)
{
    return &table->served;
}

void rows_limit(gctop_table *table, size_t count)
{
    slab_lock();
    table->rows.limit = count;
    slab_unlock();
}

static void clear_counters(const gctop_table *table, gctop_row *row)
{
    for (int i = 0; i < MAX_ROW_NUMBERS; i++)
        if (table->columns[FIRST_ROW_NUMBER + i].type == COLUMN_COUNTER && row->known >> i & 1)
            count_set(number_at(row, i), 0);
}

void rows_clear_counters(void)
{
    slab_lock();
    for (const gctop_table *table = tables; table < tables + LENGTH(tables); table++)
        for (size_t slot = 0; slot < table->rows.slots; slot++)
            if (slab_at(&table->rows, slot))
                clear_counters(table, slab_at(&table->rows, slot));
    slab_unlock();
}
