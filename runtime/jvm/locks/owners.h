/* Who holds a lock at this moment, found without stopping anything. For the worker alone. */
#ifndef JVM_OWNERS_H
#define JVM_OWNERS_H

#include "runtime/jvm/threads/thread_list.h"

/* A lock is reached through a platform thread that waits for it, or through its synchronizer. */
struct waited_lock {
    uint32_t hash;
    uint64_t waiter_id;
    jobject synchronizer;
};

/* A local reference to a Thread, or NULL. Of a lock that readers share, one of the readers. */
jobject owners_find(struct thread_list *list, JNIEnv *jni, const struct waited_lock *lock);

#endif
