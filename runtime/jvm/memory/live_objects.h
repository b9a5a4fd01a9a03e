/*
 * Follows sampled objects through weak references, and keeps their weight in a table's live column
 * until the collector takes them. The more it follows, the fewer new ones it takes on, each with a
 * larger weight, so that the sums stay unbiased in bounded memory.
 */
#ifndef JVM_LIVE_OBJECTS_H
#define JVM_LIVE_OBJECTS_H

#include <jni.h>
#include <pthread.h>

#include "runtime/probe/profiles/allocation_table.h"

enum { MAX_LIVE_OBJECTS = 16384, MAX_NEW_OBJECTS = 2048 };

struct live_object {
    jweak reference;
    uint64_t weight, born_ns;
    uint32_t site;
    bool counts_as_live;
};

/* Zeroed memory with a table is a valid start. */
struct live_objects {
    struct allocation_table *table;
    count_t least_weight; /* set by the owner: lighter samples are followed only by chance */

    pthread_mutex_t mutex; /* guards the new ones, and is never held across a call into the JVM */
    size_t new_count;
    struct live_object new_ones[MAX_NEW_OBJECTS];
    count_t count;
    struct live_object all[MAX_LIVE_OBJECTS];
    uint64_t checked_ns;
    uint64_t newest_dead_ns; /* when the youngest object that has been collected was made */
};

/* Picks a sample with a chance of weight / least. Returns its weight from now on, or 0. */
uint64_t live_objects_thin(uint64_t weight, uint64_t least);
/* On the thread that made the object. */
void live_objects_add(struct live_objects *objects, JNIEnv *jni, jobject object, uint32_t site,
                      uint64_t weight);
/* The rest are for the worker. */
/* Drops the dead, if `collected_ns`, the time of the latest collection, has changed. */
void live_objects_check(struct live_objects *objects, JNIEnv *jni, uint64_t collected_ns);
/* From now on, counts as live those that are older than `up_to_ns`. */
void live_objects_count(struct live_objects *objects, JNIEnv *jni, uint64_t up_to_ns);
void live_objects_clear(struct live_objects *objects, JNIEnv *jni);

#endif
