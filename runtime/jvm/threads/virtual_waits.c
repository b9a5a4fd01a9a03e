#include "runtime/jvm/threads/virtual_waits.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/jvm/stacks/frames.h"
#include "runtime/jvm/stacks/stack_reader.h"
#include "runtime/jvm/threads/wait_kinds.h"
#include "runtime/jvm/vm/java.h"

#define SET "Ljava/util/Set;"

struct scan {
    jobjectArray threads; /* those that are parked on an object */
    size_t seen, count;
    struct parked {
        uint32_t hash, index;
    } parked[MAX_VIRTUAL_THREADS];
};

static jclass virtual_class, executor_class;
static jobject root_threads, containers;
static jfieldID executor_threads;
static jmethodID iterator, has_next, next, dereference;

static jobject static_set(JNIEnv *jni, const char *class_name, const char *name)
{
    jobject set = java_static_object(jni, java_class(jni, class_name), name, SET);
    return set ? (*jni)->NewGlobalRef(jni, set) : NULL;
}

static bool find_members(JNIEnv *jni)
{
    if (!virtual_class) {
        jclass iterator_class = java_class(jni, "java/util/Iterator");
        virtual_class = java_class(jni, "java/lang/VirtualThread");
        executor_class = java_class(jni, "java/util/concurrent/ThreadPerTaskExecutor");
        executor_threads = java_field(jni, executor_class, "threads", SET);
        containers = static_set(jni, "jdk/internal/vm/ThreadContainers", "CONTAINER_REGISTRY");
        root_threads =
            static_set(jni, "jdk/internal/vm/ThreadContainers$RootContainer$TrackingRootContainer",
                       "VTHREADS");
        iterator = java_method(jni, java_class(jni, "java/util/Set"), "iterator",
                               "()Ljava/util/Iterator;");
        has_next = java_method(jni, iterator_class, "hasNext", "()Z");
        next = java_method(jni, iterator_class, "next", "()Ljava/lang/Object;");
        dereference = java_method(jni, java_class(jni, "java/lang/ref/Reference"), "get",
                                  "()Ljava/lang/Object;");
    }
    return virtual_class && executor_threads && containers && root_threads && iterator &&
           has_next && next && dereference;
}

/* The sets are concurrent ones, so this holds nobody up. */
static void each_in(JNIEnv *jni, jobject set, struct scan *scan,
                    void (*visit)(JNIEnv *, jobject, struct scan *))
{
    jobject cursor = java_call(jni, set, iterator);
    for (size_t steps = 0;
         cursor && steps < MAX_VIRTUAL_THREADS && scan->seen < MAX_VIRTUAL_THREADS; steps++) {
        bool more = (*jni)->CallBooleanMethod(jni, cursor, has_next);
        if (java_failed(jni) || !more || !java_enter(jni, 8))
            break;
        jobject element = java_call(jni, cursor, next);
        if (element)
            visit(jni, element, scan);
        java_leave(jni);
    }
}

static void visit_thread(JNIEnv *jni, jobject thread, struct scan *scan)
{
    if (!(*jni)->IsInstanceOf(jni, thread, virtual_class))
        return;
    uint32_t hash = java_identity(jni, java_thread_blocker(jni, thread));
    scan->seen++;
    if (!hash)
        return;
    (*jni)->SetObjectArrayElement(jni, scan->threads, (jsize)scan->count, thread);
    scan->parked[scan->count] = (struct parked){.hash = hash, .index = scan->count};
    scan->count += !java_failed(jni);
}

static void visit_container(JNIEnv *jni, jobject reference, struct scan *scan)
{
    jobject container = java_call(jni, reference, dereference);
    if (container && (*jni)->IsInstanceOf(jni, container, executor_class))
        each_in(jni, java_object_field(jni, container, executor_threads), scan, visit_thread);
}

static int by_hash(const void *a, const void *b)
{
    uint32_t first = ((const struct parked *)a)->hash, second = ((const struct parked *)b)->hash;
    return (first > second) - (first < second);
}

static void keep_if_large(struct virtual_waits *waits, struct parked member, uint64_t waiters)
{
    size_t least = 0;
    for (size_t i = 1; i < waits->count; i++)
        least = waits->all[i].waiters < waits->all[least].waiters ? i : least;
    if (waits->count < MAX_VIRTUAL_WAITS)
        least = waits->count++;
    else if (waiters <= waits->all[least].waiters)
        return;
    waits->all[least] = (struct virtual_wait){
        .waiters = waiters, .member = {.lock_hash = member.hash, .list_index = (int)member.index}};
}

static void describe(JNIEnv *jni, jobject thread, struct virtual_wait *wait)
{
    char name[MAX_TEXT_BYTES];
    struct thread *member = &wait->member;
    struct stack_request request = {.thread = thread, .is_virtual = true};
    stack_reader_read(jni, FOR_THREADS, &request, 1);
    wait->blocker = java_thread_blocker(jni, thread);
    if (java_identity(jni, wait->blocker) != member->lock_hash) {
        wait->waiters = 0;
        return;
    }
    java_class_name(jni, (*jni)->GetObjectClass(jni, wait->blocker), name, sizeof name);
    member->state = names_is_lock(name) ? BLOCKED : WAITING;
    names_shorten(name);
    member->lock_class = frames_keep_name(name);
    java_thread_name(jni, thread, member->name, sizeof member->name);
    if (!*member->name)
        snprintf(member->name, sizeof member->name, "(virtual)");
    if (request.stack)
        wait_kinds_set_stack(member, request.stack);
}

bool virtual_waits_read(struct virtual_waits *waits, JNIEnv *jni)
{
    static struct scan scan;
    scan.seen = scan.count = waits->count = 0;
    scan.threads = find_members(jni)
                       ? (*jni)->NewObjectArray(jni, MAX_VIRTUAL_THREADS, virtual_class, NULL)
                       : NULL;
    if (java_failed(jni) || !scan.threads)
        return false;
    each_in(jni, root_threads, &scan, visit_thread);
    each_in(jni, containers, &scan, visit_container);
    waits->thread_count = scan.seen;
    qsort(scan.parked, scan.count, sizeof *scan.parked, by_hash);
    for (size_t first = 0, end = 0; first < scan.count; first = end) {
        for (end = first + 1; end < scan.count && scan.parked[end].hash == scan.parked[first].hash;)
            end++;
        keep_if_large(waits,
                      scan.parked[first + hash_combine(first, clock_now_ns()) % (end - first)],
                      end - first);
    }
    for (struct virtual_wait *wait = waits->all; wait < waits->all + waits->count; wait++)
        describe(jni, (*jni)->GetObjectArrayElement(jni, scan.threads, wait->member.list_index),
                 wait);
    return true;
}
