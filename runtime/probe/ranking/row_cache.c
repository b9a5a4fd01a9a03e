#include "runtime/probe/ranking/row_cache.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_WORDS = CACHE_BLOCK_ROWS / 64, MANY_BLOCKS = 16 };

uint16_t row_id_hash(const char *id)
{
    uint32_t hash = 0;
    for (; *id; id++)
        hash = *id & 0x80 ? hash : (hash + (unsigned char)*id) * 0x9e3779b1u;
    return hash >> 16;
}

static bool store_value(struct cache_block *block, size_t row, size_t column, uint64_t value)
{
    for (int i = 0; i < 2; i++, value >>= 32) {
        uint32_t **half = &block->halves[column][i];
        if (!*half && (uint32_t)value && !(*half = calloc(CACHE_BLOCK_ROWS, sizeof **half)))
            return false;
        if (*half)
            (*half)[row] = (uint32_t)value;
    }
    return true;
}

size_t row_cache_counter_position(const struct row_cache *cache, size_t column)
{
    return __builtin_popcount(cache->counters & ((1u << column) - 1));
}

/* Notes the counters that a row had before it changed. A new row has grown from 0. */
static bool log_change(struct row_cache *cache, size_t slot, const struct row *before, bool is_new)
{
    struct change_log *log = &cache->since_newest;
    if (!cache->window.taken_ns[cache->window.newest])
        return true;
    uint64_t *counters = change_log_find(log, slot);
    if (!counters) {
        if (!(counters = change_log_add(log, slot)))
            return false;
        size_t i = 0;
        for (uint32_t left = cache->counters; left; left &= left - 1)
            counters[i++] = before->cells[__builtin_ctz(left)].number;
    }
    if (is_new) {
        uint64_t *older = change_log_find(&cache->since_older, slot);
        memset(counters, 0, log->width * sizeof *counters);
        if (older)
            memset(older, 0, log->width * sizeof *older);
    }
    return true;
}

/* Adds a row to the totals, or with a `sign` of -1 takes it out. A peak is never taken out. */
static void count_row(struct row_cache *cache, uint32_t state, const struct row *row, int sign)
{
    cache->population += state & CACHED_LIVE ? sign : 0;
    for (uint32_t left = state & CACHED_IN_SUMS ? state & cache->numbers : 0; left;
         left &= left - 1) {
        int column = __builtin_ctz(left);
        uint64_t value = row->cells[column].number;
        cache->known_in[column] += sign;
        if (!(cache->peaks >> column & 1))
            cache->sums[column] += value * sign;
        else if (value > cache->sums[column])
            cache->sums[column] = value;
    }
}

/* Fills the numbers of `row` as they were cached, with 0 for those that are not known. */
static uint32_t load_row(const struct row_cache *cache, const struct cache_block *block, size_t at,
                         struct row *row)
{
    uint32_t state = block->states[at];
    row->known = state & cache->numbers;
    row->destroyed = !(state & CACHED_LIVE);
    for (uint32_t left = cache->numbers; left; left &= left - 1) {
        int column = __builtin_ctz(left);
        row->cells[column].number = row_has(row, column) ? cache_block_value(block, at, column) : 0;
    }
    return state;
}

static uint32_t state_of(const struct row_cache *cache, const struct row *row)
{
    return (row->known & cache->numbers) | (row->destroyed ? 0 : CACHED_LIVE) |
           (row_is_in_sums(row) ? CACHED_IN_SUMS : 0);
}

/* The columns whose numbers are to be stored. */
static uint32_t differences(uint32_t known, const struct row *before, const struct row *after)
{
    uint32_t different = known & ~before->known;
    for (uint32_t left = known & before->known; left; left &= left - 1) {
        int column = __builtin_ctz(left);
        different |= (uint32_t)(before->cells[column].number != after->cells[column].number)
                     << column;
    }
    return different;
}

