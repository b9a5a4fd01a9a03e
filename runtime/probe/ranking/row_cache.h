/*
 * A copy of the numbers of a table that can say which rows have changed (`take_changes`). A poll
 * reads only those rows, and keeps the sums and the growth up to date from them, so its cost
 * follows the program's activity and not its population.
 *
 * The copy is kept by column, in halves of 32 bits, and a block has no memory for a half that is
 * zero in all its rows.
 */
#ifndef PROBE_ROW_CACHE_H
#define PROBE_ROW_CACHE_H

#include "runtime/probe/ranking/change_log.h"
#include "runtime/probe/ranking/groups.h"
#include "runtime/probe/ranking/growth_window.h"

enum { CACHE_BLOCK_ROWS = 1024 };

/* Beside a bit for each number that is known. */
enum { CACHED_LIVE = 1 << MAX_COLUMNS, CACHED_IN_SUMS = 2 << MAX_COLUMNS };

struct cache_block {
    uint32_t known;                /* in any row, at any time */
    uint64_t largest[MAX_COLUMNS]; /* no live row has more */
    uint32_t *halves[MAX_COLUMNS][2];
    uint64_t to_read[CACHE_BLOCK_ROWS / 64];
    uint32_t states[CACHE_BLOCK_ROWS], serials[CACHE_BLOCK_ROWS];
    uint16_t id_hashes[CACHE_BLOCK_ROWS];
};

/* Zeroed memory is a valid start. */
struct row_cache {
    struct cache_block **blocks;
    size_t block_count, slots;
    uint32_t numbers, counters, peaks; /* a bit for each column of that type that is shown */
    size_t population, known_in[MAX_COLUMNS];
    uint64_t sums[MAX_COLUMNS];
    struct growth_window window;
    struct change_log since_older, since_newest; /* the first ends where the second begins */
};

/*
 * Reads what has changed, and passes it on to `groups` (the classes of a table of locks) or NULL.
 * False if memory ran out, and the cache is then empty.
 */
bool row_cache_update(struct row_cache *cache, const struct table *table, size_t slots,
                      struct groups *groups);
/* For a poll that needs growth, after the update. */
void row_cache_advance(struct row_cache *cache);
/* What a counter of that row was at the start of the window. */
uint64_t row_cache_baseline(const struct row_cache *cache, size_t slot, size_t column);
/* Where a counter stands among those of a row in the logs. */
size_t row_cache_counter_position(const struct row_cache *cache, size_t column);
bool row_cache_has_changed(const struct row_cache *cache, size_t slot);
bool row_cache_holds(const struct row_cache *cache, size_t slot, uint64_t serial);
void row_cache_free(struct row_cache *cache);

/* Of the ASCII alone, so that an id hashes the same before and after it has been sent. */
uint16_t row_id_hash(const char *id);

static inline uint64_t cache_block_value(const struct cache_block *block, size_t row, size_t column)
{
    uint32_t *const *halves = block->halves[column];
    return (halves[0] ? halves[0][row] : 0) | (halves[1] ? (uint64_t)halves[1][row] << 32 : 0);
}

#endif
