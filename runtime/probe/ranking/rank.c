#include "runtime/probe/ranking/rank.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/probe/base/utf8.h"
#include "runtime/probe/counters/lockstat.h"
#include "runtime/probe/ranking/cache_search.h"

/* One ranking under way. */
struct pass {
    struct ranking *ranking;
    struct top_rows tops[MAX_SELECTIONS];
    /* The rows that are asked for by name: the detail, and those to keep. */
    bool wants_named, named_by_id_alone;
    struct id_hashes ids;
    bool wants_site, restricted;
};

uint64_t rank_window_ns(const struct ranking *ranking)
{
    if (!ranking->with_growth)
        return 0;
    return (ranking->cache ? &ranking->cache->window : &ranking->baselines->window)->length_ns;
}

uint64_t rank_growth(const struct ranking *ranking, size_t slot, const struct row *row,
                     size_t column)
{
    const struct row_cache *cache = ranking->cache;
    if (!rank_window_ns(ranking) || ranking->table->columns[column].type != COLUMN_COUNTER)
        return 0;
    uint64_t now = row->cells[column].number, before = 0;
    if (!cache)
        before = baselines_value(ranking->baselines, slot, row->serial, column);
    else if (row_cache_holds(cache, slot, row->serial))
        before = row_cache_baseline(cache, slot, column);
    return now > before ? now - before : 0;
}

void rank_name_site(const struct table *table, struct row *row)
{
    const struct lock_site *sites[LOCK_SITES];
    if (row->history && table->site_name && !row_has(row, LOCK_SITE) &&
        lockstat_sites(row->history, sites))
        row_text(row, LOCK_SITE, table->site_name(table->context, count_get(&sites[0]->site)));
}

static bool cell_is(const struct row *row, int column, const char *wanted)
{
    return column >= 0 && row_has(row, column) && utf8_is_sent_as(row->cells[column].text, wanted);
}

static bool is_within(const struct table *table, const struct row *row,
                      const struct identity *identity)
{
    return (!identity->id || cell_is(row, 0, identity->id)) &&
           (!identity->lock_class ||
            cell_is(row, table_find_column(table, "class"), identity->lock_class)) &&
           (!identity->owner || cell_is(row, table_find_column(table, "owner"), identity->owner));
}

static bool passes_filter(const struct table *table, const struct row *row, const char *filter)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type == COLUMN_TEXT && row_has(row, i) &&
            strcasestr(row->cells[i].text, filter))
            return true;
    return false;
}

static void offer_row(struct ranking *ranking, struct top_rows *top, size_t slot,
                      const struct row *row)
{
    const struct selection *selection = top->selection;
    if (!is_within(ranking->table, row, &selection->within))
        return;
    if (selection->filter) {
        if (!passes_filter(ranking->table, row, selection->filter))
            return;
        /* `matched` is for the first selection. */
        ranking->totals.matched += selection == ranking->selections[0];
    }
    struct candidate candidate;
    candidate.slot = slot;
    candidate.known = top->sort >= 0 && row_has(row, top->sort);
    if (candidate.known && top->by_text) {
        utf8_copy(candidate.text, sizeof candidate.text, row->cells[top->sort].text);
    } else if (candidate.known) {
        uint64_t per = top->per < 0 ? 1 : row_has(row, top->per) ? row->cells[top->per].number : 0;
        top_rows_score(top, &candidate, row->cells[top->sort].number,
                       selection->by_growth ? rank_growth(ranking, slot, row, top->sort) : 0, per);
    }
    top_rows_offer(top, &candidate);
}

static void match_named(struct pass *pass, size_t slot, const struct row *row)
{
    struct ranking *ranking = pass->ranking;
    if (pass->named_by_id_alone &&
        !(row_has(row, 0) && id_hashes_has(&pass->ids, row_id_hash(row->cells[0].text))))
        return;
    if (ranking->detail && ranking->detail_slot == NO_SLOT &&
        is_within(ranking->table, row, ranking->detail))
        ranking->detail_slot = slot;
    for (struct top_rows *top = pass->tops; top < pass->tops + ranking->selection_count; top++)
        for (size_t i = 0; i < top->selection->kept_count; i++)
            if (top->kept[i] == NO_SLOT && is_within(ranking->table, row, &top->selection->kept[i]))
                top->kept[i] = slot;
}

static void count_row(const struct table *table, const struct row *row, struct table_totals *totals)
{
    totals->population += !row->destroyed;
    if (!row_is_in_sums(row))
        return;
    totals->known |= row->known;
    for (uint32_t left = row->known; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        if (table->columns[i].type != COLUMN_PEAK)
            totals->sums[i] += row->cells[i].number;
        else if (row->cells[i].number > totals->sums[i])
            totals->sums[i] = row->cells[i].number;
    }
}