static bool store_row(struct cache_block *block, size_t at, uint32_t columns, const struct row *row)
{
    block->known |= columns;
    for (; columns; columns &= columns - 1) {
        int column = __builtin_ctz(columns);
        uint64_t value = row->cells[column].number;
        if (value > block->largest[column])
            block->largest[column] = value;
        if (!store_value(block, at, column, value))
            return false;
    }
    return true;
}

static bool refresh_row(struct row_cache *cache, const struct table *table, size_t slot,
                        struct groups *groups)
{
    struct cache_block *block = cache->blocks[slot / CACHE_BLOCK_ROWS];
    size_t at = slot % CACHE_BLOCK_ROWS;
    struct row before, after;
    uint32_t old_state = load_row(cache, block, at, &before);
    bool filled = table_read(table, slot, false, &after);
    bool is_new = filled && (block->serials[at] != (uint32_t)after.serial ||
                             (!after.destroyed && before.destroyed));
    if (is_new && !after.destroyed && !row_has(&after, 0))
        filled = table_read(table, slot, true, &after);
    uint32_t state = filled ? state_of(cache, &after) : 0;
    uint32_t different = differences(state & cache->numbers, &before, &after);
    if (groups && !groups_change(groups, slot, &before, filled ? &after : NULL))
        return false;
    /* A lock's wait in progress grows with no report from the table. */
    if (groups && filled && row_has(&after, LOCK_WAITERS) && after.cells[LOCK_WAITERS].number)
        block->to_read[at / 64] |= UINT64_C(1) << at % 64;
    if (!is_new && !different && state == old_state)
        return true;

    count_row(cache, old_state, &before, -1);
    count_row(cache, state, &after, 1);
    block->states[at] = state;
    if (is_new) {
        block->serials[at] = (uint32_t)after.serial;
        block->id_hashes[at] = row_has(&after, 0) ? row_id_hash(after.cells[0].text) : 0;
    }
    return store_row(block, at, is_new ? state & cache->numbers : different, &after) &&
           log_change(cache, slot, &before, is_new);
}

/*
 * Rows that change lie far apart, so most of a poll would be spent waiting for memory.
 * Unless this is inlined, GCC finds that it has no effect, and drops it.
 */
__attribute__((always_inline)) static inline void prefetch_rows(const struct cache_block *block,
                                                                size_t word, uint64_t rows)
{
    for (; rows; rows &= rows - 1) {
        size_t at = word * 64 + __builtin_ctzll(rows);
        __builtin_prefetch(&block->states[at]);
        __builtin_prefetch(&block->serials[at]);
        for (uint32_t left = block->known; left; left &= left - 1)
            if (block->halves[__builtin_ctz(left)][0])
                __builtin_prefetch(&block->halves[__builtin_ctz(left)][0][at]);
    }
}

static bool refresh_block(struct row_cache *cache, const struct table *table, size_t number,
                          struct groups *groups)
{
    struct cache_block *block = cache->blocks[number];
    size_t first = number * CACHE_BLOCK_ROWS;
    uint64_t rows[BLOCK_WORDS] = {0};
    for (size_t word = 0; word < BLOCK_WORDS && first + word * 64 < cache->slots; word++) {
        uint64_t reported = table->take_changes(table->context, first / 64 + word);
        size_t in_table = cache->slots - first - word * 64;
        uint64_t beyond = in_table < 64 ? UINT64_MAX << in_table : 0;
        rows[word] = (reported | block->to_read[word]) & ~beyond;
        /* A report may overtake the change itself, so its row is read again at the next poll. */
        block->to_read[word] = reported | beyond;
        prefetch_rows(block, word, rows[word]);
    }
    for (size_t word = 0; word < BLOCK_WORDS; word++)
        for (uint64_t left = rows[word]; left; left &= left - 1)
            if (!refresh_row(cache, table, first + word * 64 + __builtin_ctzll(left), groups))
                return false;
    return true;
}

