#include "runtime/probe/ranking/change_log.h"

#include <stdlib.h>

static uint32_t *index_place(const struct change_log *log, size_t slot)
{
    size_t mask = 2 * log->capacity - 1, at = slot * UINT64_C(0x9e3779b97f4a7c15) >> 32 & mask;
    while (log->index[at] && log->slots[log->index[at] - 1] != slot)
        at = (at + 1) & mask;
    return &log->index[at];
}

uint64_t *change_log_find(const struct change_log *log, size_t slot)
{
    uint32_t found = log->count ? *index_place(log, slot) : 0;
    return found ? log->counters + (found - 1) * log->width : NULL;
}

static bool grow(struct change_log *log)
{
    size_t capacity = log->capacity ? 4 * log->capacity : 64;
    uint32_t *slots = realloc(log->slots, capacity * sizeof *slots);
    if (slots)
        log->slots = slots;
    uint64_t *counters = realloc(log->counters, (capacity * log->width + 1) * sizeof *counters);
    if (counters)
        log->counters = counters;
    uint32_t *index = slots && counters ? calloc(2 * capacity, sizeof *index) : NULL;
    if (!index)
        return false;
    free(log->index);
    log->index = index;
    log->capacity = capacity;
    for (size_t i = 0; i < log->count; i++)
        *index_place(log, log->slots[i]) = i + 1;
    return true;
}

uint64_t *change_log_add(struct change_log *log, size_t slot)
{
    if (log->count == log->capacity && !grow(log))
        return NULL;
    *index_place(log, slot) = log->count + 1;
    log->slots[log->count] = slot;
    return log->counters + log->count++ * log->width;
}

void change_log_free(struct change_log *log)
{
    free(log->slots);
    free(log->counters);
    free(log->index);
    *log = (struct change_log){.width = log->width};
}
