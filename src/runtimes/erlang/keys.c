#include "src/runtimes/erlang/keys.h"

#include <string.h>

#define OF_TABLE(name) .table = TABLE_AGENT, .declared = (name)

const struct rule_key beam_keys[BEAM_KEY_COUNT] = {
    [MAILBOX] = {.table = TABLE_HEAPS, .key = "beam.mailbox"},
    [FUNCTION] = {.table = TABLE_HEAPS, .key = "beam.function"},
    [MINOR_GCS] = {.table = TABLE_HEAPS, .key = "beam.minor_gcs"},
    [REDUCTION_RATE] = {.table = TABLE_HEAPS, .key = "beam.reductions_per_s"},
    [VHEAP_BYTES] = {.table = TABLE_HEAPS, .key = "beam.vheap_bytes"},
    [YOUNG_BYTES] = {.table = TABLE_HEAPS, .key = "beam.young_bytes"},
    [MIN_HEAP_SIZE] = {.table = TABLE_HEAPS, .key = "beam.min_heap_size"},
    [INITIAL_CALL] = {.table = TABLE_HEAPS, .key = "beam.initial_call"},
    [PARENT] = {.table = TABLE_HEAPS, .key = "beam.parent"},

    [WRITE_CONCURRENCY] = {.table = TABLE_LOCKS, .key = "beam.write_concurrency", .optional = true},
    [SERVER_CALLS] = {.table = TABLE_LOCKS, .key = "beam.calls"},
    [SERVER_QUEUED_NS] = {.table = TABLE_LOCKS, .key = "beam.queued_ns"},
    [STORE_BINARY_BYTES] = {.table = TABLE_STORES, .key = "beam.binary_bytes"},
    [LARGEST_STORE] = {.table = TABLE_STORES, .key = "beam.largest"},

    [BACKLOG_MAILBOX] = {OF_TABLE("beam_backlogs"), .key = "beam.mailbox"},
    [BACKLOG_NS] = {OF_TABLE("beam_backlogs"), .key = "beam.backlog_ns"},
    [BACKLOG_RUNNING] = {OF_TABLE("beam_backlogs"), .key = "beam.running"},
    [BACKLOG_RUNNING_IN] = {OF_TABLE("beam_backlogs"), .key = "beam.running_in"},
    [BACKLOG_WAITING_IN] = {OF_TABLE("beam_backlogs"), .key = "beam.waiting_in"},
    [BACKLOG_UNMATCHED] = {OF_TABLE("beam_backlogs"), .key = "beam.unmatched"},
    [RESTARTS] = {OF_TABLE("beam_restarts"), .key = "beam.restarts"},
    [RESTART_SUPERVISOR] = {OF_TABLE("beam_restarts"), .key = "beam.supervisor"},
    [RESTART_REASON] = {OF_TABLE("beam_restarts"), .key = "beam.exit_reason"},
    [RESTART_SITE] = {OF_TABLE("beam_restarts"), .key = "beam.crash_site"},
    [ALLOCATOR_UNUSED] = {OF_TABLE("beam_allocators"), .key = "beam.unused_bytes"},
    [ALLOCATOR_BLOCKS] = {OF_TABLE("beam_allocators"), .key = "beam.block_bytes"},
    [ATOM_CALLS] = {OF_TABLE("beam_atom_makers"), .key = "beam.traced_calls"},
    [ATOM_MAKER] = {OF_TABLE("beam_atom_makers"), .key = "beam.maker"},
    [ATOM_PROCESS] = {OF_TABLE("beam_atom_makers"), .key = "beam.process"},

    [BINARY_MEMORY] = {.table = TABLE_GAUGES, .key = "beam.memory.binary"},
    [CODE_MEMORY] = {.table = TABLE_GAUGES, .key = "beam.memory.code"},
    [TOTAL_MEMORY] = {.table = TABLE_GAUGES, .key = "beam.memory.total"},
    [UNUSED_MEMORY] = {.table = TABLE_GAUGES, .key = "beam.memory.unused"},
    [ATOMS] = {.table = TABLE_GAUGES, .key = "beam.atoms"},
    [PROCESSES] = {.table = TABLE_GAUGES, .key = "beam.processes"},
    [PORTS] = {.table = TABLE_GAUGES, .key = "beam.ports"},
};

double beam_number(const struct rule_context *context, const struct row *row, enum beam_key key)
{
    return row_number(row, rule_column(context, key));
}

const char *beam_text(const struct rule_context *context, const struct row *row, enum beam_key key)
{
    return row_text(row, rule_column(context, key));
}

struct trend beam_history(struct series_set *span, const struct row *row, enum column_id column)
{
    if (!row)
        return (struct trend){0};
    return series_trend(span, (struct series_key){.row_hash = row_hash(row), .column = column},
                        row_number(row, column));
}

const struct row *beam_largest(const struct rule_context *context, enum beam_key key)
{
    const struct row *largest = NULL;
    FOR_ROWS (row, rule_key_rows(context, key))
        if (beam_number(context, row, key) > fmax(beam_number(context, largest, key), 0))
            largest = row;
    return largest;
}

bool beam_is_blamed(const struct rule_context *context, const struct row *process)
{
    FOR_ADVICE (piece, context->given)
        if (row_text_is(piece->culprit, COL_ID, row_text(process, COL_ID)))
            return true;
    return false;
}

bool beam_is_queue(const struct rule_context *context, const struct row *process)
{
    const char *name = row_text(process, COL_NAME),
               *call = beam_text(context, process, INITIAL_CALL);
    return name && call && strncmp(name, "queue ", 6) == 0 && strncmp(call, "rabbit_", 7) == 0;
}
