/*
 * The `waits` table: where threads wait, from rounds of sampling. In each round the sampler adds
 * every thread that is waiting, and then ends the round. `threads` is that of the latest whole
 * round, and `wait_ns` adds up over all of them. One thread at a time samples, and it need not be
 * the server's. Nothing here calls malloc.
 *
 *     wait_table_init(&waits, &stacks, wait_frames);
 *     agent->tables[TABLE_WAITS] = &waits.table;
 *
 * There is a row for each stack and kind. Its id is its site, with a suffix where rows share one.
 * An idle row has no `wait_ns`, so that it sinks to the bottom.
 */
#ifndef PROBE_WAIT_TABLE_H
#define PROBE_WAIT_TABLE_H

#include "runtime/probe/profiles/keyed_rows.h"
#include "runtime/probe/profiles/stack_store.h"

enum wait_kind {
    WAIT_OTHER, /* I/O, a sleep, a future */
    WAIT_LOCK,
    WAIT_POOL, /* for a resource from a pool or a semaphore */
    WAIT_IDLE  /* for a job */
};

/*
 * A frame that tells what a wait is for. The frames from the innermost up to the site are tried,
 * and the first that matches decides. Those above the site do not count: a pool that calls the
 * user's block is not what the block waits for.
 */
struct wait_frame {
    const char *pattern; /* see stack_frame_matches; NULL ends a list */
    enum wait_kind kind;
    const char *waiting_on; /* optional: replaces the sample's, such as "HikariCP connection" */
};

struct wait_table {
    struct table table;
    const struct stack_store *stacks;
    const struct wait_frame *frames;
    struct keyed_rows rows;
    uint64_t round;
};

/* The strings are copied, and may be NULL. The row keeps the latest. */
struct wait_sample {
    uint32_t stack;      /* with NO_STACK, `waiting_on` is the place */
    enum wait_kind kind; /* the frames may make WAIT_OTHER more precise */
    const char *waiting_on, *thread, *lock_class, *lock_id;
    uint64_t threads;
    uint64_t wait_ns; /* for all of them together: usually the time since the previous round */
};

/* `frames` may be NULL. */
void wait_table_init(struct wait_table *waits, const struct stack_store *stacks,
                     const struct wait_frame *frames);
/* Returns the kind that it was counted as. */
enum wait_kind wait_table_add(struct wait_table *waits, const struct wait_sample *sample);
void wait_table_end_round(struct wait_table *waits);
/* Forgets every row. The table can be used again. */
void wait_table_clear(struct wait_table *waits);

#endif
