#include "runtime/jvm/locks/owners.h"

#include "runtime/jvm/threads/thread_info.h"
#include "runtime/jvm/vm/java.h"

#define LOCKS "java/util/concurrent/locks/"
#define SHARED LOCKS "ReentrantReadWriteLock$Sync"
#define THREAD "Ljava/lang/Thread;"
#define LIST_AGAIN_NS (100 * NS_PER_MS)

static jclass ownable_class, shared_class;
static jfieldID owner_field, first_reader_field, last_reader_field, holds_field, reader_id_field;

static void find_classes(JNIEnv *jni)
{
    ownable_class = java_class(jni, LOCKS "AbstractOwnableSynchronizer");
    shared_class = java_class(jni, SHARED);
    owner_field = java_field(jni, ownable_class, "exclusiveOwnerThread", THREAD);
}

/* Looking up a field initializes its class, so this waits until the program has done that. */
static void find_reader_fields(JNIEnv *jni)
{
    jclass counter_class = java_class(jni, SHARED "$HoldCounter");
    first_reader_field = java_field(jni, shared_class, "firstReader", THREAD);
    last_reader_field =
        java_field(jni, shared_class, "cachedHoldCounter", "L" SHARED "$HoldCounter;");
    holds_field = java_field(jni, counter_class, "count", "I");
    reader_id_field = java_field(jni, counter_class, "tid", "J");
}

/* It may have started since the last sample. */
static jobject thread_with(struct thread_list *list, JNIEnv *jni, uint64_t id)
{
    static uint64_t listed_ns;
    if (id && !thread_list_find(list, id) && clock_now_ns() - listed_ns > LIST_AGAIN_NS) {
        thread_list_update(list, jni);
        listed_ns = clock_now_ns();
    }
    return thread_list_object(list, jni, thread_list_find(list, id));
}

/* Such a lock remembers only its first reader and its latest. */
static jobject find_reader(struct thread_list *list, JNIEnv *jni, jobject synchronizer)
{
    if (!first_reader_field)
        find_reader_fields(jni);
    jobject first = java_object_field(jni, synchronizer, first_reader_field);
    jobject last = first ? NULL : java_object_field(jni, synchronizer, last_reader_field);
    if (last && holds_field && reader_id_field && (*jni)->GetIntField(jni, last, holds_field) > 0)
        return thread_with(list, jni, (*jni)->GetLongField(jni, last, reader_id_field));
    return first;
}

jobject owners_find(struct thread_list *list, JNIEnv *jni, const struct waited_lock *lock)
{
    if (!ownable_class)
        find_classes(jni);
    jobject synchronizer = lock->synchronizer
                               ? lock->synchronizer
                               : java_thread_blocker(jni, thread_with(list, jni, lock->waiter_id));
    if (java_identity(jni, synchronizer) != lock->hash)
        return lock->waiter_id
                   ? thread_with(list, jni, thread_info_holder(jni, lock->waiter_id, lock->hash))
                   : NULL;
    if (!ownable_class || !shared_class || !(*jni)->IsInstanceOf(jni, synchronizer, ownable_class))
        return NULL;
    jobject owner = java_object_field(jni, synchronizer, owner_field);
    return owner || !(*jni)->IsInstanceOf(jni, synchronizer, shared_class)
               ? owner
               : find_reader(list, jni, synchronizer);
}
