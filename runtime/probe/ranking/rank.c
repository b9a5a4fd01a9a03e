#include "runtime/probe/ranking/rank.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/probe/base/utf8.h"
#include "runtime/probe/counters/lockstat.h"

struct candidate {
    size_t slot;
    bool known;
    double score, tiebreak;
    char text[64];
};

/* One selection's best rows so far, as a binary heap with the worst of them on top. */
struct top_rows {
    const struct selection *selection;
    int sort, per;
    bool by_text;
    struct candidate *best;
    size_t count, limit;
    size_t kept[MAX_KEPT];
    uint64_t kept_hashes[MAX_KEPT]; /* of their ids, to pass over most rows quickly; or 0 */
};

static bool outranks(const struct top_rows *top, const struct candidate *a,
                     const struct candidate *b)
{
    if (!a->known || !b->known)
        return a->known != b->known ? a->known : a->slot < b->slot;
    double order = top->by_text           ? strverscmp(a->text, b->text)
                   : a->score != b->score ? a->score - b->score
                                          : a->tiebreak - b->tiebreak;
    return order == 0 ? a->slot < b->slot : (order < 0) == top->selection->ascending;
}

static void replace_worst(struct top_rows *top, struct candidate candidate)
{
    struct candidate *heap = top->best;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < top->count; at = child) {
        if (child + 1 < top->count && outranks(top, &heap[child], &heap[child + 1]))
            child++;
        if (!outranks(top, &candidate, &heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = candidate;
}

static void offer(struct top_rows *top, const struct candidate *candidate)
{
    struct candidate *heap = top->best;
    if (top->count < top->limit) {
        size_t at = top->count++;
        for (; at && outranks(top, &heap[(at - 1) / 2], candidate); at = (at - 1) / 2)
            heap[at] = heap[(at - 1) / 2];
        heap[at] = *candidate;
    } else if (top->count && outranks(top, candidate, heap)) {
        replace_worst(top, *candidate);
    }
}

uint64_t rank_window_ns(const struct ranking *ranking)
{
    return ranking->baselines ? ranking->baselines->window_ns : 0;
}

uint64_t rank_growth(const struct ranking *ranking, size_t slot, const struct row *row,
                     size_t column)
{
    return ranking->baselines ? baselines_growth(ranking->baselines, slot, row, column) : 0;
}

static void score(const struct ranking *ranking, const struct top_rows *top, const struct row *row,
                  struct candidate *candidate)
{
    int sort = top->sort, per = top->per;
    candidate->known = sort >= 0 && row_has(row, sort);
    if (!candidate->known)
        return;
    if (top->by_text) {
        candidate->text[0] = '\0';
        strncat(candidate->text, row->cells[sort].text, sizeof candidate->text - 1);
        return;
    }
    candidate->score = candidate->tiebreak = (double)row->cells[sort].number;
    if (top->selection->by_growth)
        candidate->score = (double)rank_growth(ranking, candidate->slot, row, sort);
    if (per >= 0) {
        candidate->known = row_has(row, per) && row->cells[per].number;
        if (candidate->known)
            candidate->score /= (double)row->cells[per].number;
    }
}

static bool cell_is(const struct row *row, int column, const char *wanted)
{
    return !wanted || (column >= 0 && row_has(row, column) &&
                       utf8_is_sent_as(row->cells[column].text, wanted));
}

static bool is_within(const struct table *table, const struct row *row,
                      const struct identity *identity)
{
    return cell_is(row, 0, identity->id) &&
           (!identity->lock_class ||
            cell_is(row, table_column(table, "class"), identity->lock_class)) &&
           (!identity->owner || cell_is(row, table_column(table, "owner"), identity->owner));
}

static bool passes_filter(const struct table *table, const struct row *row, const char *filter)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type == COLUMN_TEXT && row_has(row, i) &&
            strcasestr(row->cells[i].text, filter))
            return true;
    return false;
}

/* Of the ASCII alone, so that an id hashes the same before and after it has been sent. */
static uint64_t id_hash(const char *id)
{
    uint64_t hash = 0;
    for (; *id; id++)
        hash = *id & 0x80 ? hash : hash * 131 + (unsigned char)*id;
    return hash << 1 | 1;
}

static void enter_row(struct ranking *ranking, struct top_rows *top, size_t slot,
                      const struct row *row)
{
    const struct selection *selection = top->selection;
    uint64_t hash = selection->kept_count && row_has(row, 0) ? id_hash(row->cells[0].text) : 0;
    for (size_t i = 0; i < selection->kept_count; i++)
        if ((top->kept_hashes[i] == hash || !top->kept_hashes[i]) && top->kept[i] == NO_SLOT &&
            is_within(ranking->table, row, &selection->kept[i]))
            top->kept[i] = slot;
    if (!is_within(ranking->table, row, &selection->within))
        return;
    if (selection->filter) {
        if (!passes_filter(ranking->table, row, selection->filter))
            return;
        /* `matched` speaks of the first selection. */
        ranking->totals.matched += selection == ranking->selections[0];
    }
    struct candidate candidate;
    candidate.slot = slot;
    score(ranking, top, row, &candidate);
    offer(top, &candidate);
}

