/* The BEAM's own columns and gauges that its rules read, and the advice that they share. */
#ifndef RUNTIMES_ERLANG_KEYS_H
#define RUNTIMES_ERLANG_KEYS_H

#include "src/advice/rule_context.h"

/* Growth that ends within this time was most likely a node taking on its load. */
enum { RAMP_UP_S = 120 };

enum beam_key {
    MAILBOX,
    FUNCTION,
    MINOR_GCS,
    REDUCTION_RATE,
    VHEAP_BYTES,
    YOUNG_BYTES,
    MIN_HEAP_SIZE,
    INITIAL_CALL,
    PARENT,

    WRITE_CONCURRENCY,
    SERVER_CALLS,
    SERVER_QUEUED_NS,
    STORE_BINARY_BYTES,
    LARGEST_STORE,

    BACKLOG_MAILBOX,
    BACKLOG_NS,
    BACKLOG_RUNNING,
    BACKLOG_RUNNING_IN,
    BACKLOG_WAITING_IN,
    BACKLOG_UNMATCHED,
    RESTARTS,
    RESTART_SUPERVISOR,
    RESTART_REASON,
    RESTART_SITE,
    ALLOCATOR_UNUSED,
    ALLOCATOR_BLOCKS,
    ATOM_CALLS,
    ATOM_MAKER,
    ATOM_PROCESS,

    BINARY_MEMORY,
    CODE_MEMORY,
    TOTAL_MEMORY,
    UNUSED_MEMORY,
    ATOMS,
    PROCESSES,
    PORTS,
    BEAM_KEY_COUNT
};

extern const struct rule_key beam_keys[BEAM_KEY_COUNT];

double beam_number(const struct rule_context *context, const struct row *row, enum beam_key key);
const char *beam_text(const struct rule_context *context, const struct row *row, enum beam_key key);
/* What a figure has done over a span, whether or not it has risen. */
struct trend beam_history(struct series_set *span, const struct row *row, enum column_id column);
/* The row with the most of that key, in the key's table; or NULL. */
const struct row *beam_largest(const struct rule_context *context, enum beam_key key);
/* Whether more urgent advice is about the process with this row's id. */
bool beam_is_blamed(const struct rule_context *context, const struct row *process);
/* Whether it is one of RabbitMQ's classic queues, whose state is its messages. */
bool beam_is_queue(const struct rule_context *context, const struct row *process);

#endif
