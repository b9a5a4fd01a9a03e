#include "runtime/jvm/locks/instances.h"

#include "runtime/jvm/stacks/frames.h"
#include "runtime/jvm/threads/thread_table.h"

enum { WAYS = 8 };

/* glibc's mutex starts as zeros. */
static struct set {
    pthread_mutex_t mutex;
    struct instance ways[WAYS];
} sets[MAX_INSTANCES / WAYS];
static count_t dropped;
static atomic_bool exist;

static uint64_t weight(const struct instance *instance)
{
    return instance->lock ? 1 + count_get(&locks_counts(instance->lock)->wait_ns) : 0;
}

static struct instance *add(struct set *set, uint32_t hash, const char *class_name)
{
    struct instance *place = NULL;
    for (struct instance *way = set->ways; way < set->ways + WAYS; way++)
        if (!way->users && (!place || weight(way) < weight(place)))
            place = way;
    char id[LOCK_ID_BYTES];
    gctop_lock *lock =
        place ? gctop_lock_add(class_name, thread_table_lock_id(hash, id), NULL) : NULL;
    if (!lock) {
        count_add(&dropped, 1);
        return NULL;
    }
    gctop_lock_remove(place->lock);
    exist = true;
    place->hash = hash;
    place->class_name = frames_keep_name(class_name);
    place->lock = lock;
    place->history = locks_history(lock);
    return place;
}

struct instance *instances_hold(uint32_t hash, const char *class_name)
{
    struct set *set = &sets[hash % LENGTH(sets)];
    struct instance *found = NULL;
    pthread_mutex_lock(&set->mutex);
    for (struct instance *way = set->ways; way < set->ways + WAYS && !found; way++)
        if (way->lock && way->hash == hash)
            found = way;
    if (!found && class_name)
        found = add(set, hash, class_name);
    if (found)
        found->users++;
    pthread_mutex_unlock(&set->mutex);
    return found;
}

void instances_release(struct instance *instance)
{
    instance->users--;
}

bool instances_exist(void)
{
    return exist;
}

uint64_t instances_dropped(void)
{
    return count_get(&dropped);
}
