/* A heap is a row of the built-in table, under a type of its own. */
#include "runtime/probe/api/rows.h"

gctop_heap *gctop_heap_add(const char *id, const char *name)
{
    return (gctop_heap *)gctop_row_add(rows_table(TABLE_HEAPS), id, name);
}

void gctop_heap_rename(gctop_heap *heap, const char *name)
{
    gctop_row_rename((gctop_row *)heap, name);
}

void gctop_heap_set(gctop_heap *heap, int column, uint64_t value)
{
    gctop_row_set((gctop_row *)heap, column, value);
}

void gctop_heap_count(gctop_heap *heap, int column, uint64_t more)
{
    gctop_row_count((gctop_row *)heap, column, more);
}

void gctop_heap_remove(gctop_heap *heap)
{
    gctop_row_remove((gctop_row *)heap);
}
