#include "runtime/probe/ranking/top_rows.h"

#include <stdlib.h>
#include <string.h>

static int default_sort(const struct table *table)
{
    static const char *const keys[] = {"heap_bytes", "cpu_ns",  "wait_ns",
                                       "size_bytes", "threads", "caused_wait_ns"};
    int column = table_find_column(table, table->default_sort);
    for (size_t i = 0; column < 0 && i < LENGTH(keys); i++)
        column = table_find_column(table, keys[i]);
    for (size_t i = 0; column < 0 && i < table->column_count; i++)
        column = column_is_number(&table->columns[i]) ? (int)i : -1;
    return column;
}

bool top_rows_open(struct top_rows *top, const struct table *table, size_t slots,
                   const struct selection *selection)
{
    *top = (struct top_rows){.selection = selection,
                             .sort = table_find_column(table, selection->sort),
                             .per = table_find_column(table, selection->per),
                             .limit = selection->limit < slots ? selection->limit : slots};
    if (top->sort < 0)
        top->sort = default_sort(table);
    top->by_text = top->sort >= 0 && !column_is_number(&table->columns[top->sort]);
    if (top->per >= 0 && !column_is_number(&table->columns[top->per]))
        top->per = -1;
    for (size_t i = 0; i < selection->kept_count; i++)
        top->kept[i] = NO_SLOT;
    top->best = malloc((top->limit + 1) * sizeof *top->best);
    return top->best;
}

bool top_rows_text_outranks(const struct top_rows *top, const struct candidate *a,
                            const struct candidate *b)
{
    int order = strverscmp(a->text, b->text);
    return order == 0 ? a->slot < b->slot : (order < 0) == top->selection->ascending;
}

/* Puts a candidate in place of the worst of the first `count`. */
static void replace_worst(struct top_rows *top, size_t count, struct candidate candidate)
{
    struct candidate *heap = top->best;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && top_rows_outranks(top, &heap[child], &heap[child + 1]))
            child++;
        if (!top_rows_outranks(top, &candidate, &heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = candidate;
}

void top_rows_offer(struct top_rows *top, const struct candidate *candidate)
{
    struct candidate *heap = top->best;
    if (!top_rows_would_take(top, candidate))
        return;
    if (top->count == top->limit) {
        replace_worst(top, top->count, *candidate);
        return;
    }
    size_t at = top->count++;
    for (; at && top_rows_outranks(top, &heap[(at - 1) / 2], candidate); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = *candidate;
}

/* Heapsort: moving the worst to the back each time leaves the best in front. */
void top_rows_sort(struct top_rows *top)
{
    for (size_t count = top->count; count > 1;) {
        struct candidate last = top->best[--count];
        top->best[count] = top->best[0];
        replace_worst(top, count, last);
    }
}
