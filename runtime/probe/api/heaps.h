/* The heaps that a runtime has registered. */
#ifndef PROBE_HEAPS_H
#define PROBE_HEAPS_H

#include <gctop.h>

#include "runtime/probe/counters/table.h"

enum { MAX_HEAP_EXTRAS = 8 };

struct table *heaps_table(void);
const char *heaps_id(const gctop_heap *heap);
void heaps_limit(size_t count);
/* Sets every counter back to 0. */
void heaps_clear(void);

#endif
