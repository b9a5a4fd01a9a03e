#include "runtime/example/heap.h"

#include <err.h>
#include <stdlib.h>

enum { FIRST_CELLS = 8, FULLSWEEP_AFTER = 20, BUFFER_BUDGET_BYTES = 1 << 20 };

void heap_explain(void)
{
    gctop_describe_collector(GCTOP_ONE_HEAP, "hibernate");
    gctop_offer_allocations(NULL);
    gctop_explain("heap full", "The process ran out of free cells.");
    gctop_explain("old heap full", "What survives has doubled since the last major collection.");
    gctop_explain("fullsweep after", "Twenty minor collections ran with no major one between.");
    gctop_explain("buffer pressure",
                  "The process made 1 MiB of buffers, which lie outside its heap.");
    gctop_explain("hibernate", "The process went idle and asked for its heap to be shrunk.");
}

size_t heap_bytes(const struct heap *heap)
{
    return heap->capacity * sizeof(struct cell);
}

static void resize(struct heap *heap, uint32_t capacity)
{
    heap->cells = realloc(heap->cells, capacity * sizeof(struct cell));
    if (!heap->cells)
        err(1, "growing a heap");
    for (list at = heap->capacity ? heap->capacity : 1; at < capacity; at++) {
        heap->cells[at] = (struct cell){.rest = heap->vacant};
        heap->vacant = at;
    }
    heap->capacity = capacity;
}

void heap_init(struct heap *heap, const char *id, const char *name)
{
    *heap =
        (struct heap){.old_limit = FIRST_CELLS, .name = name, .probe = gctop_heap_add(id, name)};
    resize(heap, FIRST_CELLS);
    gctop_heap_set(heap->probe, GCTOP_GC_COUNT, 0);
    gctop_heap_set(heap->probe, GCTOP_GC_TIME_NS, 0);
    gctop_heap_set(heap->probe, GCTOP_RECLAIMED_BYTES, 0);
    heap_report(heap);
}

static void mark(struct heap *heap, list at)
{
    for (; at && !heap->cells[at].marked; at = heap->cells[at].rest)
        heap->cells[at].marked = true;
}

static size_t sweep(struct heap *heap)
{
    size_t freed_bytes = 0;
    for (list at = 1; at < heap->capacity; at++) {
        struct cell *cell = &heap->cells[at];
        if (!cell->in_use || cell->marked)
            continue;
        freed_bytes += sizeof *cell + cell->buffer_bytes;
        free(cell->buffer);
        if (cell->sample)
            gctop_allocation_end(cell->sample);
        *cell = (struct cell){.rest = heap->vacant};
        heap->vacant = at;
        heap->used--;
    }
    return freed_bytes;
}

static void compact(struct heap *heap)
{
    struct cell *cells = heap->cells;
    list end = 1;
    cells[0].moves_to = 0;
    for (list at = 1; at < heap->capacity; at++)
        cells[at].moves_to = cells[at].in_use ? end++ : 0;
    for (list at = 1; at < heap->capacity; at++)
        cells[at].rest = cells[cells[at].rest].moves_to;
    heap->state = cells[heap->state].moves_to;
    heap->scratch = cells[heap->scratch].moves_to;
    for (list at = 1; at < heap->capacity; at++)
        if (cells[at].in_use)
            cells[cells[at].moves_to] = cells[at];
    heap->vacant = 0;
    heap->capacity = end;
    resize(heap, end + FIRST_CELLS);
}

static void collect(struct heap *heap, const char *cause, bool shrink)
{
    const char *escalation = heap->old > heap->old_limit       ? "old heap full"
                             : heap->minors >= FULLSWEEP_AFTER ? "fullsweep after"
                                                               : NULL;
    bool major = shrink || escalation;
    gctop_gc gc;
    gctop_gc_begin(&gc, heap->probe, major ? "major" : "minor");
    gctop_gc_reason(&gc, escalation && !shrink ? escalation : cause);

    gctop_gc_phase(&gc, "mark", GCTOP_MARK, GCTOP_STOPPED);
    for (list at = 1; major && at < heap->capacity; at++)
        heap->cells[at].marked = false;
    mark(heap, heap->state);
    mark(heap, heap->scratch);

    gctop_gc_phase(&gc, "sweep", GCTOP_SWEEP, GCTOP_STOPPED);
    size_t freed_bytes = sweep(heap);

    if (shrink) {
        gctop_gc_phase(&gc, "compact", GCTOP_COMPACT, GCTOP_STOPPED);
        compact(heap);
    }
    gctop_gc_end(&gc, freed_bytes);

    heap->old = heap->used;
    heap->minors = major ? 0 : heap->minors + 1;
    heap->new_buffer_bytes = 0;
    if (major) {
        heap->old_limit = 2 * heap->used + FIRST_CELLS;
        gctop_heap_set(heap->probe, GCTOP_LIVE_BYTES, heap->used * sizeof(struct cell));
    }
}

/* A real runtime would walk its stack here. Ours is the line, and the process that runs it. */
static gctop_allocation sample(const struct heap *heap, uint32_t buffer_bytes, const char *site)
{
    uint64_t weight = gctop_allocation_weight(sizeof(struct cell) + buffer_bytes);
    const char *frames[] = {site, heap->name};
    return weight ? gctop_allocation_begin(buffer_bytes ? "buffer" : "cell", weight, frames, 2) : 0;
}

void heap_push(struct heap *heap, list *root, uint64_t value, uint32_t buffer_bytes,
               const char *site)
{
    if (!heap->vacant) {
        collect(heap, "heap full", false);
        if (heap->used >= heap->capacity / 8 * 7 - 1)
            resize(heap, heap->capacity + heap->capacity / 4 + FIRST_CELLS);
    } else if (heap->new_buffer_bytes > BUFFER_BUDGET_BYTES) {
        collect(heap, "buffer pressure", false);
    }
    list at = heap->vacant;
    heap->vacant = heap->cells[at].rest;
    heap->cells[at] = (struct cell){.rest = *root,
                                    .in_use = true,
                                    .buffer_bytes = buffer_bytes,
                                    .buffer = buffer_bytes ? malloc(buffer_bytes) : NULL,
                                    .value = value,
                                    .sample = sample(heap, buffer_bytes, site)};
    heap->used++;
    heap->new_buffer_bytes += buffer_bytes;
    heap->unreported_bytes += sizeof(struct cell) + buffer_bytes;
    *root = at;
}

void heap_hibernate(struct heap *heap)
{
    collect(heap, "hibernate", true);
}

void heap_report(struct heap *heap)
{
    gctop_heap_set(heap->probe, GCTOP_HEAP_BYTES, heap_bytes(heap));
    gctop_heap_set(heap->probe, GCTOP_USED_BYTES, heap->used * sizeof(struct cell));
    gctop_heap_count(heap->probe, GCTOP_ALLOCATED_BYTES, heap->unreported_bytes);
    gctop_allocated(heap->unreported_bytes);
    heap->unreported_bytes = 0;
}
