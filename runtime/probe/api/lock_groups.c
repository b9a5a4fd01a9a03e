#include "runtime/probe/api/lock_groups.h"

#include <string.h>

#include "runtime/probe/base/slab.h"
#include "runtime/probe/base/utf8.h"
#include "runtime/probe/counters/table.h"

enum { OWNER_BUCKETS = 1 << 18, LINGERING_OWNERS = 1024 };

/* The first is unused, and the last is for the classes that find no room. */
static struct lock_class classes[1 + MAX_LOCK_CLASSES + 1];
static uint16_t class_count, class_buckets[MAX_LOCK_CLASSES];
static struct lock_owner *owner_buckets[OWNER_BUCKETS];

static uint16_t *class_link(const char *name)
{
    uint16_t *link = &class_buckets[text_hash(name) % LENGTH(class_buckets)];
    while (*link && strcmp(classes[*link].name, name) != 0)
        link = &classes[*link].next;
    return link;
}

uint16_t lock_class_find(const char *name)
{
    char sent[MAX_TEXT_BYTES];
    utf8_copy(sent, sizeof sent, name);
    name = class_count >= MAX_LOCK_CLASSES && !*class_link(sent) ? "(other classes)" : sent;
    uint16_t *link = class_link(name);
    if (!*link && (classes[class_count + 1].name = slab_copy_text(name)))
        *link = ++class_count;
    return *link;
}

struct lock_class *lock_class_at(uint16_t number)
{
    return &classes[number];
}

static struct lock_owner **owner_link(const char *name)
{
    struct lock_owner **link = &owner_buckets[text_hash(name) % OWNER_BUCKETS];
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

static size_t owner_bytes(const char *name)
{
    return offsetof(struct lock_owner, name) + strlen(name) + 1;
}

struct lock_owner *lock_owner_use(const char *name)
{
    char sent[MAX_TEXT_BYTES];
    size_t length = utf8_copy(sent, sizeof sent, name);
    struct lock_owner **link = owner_link(sent);
    if (!*link && (*link = slab_alloc(owner_bytes(sent))))
        memcpy((*link)->name, sent, length + 1);
    if (*link)
        (*link)->users++;
    return *link;
}

gctop_lock *lock_owner_release(struct lock_owner *owner)
{
    static struct lock_owner *lingering[LINGERING_OWNERS];
    static size_t next;
    if (--owner->users)
        return NULL;
    owner->users = 1;
    struct lock_owner *oldest = lingering[next];
    lingering[next] = owner;
    next = (next + 1) % LINGERING_OWNERS;
    if (!oldest || --oldest->users)
        return NULL;
    gctop_lock *totals = oldest->totals;
    *owner_link(oldest->name) = oldest->next;
    slab_free(oldest, owner_bytes(oldest->name));
    return totals;
}
