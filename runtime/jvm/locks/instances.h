/*
 * The locks that have been waited for, known by their identity hash. Any object can be a lock and
 * none says when it dies, so the least waited for make way, and stay in their class's totals.
 */
#ifndef JVM_INSTANCES_H
#define JVM_INSTANCES_H

#include "runtime/probe/api/locks.h"

enum { MAX_INSTANCES = 4096 };

struct instance {
    uint32_t hash;
    _Atomic uint32_t users;
    const char *class_name; /* lasts for good */
    gctop_lock *lock;
    struct lock_history *history;
};

/*
 * Finds the lock and keeps it in place until it is released. If it is new it is added, unless
 * `class_name` is NULL. NULL if it is not there.
 */
struct instance *instances_hold(uint32_t hash, const char *class_name);
void instances_release(struct instance *instance);
bool instances_exist(void);
/* How many waits found no room. */
uint64_t instances_dropped(void);

#endif