static bool add_blocks(struct row_cache *cache, size_t slots)
{
    size_t count = (slots + CACHE_BLOCK_ROWS - 1) / CACHE_BLOCK_ROWS;
    if (count <= cache->block_count)
        return true;
    struct cache_block **blocks =
        (struct cache_block **)realloc((void *)cache->blocks, count * sizeof(struct cache_block *));
    if (!blocks)
        return false;
    cache->blocks = blocks;
    for (; cache->block_count < count; cache->block_count++) {
        struct cache_block *block = blocks[cache->block_count] = calloc(1, sizeof *block);
        if (!block)
            return false;
        memset(block->to_read, 0xff, sizeof block->to_read);
    }
    return true;
}

static uint32_t columns_of_type(const struct table *table, unsigned type)
{
    uint32_t columns = 0;
    for (size_t i = 0; i < table->column_count; i++)
        columns |= (uint32_t)(table->columns[i].type == type) << i;
    return columns & ~table->omitted;
}

static void start_over(struct row_cache *cache, struct groups *groups)
{
    row_cache_free(cache);
    if (groups)
        groups_free(groups);
}

bool row_cache_update(struct row_cache *cache, const struct table *table, size_t slots,
                      struct groups *groups)
{
    uint32_t counters = columns_of_type(table, COLUMN_COUNTER);
    uint32_t peaks = columns_of_type(table, COLUMN_PEAK);
    uint32_t numbers = counters | peaks | columns_of_type(table, COLUMN_GAUGE);
    if (numbers != cache->numbers || slots < cache->slots)
        start_over(cache, groups);

    cache->numbers = numbers;
    cache->counters = counters;
    cache->peaks = peaks;
    cache->slots = slots;
    cache->since_older.width = cache->since_newest.width = __builtin_popcount(counters);
    size_t old_blocks = cache->block_count;
    bool ok =
        add_blocks(cache, slots) && (!groups || groups_begin(groups, table, slots, LOCK_CLASS));
    /* New blocks are read whole. If they are many, that is long after this, and once is enough. */
    if (cache->block_count > old_blocks + MANY_BLOCKS)
        for (size_t word = old_blocks * BLOCK_WORDS; word * 64 < slots; word++)
            table->take_changes(table->context, word);
    for (size_t number = 0; ok && number < cache->block_count; number++)
        ok = refresh_block(cache, table, number, groups);

    if (!ok)
        start_over(cache, groups);
    return ok;
}

void row_cache_advance(struct row_cache *cache)
{
    growth_window_advance(&cache->window, cache->slots);
    if (!cache->window.taking)
        return;
    change_log_free(&cache->since_older);
    struct change_log empty = cache->since_older;
    cache->since_older = cache->since_newest;
    cache->since_newest = empty;
}

static const uint64_t *logged_counters(const struct row_cache *cache, size_t slot)
{
    const uint64_t *counters = change_log_find(&cache->since_older, slot);
    return counters ? counters : change_log_find(&cache->since_newest, slot);
}

uint64_t row_cache_baseline(const struct row_cache *cache, size_t slot, size_t column)
{
    const struct cache_block *block = cache->blocks[slot / CACHE_BLOCK_ROWS];
    const uint64_t *counters = logged_counters(cache, slot);
    if (counters)
        return counters[row_cache_counter_position(cache, column)];
    size_t at = slot % CACHE_BLOCK_ROWS;
    return block->states[at] >> column & 1 ? cache_block_value(block, at, column) : 0;
}

bool row_cache_has_changed(const struct row_cache *cache, size_t slot)
{
    return logged_counters(cache, slot);
}

bool row_cache_holds(const struct row_cache *cache, size_t slot, uint64_t serial)
{
    return cache->blocks[slot / CACHE_BLOCK_ROWS]->serials[slot % CACHE_BLOCK_ROWS] ==
           (uint32_t)serial;
}

void row_cache_free(struct row_cache *cache)
{
    for (size_t i = 0; i < cache->block_count; i++) {
        for (size_t column = 0; column < MAX_COLUMNS; column++) {
            free(cache->blocks[i]->halves[column][0]);
            free(cache->blocks[i]->halves[column][1]);
        }
        free(cache->blocks[i]);
    }
    free((void *)cache->blocks);
    change_log_free(&cache->since_older);
    change_log_free(&cache->since_newest);
    *cache = (struct row_cache){0};
}
