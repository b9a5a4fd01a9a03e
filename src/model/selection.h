/* What a poll asks for: the top rows of some tables, each in some order. */
#ifndef MODEL_SELECTION_H
#define MODEL_SELECTION_H

#include "src/model/rows.h"

enum { MAX_SELECTIONS = 32, RELEASED_MAX_SELECTIONS = 16, MAX_LIMIT = 10000 };

/* It borrows all that it points to. */
struct selection {
    const struct table *table;
    const struct column *sort, *per;
    bool by_growth, ascending;
    size_t limit;
    const char *filter;       /* or NULL */
    const struct rows *keep;  /* rows to send whatever their rank, or NULL */
    const struct row *within; /* the lock class or owner whose instances are meant, or NULL */
};

struct selections {
    size_t count;
    size_t most; /* as many as the agent takes */
    struct selection at[MAX_SELECTIONS];
};

/* The top rows by a column. The agent ranks by what that column is worked out from. */
struct selection selection_by(const struct table *table, const struct column *column, size_t limit);
/* Merges it with one that ranks alike, if there is one. When the list is full it is dropped. */
void selections_add(struct selections *selections, struct selection selection);
/* The one that ranks the same rows in the same way, whatever its limit; or NULL. */
const struct selection *selections_find(const struct selections *selections,
                                        const struct selection *wanted);

#endif
