#include "src/source/evidence.h"

/* A detail costs the target something, so it is asked for once, and then seldom. */
enum { REFRESH_MS = 30000 };

static bool is_same_row(const struct row *a, const struct row *b)
{
    return a && b && a->table->id == b->table->id && row_is_same(a, b);
}

/* A row with a stack is its own evidence, and the other tables have no detail. */
static bool has_detail(const struct row *row)
{
    return row && !row_has(row, COL_STACK) &&
           (row->table->id == TABLE_HEAPS || row->table->id == TABLE_THREADS ||
            row->table->family == TABLE_LOCKS);
}

struct row *evidence_wanted(const struct sample *latest)
{
    if (latest)
        FOR_ADVICE (piece, &latest->advice)
            if (has_detail(piece->culprit) &&
                !(piece->detail && latest->time_ms - piece->detail->time_ms < REFRESH_MS))
                return row_identity(piece->culprit);
    return NULL;
}

void evidence_attach(struct advice_list *advice, const struct sample *sample,
                     const struct sample *previous)
{
    const struct detail *detail = &sample->detail;
    for (size_t i = 0; i < advice->count; i++) {
        struct advice *piece = &advice->pieces[i];
        const struct advice *before = previous ? advice_find(&previous->advice, piece->rule) : NULL;
        if (is_same_row(piece->culprit, detail->identity))
            piece->detail = culprit_detail_new(sample->time_ms, detail->stack, &detail->fields);
        else if (before && is_same_row(piece->culprit, before->culprit))
            piece->detail = culprit_detail_retain(before->detail);
    }
}
