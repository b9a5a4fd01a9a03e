#include "runtime/probe/base/slots.h"

#include <stdlib.h>
#include <string.h>

static void *item_at(const struct slots *slots, size_t item_bytes, size_t index)
{
    return (char *)slots->items + index * item_bytes;
}

static void *append(struct slots *slots, size_t item_bytes)
{
    if (slots->count == slots->capacity) {
        size_t capacity = slots->capacity ? 2 * slots->capacity : 32;
        void *items = capacity <= MAX_SLOTS ? realloc(slots->items, capacity * item_bytes) : NULL;
        if (!items)
            return NULL;
        slots->items = items;
        slots->capacity = capacity;
    }
    return memset(item_at(slots, item_bytes, slots->count++), 0, item_bytes);
}

/* Threads are listed in the same order each time, so the search starts where the last ended. */
void *slots_find(struct slots *slots, size_t item_bytes, uint64_t id)
{
    void *vacant = NULL;
    for (size_t tried = 0; tried < slots->count; tried++) {
        uint64_t *item = item_at(slots, item_bytes, slots->cursor++ % slots->count);
        if (*item == id)
            return item;
        if (!*item && !vacant)
            vacant = item;
    }
    return vacant ? vacant : append(slots, item_bytes);
}
