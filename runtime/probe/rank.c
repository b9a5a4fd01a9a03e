#include "runtime/probe/rank.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/probe/lockstat.h"

struct candidate {
    size_t slot;
    bool known;
    double score, tiebreak;
    char text[64];
};

/* One selection's best rows so far, as a binary heap with the worst of them on top. */
struct contest {
    const struct selection *selection;
    int sort, per;
    bool by_text;
    struct candidate *best;
    size_t count, limit;
    size_t kept[MAX_KEPT];
    uint64_t kept_hashes[MAX_KEPT]; /* of their ids, to pass over most rows quickly; or 0 */
};

static bool outranks(const struct contest *contest, const struct candidate *a,
                     const struct candidate *b)
{
    if (!a->known || !b->known)
        return a->known != b->known ? a->known : a->slot < b->slot;
    double order = contest->by_text       ? strverscmp(a->text, b->text)
                   : a->score != b->score ? a->score - b->score
                                          : a->tiebreak - b->tiebreak;
    return order == 0 ? a->slot < b->slot : (order < 0) == contest->selection->ascending;
}

static void replace_worst(struct contest *contest, struct candidate candidate)
{
    struct candidate *heap = contest->best;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < contest->count; at = child) {
        if (child + 1 < contest->count && outranks(contest, &heap[child], &heap[child + 1]))
            child++;
        if (!outranks(contest, &candidate, &heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = candidate;
}

static void offer(struct contest *contest, const struct candidate *candidate)
{
    struct candidate *heap = contest->best;
    if (contest->count < contest->limit) {
        size_t at = contest->count++;
        for (; at && outranks(contest, &heap[(at - 1) / 2], candidate); at = (at - 1) / 2)
            heap[at] = heap[(at - 1) / 2];
        heap[at] = *candidate;
    } else if (contest->count && outranks(contest, candidate, heap)) {
        replace_worst(contest, *candidate);
    }
}

static void score(const struct ranking *ranking, const struct contest *contest,
                  const struct row *row, struct candidate *candidate)
{
    int sort = contest->sort, per = contest->per;
    candidate->known = sort >= 0 && row_has(row, sort);
    if (!candidate->known)
        return;
    if (contest->by_text) {
        candidate->text[0] = '\0';
        strncat(candidate->text, row->cells[sort].text, sizeof candidate->text - 1);
        return;
    }
    candidate->score = candidate->tiebreak = (double)row->cells[sort].number;
    if (contest->selection->by_growth)
        candidate->score = (double)marks_growth(ranking->marks, candidate->slot, row, sort);
    if (per >= 0) {
        candidate->known = row_has(row, per) && row->cells[per].number;
        if (candidate->known)
            candidate->score /= (double)row->cells[per].number;
    }
}

static bool cell_is(const struct row *row, int column, const char *wanted)
{
    return !wanted ||
           (column >= 0 && row_has(row, column) && strcmp(row->cells[column].text, wanted) == 0);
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

static void enter_row(struct ranking *ranking, struct contest *contest, size_t slot,
                      const struct row *row)
{
    const struct selection *selection = contest->selection;
    uint64_t hash = selection->kept_count && row_has(row, 0) ? text_hash(row->cells[0].text) : 0;
    for (size_t i = 0; i < selection->kept_count; i++)
        if ((contest->kept_hashes[i] == hash || !contest->kept_hashes[i]) &&
            contest->kept[i] == NO_SLOT && is_within(ranking->table, row, &selection->kept[i]))
            contest->kept[i] = slot;
    if (!is_within(ranking->table, row, &selection->within))
        return;
    if (selection->filter) {
        if (!passes_filter(ranking->table, row, selection->filter))
            return;
        /* `matched` speaks of the first selection. */
        ranking->census.matched += selection == ranking->selections[0];
    }
    struct candidate candidate;
    candidate.slot = slot;
    score(ranking, contest, row, &candidate);
    offer(contest, &candidate);
}

static void count_row(const struct table *table, const struct row *row, struct census *census)
{
    census->population += !row->gone;
    if (row->gone && !row_has(row, LOCK_CLASS))
        return;
    census->known |= row->known;
    for (uint32_t left = row->known; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        if (table->columns[i].type != COLUMN_PEAK)
            census->sums[i] += row->cells[i].number;
        else if (row->cells[i].number > census->sums[i])
            census->sums[i] = row->cells[i].number;
    }
}

void rank_name_site(const struct table *table, struct row *row)
{
    const struct lock_site *sites[LOCK_SITES];
    if (row->history && table->site_name && !row_has(row, LOCK_SITE) &&
        lockstat_sites(row->history, sites))
        row_text(row, LOCK_SITE, table->site_name(table->context, count_get(&sites[0]->site)));
}

static void run_contests(struct ranking *ranking, struct contest *contests)
{
    const struct table *table = ranking->table;
    bool wants_text = ranking->detail, wants_site = false;
    for (size_t i = 0; i < ranking->selection_count; i++) {
        const struct selection *selection = contests[i].selection;
        wants_site |= selection->filter || contests[i].by_text;
        wants_text |= wants_site || selection->kept_count || selection->within.id;
    }

    struct row row;
    for (size_t slot = 0; slot < ranking->slots; slot++) {
        if (!table_read(table, slot, wants_text, &row))
            continue;
        count_row(table, &row, &ranking->census);
        if (row.gone)
            continue;
        marks_take(ranking->marks, slot, &row);
        if (wants_site)
            rank_name_site(table, &row);
        if (ranking->detail && ranking->detail_slot == NO_SLOT &&
            is_within(table, &row, ranking->detail))
            ranking->detail_slot = slot;
        for (size_t i = 0; i < ranking->selection_count; i++)
            enter_row(ranking, &contests[i], slot, &row);
    }
}

static void choose(struct ranking *ranking, unsigned char *seen, size_t slot)
{
    if (slot == NO_SLOT || seen[slot / 8] >> slot % 8 & 1)
        return;
    seen[slot / 8] |= 1u << slot % 8;
    ranking->chosen[ranking->chosen_count++] = slot;
}

static void choose_winners(struct ranking *ranking, struct contest *contest, unsigned char *seen)
{
    /* Heapsort: moving the worst to the back each time leaves the best in front. */
    size_t count = contest->count;
    while (contest->count > 1) {
        struct candidate last = contest->best[--contest->count];
        contest->best[contest->count] = contest->best[0];
        replace_worst(contest, last);
    }
    for (size_t i = 0; i < count; i++)
        choose(ranking, seen, contest->best[i].slot);
    for (size_t i = 0; i < contest->selection->kept_count; i++) {
        choose(ranking, seen, contest->kept[i]);
        if (ranking->kept_count < MAX_KEPT)
            ranking->kept[ranking->kept_count++] = contest->kept[i];
    }
}

static int default_sort(const struct table *table)
{
    static const char *const keys[] = {"heap_bytes", "cpu_ns", "wait_ns", "size_bytes", "threads"};
    int column = -1;
    for (size_t i = 0; column < 0 && i < LENGTH(keys); i++)
        column = table_column(table, keys[i]);
    return column;
}

static bool open_contest(struct contest *contest, const struct ranking *ranking,
                         const struct selection *selection)
{
    const struct table *table = ranking->table;
    contest->selection = selection;
    contest->sort = table_column(table, selection->sort);
    if (contest->sort < 0)
        contest->sort = default_sort(table);
    contest->by_text = contest->sort >= 0 && table->columns[contest->sort].type == COLUMN_TEXT;
    contest->per = table_column(table, selection->per);
    contest->limit = selection->limit < ranking->slots ? selection->limit : ranking->slots;
    for (size_t i = 0; i < selection->kept_count; i++) {
        contest->kept[i] = NO_SLOT;
        contest->kept_hashes[i] = selection->kept[i].id ? text_hash(selection->kept[i].id) : 0;
    }
    contest->best = malloc((contest->limit + 1) * sizeof *contest->best);
    return contest->best;
}

bool rank_rows(struct ranking *ranking)
{
    struct contest contests[MAX_SELECTIONS] = {0};
    size_t most = 1;
    bool ready = true;
    for (size_t i = 0; i < ranking->selection_count; i++) {
        ready &= open_contest(&contests[i], ranking, ranking->selections[i]);
        most += contests[i].limit + MAX_KEPT;
    }
    unsigned char *seen = calloc(ranking->slots / 8 + 1, 1);
    ranking->chosen = malloc(most * sizeof *ranking->chosen);
    ranking->detail_slot = NO_SLOT;
    ranking->census.filtered = ranking->selection_count && ranking->selections[0]->filter;
    ready = ready && seen && ranking->chosen;
    if (ready) {
        run_contests(ranking, contests);
        for (size_t i = 0; i < ranking->selection_count; i++)
            choose_winners(ranking, &contests[i], seen);
        choose(ranking, seen, ranking->detail_slot);
    }
    for (size_t i = 0; i < ranking->selection_count; i++)
        free(contests[i].best);
    free(seen);
    return ready;
}
