#include "src/model/rows.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

void rows_append(struct rows *rows, const struct row *row)
{
    rows_take(rows, row_retain(row));
}

void rows_take(struct rows *rows, const struct row *row)
{
    if (!row)
        return;
    if (rows->count == rows->capacity) {
        rows->capacity = 2 * rows->capacity + 1;
        rows->at = must(reallocarray(rows->at, rows->capacity, sizeof(struct row *)));
    }
    rows->at[rows->count++] = row;
}

void rows_extend(struct rows *rows, const struct rows *more)
{
    FOR_ROWS (row, more)
        rows_append(rows, row);
}

void rows_remove(struct rows *rows, size_t index)
{
    row_release(rows->at[index]);
    memmove(&rows->at[index], &rows->at[index + 1], (--rows->count - index) * sizeof(struct row *));
}

void rows_cut(struct rows *rows, size_t count)
{
    while (rows->count > count)
        row_release(rows->at[--rows->count]);
}

void rows_clear(struct rows *rows)
{
    rows_cut(rows, 0);
    free(rows->at);
    *rows = (struct rows){0};
}

const struct row *rows_at(const struct rows *rows, size_t index)
{
    return index < rows->count ? rows->at[index] : NULL;
}

const struct row *rows_last(const struct rows *rows)
{
    return rows_at(rows, rows->count - 1);
}

const struct row *rows_find(const struct rows *rows, const struct row *identity)
{
    FOR_ROWS (row, rows)
        if (row_is_same(row, identity))
            return row;
    return NULL;
}

const struct row *rows_with(const struct rows *rows, enum column_id column, const char *text)
{
    FOR_ROWS (row, rows)
        if (row_text_is(row, column, text))
            return row;
    return NULL;
}

/* The slot that has this identity, or the empty one where it belongs. */
static uint32_t *find_slot(const struct row_index *index, const struct row *identity)
{
    size_t mask = index->slot_count - 1, slot = row_hash(identity) >> 24 & mask;
    while (index->slots[slot] &&
           !row_is_same(rows_at(&index->rows, index->slots[slot] - 1), identity))
        slot = (slot + 1) & mask;
    return &index->slots[slot];
}

/* Keeps the slots at most half full with this many rows. */
static void make_room(struct row_index *index, size_t count)
{
    if (2 * count < index->slot_count)
        return;
    for (index->slot_count = 8; index->slot_count <= 2 * count;)
        index->slot_count *= 2;
    free(index->slots);
    index->slots = must(calloc(index->slot_count, sizeof *index->slots));
    for (size_t i = 0; i < index->rows.count; i++)
        *find_slot(index, index->rows.at[i]) = (uint32_t)i + 1;
}

void row_index_put(struct row_index *index, const struct row *row)
{
    make_room(index, index->rows.count + 1);
    uint32_t *slot = find_slot(index, row);
    const struct row *old = *slot ? rows_at(&index->rows, *slot - 1) : NULL;
    if (old) {
        index->rows.at[*slot - 1] = row_retain(row);
        row_release(old);
    } else {
        rows_append(&index->rows, row);
        *slot = (uint32_t)index->rows.count;
    }
}

void row_index_put_all(struct row_index *index, const struct rows *rows)
{
    if (rows->count)
        make_room(index, index->rows.count + rows->count);
    FOR_ROWS (row, rows)
        row_index_put(index, row);
}

const struct row *row_index_find(const struct row_index *index, const struct row *identity)
{
    uint32_t number = index->slots && identity ? *find_slot(index, identity) : 0;
    return number ? rows_at(&index->rows, number - 1) : NULL;
}

void row_index_drop_oldest(struct row_index *index, size_t count)
{
    struct row_index kept = {0};
    for (size_t i = count; i < index->rows.count; i++)
        row_index_put(&kept, index->rows.at[i]);
    row_index_clear(index);
    *index = kept;
}

void row_index_clear(struct row_index *index)
{
    rows_clear(&index->rows);
    free(index->slots);
    *index = (struct row_index){0};
}

bool reasons_include(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; *word && (at = strstr(at, word)); at++)
        if ((at == list || (at >= list + 2 && at[-2] == ',')) && (!at[length] || at[length] == ','))
            return true;
    return false;
}