static void read_every_row(struct pass *pass)
{
    struct ranking *ranking = pass->ranking;
    const struct table *table = ranking->table;
    struct row row;
    for (size_t slot = 0; slot < ranking->slots; slot++) {
        if (!table_read(table, slot, pass->wants_named || pass->wants_site, &row))
            continue;
        if (!ranking->cache)
            count_row(table, &row, &ranking->totals);
        if (row.destroyed)
            continue;
        if (!ranking->cache && ranking->with_growth)
            baselines_take(ranking->baselines, slot, &row);
        if (pass->wants_site)
            rank_name_site(table, &row);
        if (pass->wants_named)
            match_named(pass, slot, &row);
        for (size_t i = 0; i < ranking->selection_count; i++)
            offer_row(ranking, &pass->tops[i], slot, &row);
    }
}

static bool search_cache(struct pass *pass)
{
    struct ranking *ranking = pass->ranking;
    struct row row;
    for (size_t slot = 0; pass->wants_named &&
                          (slot = cache_search_ids(ranking->cache, &pass->ids, slot)) != NO_SLOT;
         slot++)
        if (table_read(ranking->table, slot, true, &row) && !row.destroyed)
            match_named(pass, slot, &row);
    for (size_t i = 0; i < ranking->selection_count; i++)
        if (!cache_search_top(ranking->cache, &pass->tops[i]))
            return false;
    return true;
}

static void take_cached_totals(const struct row_cache *cache, struct table_totals *totals)
{
    totals->population = cache->population;
    memcpy(totals->sums, cache->sums, sizeof totals->sums);
    for (size_t i = 0; i < MAX_COLUMNS; i++)
        totals->known |= (uint32_t)(cache->known_in[i] > 0) << i;
}

static void want_named(struct pass *pass, const struct identity *identity)
{
    pass->wants_named = true;
    if (identity->id)
        id_hashes_add(&pass->ids, row_id_hash(identity->id));
    else
        pass->named_by_id_alone = false;
}

static bool open_pass(struct pass *pass)
{
    const struct ranking *ranking = pass->ranking;
    bool opened = true;
    if (ranking->detail)
        want_named(pass, ranking->detail);
    for (size_t i = 0; i < ranking->selection_count; i++) {
        const struct selection *selection = ranking->selections[i];
        const struct identity *within = &selection->within;
        opened &= top_rows_open(&pass->tops[i], ranking->table, ranking->slots, selection);
        pass->wants_site |= selection->filter || pass->tops[i].by_text || within->id;
        pass->restricted |= within->lock_class || within->owner;
        for (size_t kept = 0; kept < selection->kept_count; kept++)
            want_named(pass, &selection->kept[kept]);
    }
    return opened;
}

static void choose(struct ranking *ranking, unsigned char *seen, size_t slot)
{
    if (slot == NO_SLOT || seen[slot / 8] >> slot % 8 & 1)
        return;
    seen[slot / 8] |= 1u << slot % 8;
    ranking->chosen[ranking->chosen_count++] = slot;
}

static bool choose_all(struct pass *pass)
{
    struct ranking *ranking = pass->ranking;
    struct top_rows *end = pass->tops + ranking->selection_count;
    size_t most = 1;
    for (const struct top_rows *top = pass->tops; top < end; top++)
        most += top->count + MAX_KEPT;
    unsigned char *seen = calloc(ranking->slots / 8 + 1, 1);
    ranking->chosen = seen ? malloc(most * sizeof *ranking->chosen) : NULL;
    for (struct top_rows *top = pass->tops; ranking->chosen && top < end; top++) {
        top_rows_sort(top);
        for (size_t i = 0; i < top->count; i++)
            choose(ranking, seen, top->best[i].slot);
        for (size_t i = 0; i < top->selection->kept_count; i++) {
            choose(ranking, seen, top->kept[i]);
            if (ranking->kept_count < MAX_KEPT)
                ranking->kept[ranking->kept_count++] = top->kept[i];
        }
    }
    if (ranking->chosen)
        choose(ranking, seen, ranking->detail_slot);
    free(seen);
    return ranking->chosen;
}

bool rank_rows(struct ranking *ranking)
{
    struct pass pass = {.ranking = ranking, .named_by_id_alone = true};
    ranking->detail_slot = NO_SLOT;
    ranking->totals.filtered = ranking->selection_count && ranking->selections[0]->filter;
    if (ranking->with_growth && ranking->cache)
        row_cache_advance(ranking->cache);
    else if (ranking->with_growth)
        baselines_begin(ranking->baselines, ranking->table, ranking->slots);
    if (ranking->cache)
        take_cached_totals(ranking->cache, &ranking->totals);

    bool ok = open_pass(&pass);
    /* The cache has no texts. */
    if (ok && ranking->cache && !pass.wants_site && !pass.restricted && pass.named_by_id_alone)
        ok = search_cache(&pass);
    else if (ok)
        read_every_row(&pass);
    ok = ok && choose_all(&pass);
    for (size_t i = 0; i < ranking->selection_count; i++)
        free(pass.tops[i].best);
    return ok;
}
