#include "src/model/selection.h"

#include <string.h>

struct selection selection_by(const struct table *table, const struct column *column, size_t limit)
{
    return (struct selection){.table = table,
                              .sort = column->of ? table_column(table, column->of) : column,
                              .per = table_column(table, column->per),
                              .by_growth = column->kind == RATE,
                              .limit = limit};
}

static bool ranks_alike(const struct selection *a, const struct selection *b)
{
    return a->table == b->table && a->sort == b->sort && a->per == b->per &&
           a->by_growth == b->by_growth && a->ascending == b->ascending &&
           strcmp(a->filter ? a->filter : "", b->filter ? b->filter : "") == 0 &&
           a->within == b->within;
}

const struct selection *selections_find(const struct selections *selections,
                                        const struct selection *wanted)
{
    for (size_t i = 0; i < selections->count; i++)
        if (ranks_alike(&selections->at[i], wanted))
            return &selections->at[i];
    return NULL;
}

void selections_add(struct selections *selections, struct selection selection)
{
    struct selection *alike = (struct selection *)selections_find(selections, &selection);
    if (alike) {
        alike->limit = alike->limit > selection.limit ? alike->limit : selection.limit;
        alike->keep = alike->keep ? alike->keep : selection.keep;
    } else if (selections->count < selections->most) {
        selections->at[selections->count++] = selection;
    }
}
