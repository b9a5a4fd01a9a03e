/*
 * The `holders` table: each wait for a lock, charged to the stack that held the lock meanwhile.
 * Any thread may charge it, though not from a signal handler. It does not call malloc.
 *
 *     holder_table_init(&holders, &stacks);
 *     agent->tables[TABLE_HOLDERS] = &holders.table;
 *
 * A stack has a row for each of the first few instances of a class, and one with no `lock_id` for
 * the rest, so that a class of short-lived locks cannot fill the table.
 */
#ifndef PROBE_HOLDER_TABLE_H
#define PROBE_HOLDER_TABLE_H

#include "runtime/probe/profiles/keyed_rows.h"
#include "runtime/probe/profiles/stack_store.h"

enum { HOLDER_INSTANCES = 8 };

struct holder_table {
    struct table table;
    const struct stack_store *stacks;
    struct keyed_rows rows;
};

/* The strings are copied, and all but the class may be NULL. The amounts add to the row's. */
struct holder_charge {
    const char *lock_class, *lock_id; /* as in the lock's row */
    const char *lock;                 /* how to show it, if not as "class id" */
    const char *thread;               /* the row keeps the latest */
    uint32_t stack;
    uint64_t caused_wait_ns; /* the sum over all who waited */
    uint64_t holds, hold_ns; /* of holds that made somebody wait; 0 where that is not known */
};

void holder_table_init(struct holder_table *holders, const struct stack_store *stacks);
void holder_table_charge(struct holder_table *holders, const struct holder_charge *charge);
/* Forgets every row. The table can be used again. */
void holder_table_clear(struct holder_table *holders);

#endif