static void count_row(const struct table *table, const struct row *row, struct table_totals *totals)
{
    totals->population += !row->destroyed;
    if (row->destroyed && !row_has(row, LOCK_CLASS))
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

void rank_name_site(const struct table *table, struct row *row)
{
    const struct lock_site *sites[LOCK_SITES];
    if (row->history && table->site_name && !row_has(row, LOCK_SITE) &&
        lockstat_sites(row->history, sites))
        row_text(row, LOCK_SITE, table->site_name(table->context, count_get(&sites[0]->site)));
}

static void rank_population(struct ranking *ranking, struct top_rows *tops)
{
    const struct table *table = ranking->table;
    bool wants_text = ranking->detail, wants_site = false;
    for (size_t i = 0; i < ranking->selection_count; i++) {
        const struct selection *selection = tops[i].selection;
        wants_site |= selection->filter || tops[i].by_text;
        wants_text |= wants_site || selection->kept_count || selection->within.id;
    }

    struct row row;
    for (size_t slot = 0; slot < ranking->slots; slot++) {
        if (!table_read(table, slot, wants_text, &row))
            continue;
        count_row(table, &row, &ranking->totals);
        if (row.destroyed)
            continue;
        if (ranking->baselines)
            baselines_take(ranking->baselines, slot, &row);
        if (wants_site)
            rank_name_site(table, &row);
        if (ranking->detail && ranking->detail_slot == NO_SLOT &&
            is_within(table, &row, ranking->detail))
            ranking->detail_slot = slot;
        for (size_t i = 0; i < ranking->selection_count; i++)
            enter_row(ranking, &tops[i], slot, &row);
    }
}

static void choose(struct ranking *ranking, unsigned char *seen, size_t slot)
{
    if (slot == NO_SLOT || seen[slot / 8] >> slot % 8 & 1)
        return;
    seen[slot / 8] |= 1u << slot % 8;
    ranking->chosen[ranking->chosen_count++] = slot;
}

static void choose_winners(struct ranking *ranking, struct top_rows *top, unsigned char *seen)
{
    /* Heapsort: moving the worst to the back each time leaves the best in front. */
    size_t count = top->count;
    while (top->count > 1) {
        struct candidate last = top->best[--top->count];
        top->best[top->count] = top->best[0];
        replace_worst(top, last);
    }
    for (size_t i = 0; i < count; i++)
        choose(ranking, seen, top->best[i].slot);
    for (size_t i = 0; i < top->selection->kept_count; i++) {
        choose(ranking, seen, top->kept[i]);
        if (ranking->kept_count < MAX_KEPT)
            ranking->kept[ranking->kept_count++] = top->kept[i];
    }
}

static int default_sort(const struct table *table)
{
    static const char *const keys[] = {"heap_bytes", "cpu_ns",  "wait_ns",
                                       "size_bytes", "threads", "caused_wait_ns"};
    int column = table_column(table, table->default_sort);
    for (size_t i = 0; column < 0 && i < LENGTH(keys); i++)
        column = table_column(table, keys[i]);
    return column;
}

static bool open_top_rows(struct top_rows *top, const struct ranking *ranking,
                          const struct selection *selection)
{
    const struct table *table = ranking->table;
    top->selection = selection;
    top->sort = table_column(table, selection->sort);
    if (top->sort < 0)
        top->sort = default_sort(table);
    top->by_text = top->sort >= 0 && !column_is_number(&table->columns[top->sort]);
    top->per = table_column(table, selection->per);
    if (top->per >= 0 && !column_is_number(&table->columns[top->per]))
        top->per = -1;
    top->limit = selection->limit < ranking->slots ? selection->limit : ranking->slots;
    for (size_t i = 0; i < selection->kept_count; i++) {
        top->kept[i] = NO_SLOT;
        top->kept_hashes[i] = selection->kept[i].id ? id_hash(selection->kept[i].id) : 0;
    }
    top->best = malloc((top->limit + 1) * sizeof *top->best);
    return top->best;
}

bool rank_rows(struct ranking *ranking)
{
    struct top_rows tops[MAX_SELECTIONS] = {0};
    size_t most = 1;
    bool ready = true;
    for (size_t i = 0; i < ranking->selection_count; i++) {
        ready &= open_top_rows(&tops[i], ranking, ranking->selections[i]);
        most += tops[i].limit + MAX_KEPT;
    }
    unsigned char *seen = calloc(ranking->slots / 8 + 1, 1);
    ranking->chosen = malloc(most * sizeof *ranking->chosen);
    ranking->detail_slot = NO_SLOT;
    ranking->totals.filtered = ranking->selection_count && ranking->selections[0]->filter;
    ready = ready && seen && ranking->chosen;
    if (ready) {
        rank_population(ranking, tops);
        for (size_t i = 0; i < ranking->selection_count; i++)
            choose_winners(ranking, &tops[i], seen);
        choose(ranking, seen, ranking->detail_slot);
    }
    for (size_t i = 0; i < ranking->selection_count; i++)
        free(tops[i].best);
    free(seen);
    return ready;
}
