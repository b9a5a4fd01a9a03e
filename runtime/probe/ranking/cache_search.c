#include "runtime/probe/ranking/cache_search.h"

#include <stdlib.h>

/* The bits that a row needs in its state to have a score. All of them, if there is no sort. */
static uint32_t needed_columns(const struct top_rows *top)
{
    return top->sort < 0 ? UINT32_MAX : 1u << top->sort | (top->per >= 0 ? 1u << top->per : 0);
}

/* Scores a row as if it had not grown, and returns its total. */
static inline uint64_t score_row(const struct top_rows *top, const struct cache_block *block,
                                 size_t slot, struct candidate *candidate)
{
    size_t at = slot % CACHE_BLOCK_ROWS;
    uint32_t needed = needed_columns(top);
    candidate->slot = slot;
    candidate->known = (block->states[at] & needed) == needed;
    if (!candidate->known)
        return 0;
    uint64_t total = cache_block_value(block, at, top->sort);
    top_rows_score(top, candidate, total, 0,
                   top->per >= 0 ? cache_block_value(block, at, top->per) : 1);
    return total;
}

static void offer_changed(const struct row_cache *cache, struct top_rows *top, size_t slot,
                          uint64_t baseline)
{
    const struct cache_block *block = cache->blocks[slot / CACHE_BLOCK_ROWS];
    size_t at = slot % CACHE_BLOCK_ROWS;
    struct candidate candidate;
    if (!(block->states[at] & CACHED_LIVE))
        return;
    uint64_t total = score_row(top, block, slot, &candidate);
    if (candidate.known)
        top_rows_score(top, &candidate, total, total > baseline ? total - baseline : 0,
                       top->per >= 0 ? cache_block_value(block, at, top->per) : 1);
    top_rows_offer(top, &candidate);
}

static void offer_all_changed(const struct row_cache *cache, struct top_rows *top)
{
    const struct change_log *older = &cache->since_older, *newest = &cache->since_newest;
    size_t position = row_cache_counter_position(cache, top->sort);
    for (size_t i = 0; i < older->count; i++)
        offer_changed(cache, top, older->slots[i], older->counters[i * older->width + position]);
    for (size_t i = 0; i < newest->count; i++)
        if (!change_log_find(older, newest->slots[i]))
            offer_changed(cache, top, newest->slots[i],
                          newest->counters[i * newest->width + position]);
}

/* Also brings the block's `largest` down to what is there now. */
static void offer_block(struct row_cache *cache, struct top_rows *top, size_t first,
                        bool skip_changed)
{
    struct cache_block *block = cache->blocks[first / CACHE_BLOCK_ROWS];
    uint64_t largest = 0;
    struct candidate candidate;
    for (size_t at = 0; at < CACHE_BLOCK_ROWS; at++) {
        if (!(block->states[at] & CACHED_LIVE))
            continue;
        uint64_t total = score_row(top, block, first + at, &candidate);
        largest = total > largest ? total : largest;
        if (top_rows_would_take(top, &candidate) &&
            !(skip_changed && row_cache_has_changed(cache, first + at)))
            top_rows_offer(top, &candidate);
    }
    if (top->sort >= 0 && top->per < 0)
        block->largest[top->sort] = largest;
}

/* A row that no row of the block outranks, unless it has grown. */
static void best_possible(const struct row_cache *cache, const struct top_rows *top, size_t number,
                          struct candidate *candidate)
{
    const struct cache_block *block = cache->blocks[number];
    uint32_t needed = needed_columns(top);
    candidate->slot = number * CACHE_BLOCK_ROWS;
    candidate->known = (block->known & needed) == needed;
    if (candidate->known)
        top_rows_score(top, candidate, top->selection->ascending ? 0 : block->largest[top->sort], 0,
                       top->per < 0 || block->largest[top->per]);
}

static int best_first(const void *a, const void *b, void *top)
{
    return top_rows_outranks(top, a, b) ? -1 : 1;
}

bool cache_search_top(struct row_cache *cache, struct top_rows *top)
{
    if (!top->limit)
        return true;
    bool by_growth = top->selection->by_growth && cache->window.length_ns && top->sort >= 0 &&
                     cache->counters >> top->sort & 1;
    if (by_growth)
        offer_all_changed(cache, top);
    struct candidate *blocks = calloc(cache->block_count, sizeof *blocks);
    if (!blocks)
        return false;
    for (size_t i = 0; i < cache->block_count; i++)
        best_possible(cache, top, i, &blocks[i]);
    qsort_r(blocks, cache->block_count, sizeof *blocks, best_first, top);
    for (size_t i = 0; i < cache->block_count && top_rows_would_take(top, &blocks[i]); i++)
        offer_block(cache, top, blocks[i].slot, by_growth);
    free(blocks);
    return true;
}

size_t cache_search_ids(const struct row_cache *cache, const struct id_hashes *hashes, size_t slot)
{
    while (slot < cache->slots) {
        const struct cache_block *block = cache->blocks[slot / CACHE_BLOCK_ROWS];
        for (size_t at = slot % CACHE_BLOCK_ROWS; at < CACHE_BLOCK_ROWS; at++, slot++)
            if (id_hashes_has(hashes, block->id_hashes[at]) && block->states[at] & CACHED_LIVE)
                return slot;
    }
    return NO_SLOT;
}
