#include "runtime/jvm/memory/live_objects.h"

/* The least weight doubles with each so many objects that are followed. */
enum { DOUBLING_COUNT = 1024 };

uint64_t live_objects_thin(uint64_t weight, uint64_t least)
{
    if (weight >= least)
        return weight;
    return hash_combine(weight, clock_now_ns()) % least < weight ? least : 0;
}

void live_objects_add(struct live_objects *objects, JNIEnv *jni, jobject object, uint32_t site,
                      uint64_t weight)
{
    weight = live_objects_thin(weight, count_get(&objects->least_weight)
                                           << count_get(&objects->count) / DOUBLING_COUNT);
    jweak reference = site && weight ? (*jni)->NewWeakGlobalRef(jni, object) : NULL;
    if (!reference)
        return;
    pthread_mutex_lock(&objects->mutex);
    bool fits = objects->new_count < MAX_NEW_OBJECTS;
    if (fits)
        objects->new_ones[objects->new_count++] = (struct live_object){
            .reference = reference, .weight = weight, .born_ns = clock_now_ns(), .site = site};
    pthread_mutex_unlock(&objects->mutex);
    if (!fits)
        (*jni)->DeleteWeakGlobalRef(jni, reference);
}

/* Those that find no room wait for it. */
static void take_new_ones(struct live_objects *objects)
{
    pthread_mutex_lock(&objects->mutex);
    while (objects->new_count && objects->count < MAX_LIVE_OBJECTS)
        objects->all[objects->count++] = objects->new_ones[--objects->new_count];
    pthread_mutex_unlock(&objects->mutex);
}

/* Only IsSameObject can look at a weak reference without keeping its object alive. */
static bool drop_if_dead(struct live_objects *objects, JNIEnv *jni, struct live_object *object)
{
    if (!(*jni)->IsSameObject(jni, object->reference, NULL))
        return false;
    if (object->counts_as_live)
        allocation_table_add_live(objects->table, object->site, -(int64_t)object->weight);
    if (object->born_ns > objects->newest_dead_ns)
        objects->newest_dead_ns = object->born_ns;
    (*jni)->DeleteWeakGlobalRef(jni, object->reference);
    *object = objects->all[--objects->count];
    return true;
}

void live_objects_check(struct live_objects *objects, JNIEnv *jni, uint64_t collected_ns)
{
    take_new_ones(objects);
    for (size_t i = objects->count; collected_ns != objects->checked_ns && i--;)
        drop_if_dead(objects, jni, &objects->all[i]);
    objects->checked_ns = collected_ns;
}

void live_objects_count(struct live_objects *objects, JNIEnv *jni, uint64_t up_to_ns)
{
    for (size_t i = objects->count; i--;) {
        struct live_object *object = &objects->all[i];
        if (object->counts_as_live || object->born_ns >= up_to_ns ||
            drop_if_dead(objects, jni, object))
            continue;
        allocation_table_add_live(objects->table, object->site, (int64_t)object->weight);
        object->counts_as_live = true;
    }
}

void live_objects_clear(struct live_objects *objects, JNIEnv *jni)
{
    for (take_new_ones(objects); objects->count; take_new_ones(objects))
        while (objects->count)
            (*jni)->DeleteWeakGlobalRef(jni, objects->all[--objects->count].reference);
}
