/* The classes and owners of libgctop's locks, each name kept once. Changes need slab_lock. */
#ifndef PROBE_LOCK_GROUPS_H
#define PROBE_LOCK_GROUPS_H

#include <gctop.h>

enum { MAX_LOCK_CLASSES = 1024 };

/* `totals` is what the group's destroyed locks came to: a destroyed lock of that group alone. */
struct lock_class {
    const char *name;
    gctop_lock *totals;
    uint16_t next;
};

struct lock_owner {
    struct lock_owner *next;
    gctop_lock *totals;
    uint32_t users;
    char name[];
};

/* Finds or adds a class, which lasts for good. Returns its number from 1, or 0 with no memory. */
uint16_t lock_class_find(const char *name);
struct lock_class *lock_class_at(uint16_t number);
/* Finds or adds an owner, and counts one more user of it. NULL with no memory. */
struct lock_owner *lock_owner_use(const char *name);
/*
 * Counts one user fewer, while the slabs are not pinned. An owner with none stays for a while, in
 * case it makes another lock. Returns the totals of an older one that has now gone, or NULL.
 */
gctop_lock *lock_owner_release(struct lock_owner *owner);

#endif
