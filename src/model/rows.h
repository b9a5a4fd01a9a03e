/* Lists and indexes of rows. Both retain their rows, and zeroed memory is an empty one. */
#ifndef MODEL_ROWS_H
#define MODEL_ROWS_H

#include "src/model/row.h"

struct rows {
    const struct row **at;
    size_t count, capacity;
};

void rows_append(struct rows *rows, const struct row *row);
/* The same, but it takes over the caller's reference. */
void rows_take(struct rows *rows, const struct row *row);
void rows_extend(struct rows *rows, const struct rows *more);
void rows_remove(struct rows *rows, size_t index);
/* Keeps at most the first `count`. */
void rows_cut(struct rows *rows, size_t count);
void rows_clear(struct rows *rows);

/* NULL past the end. */
const struct row *rows_at(const struct rows *rows, size_t index);
const struct row *rows_last(const struct rows *rows);
/* The row with the same identity, or NULL. */
const struct row *rows_find(const struct rows *rows, const struct row *identity);
/* The first row with this text in a column, or NULL. */
const struct row *rows_with(const struct rows *rows, enum column_id column, const char *text);

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared. */
#define FOR_ROWS(name, list)                                                                       \
    for (const struct row *const *name##_at = (list)->at, *name;                                   \
         name##_at && name##_at < (list)->at + (list)->count && (name = *name##_at); name##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Rows of one table, found by identity in constant time. */
struct row_index {
    struct rows rows; /* in the order in which they were added */
    uint32_t *slots;  /* open addressing: an index + 1, or 0 */
    size_t slot_count;
};

/* A row with an identity that the index has already takes the old one's place. */
void row_index_put(struct row_index *index, const struct row *row);
void row_index_put_all(struct row_index *index, const struct rows *rows);
const struct row *row_index_find(const struct row_index *index, const struct row *identity);
/* Forgets the `count` rows that were added first. */
void row_index_drop_oldest(struct row_index *index, size_t count);
void row_index_clear(struct row_index *index);

/* Whether a list such as "malloc, oldgen" has this word. */
bool reasons_include(const char *list, const char *word);

#endif
