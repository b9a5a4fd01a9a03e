#include "runtime/jvm/threads/thread_info.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/management.h"

#define STRING "Ljava/lang/String;"

/* Enough to get out of the JDK's sockets and TLS. */
enum { SITE_FRAMES = 20 };

enum { INFO, FRAME, ENUM, CLASS_COUNT };
enum {
    NAME,
    STATE,
    NATIVE,
    LOCK,
    HOLDER_ID,
    HOLDER,
    BLOCKS,
    WAITS,
    FRAMES,
    TYPE,
    METHOD,
    FILE_NAME,
    LINE,
    ORDINAL,
    FIELD_COUNT
};
/* The order of Thread.State. */
enum { JAVA_BLOCKED = 2, JAVA_WAITING, JAVA_TIMED_WAITING };

static jclass classes[CLASS_COUNT];
static jfieldID fields[FIELD_COUNT];

bool thread_info_init(JNIEnv *jni)
{
    static const char *const class_names[] = {"java/lang/management/ThreadInfo",
                                              "java/lang/StackTraceElement", "java/lang/Enum"};
    static const struct {
        int type;
        const char *name, *signature;
    } wanted[FIELD_COUNT] = {
        {INFO, "threadName", STRING},
        {INFO, "threadState", "Ljava/lang/Thread$State;"},
        {INFO, "inNative", "Z"},
        {INFO, "lockName", STRING},
        {INFO, "lockOwnerId", "J"},
        {INFO, "lockOwnerName", STRING},
        {INFO, "blockedCount", "J"},
        {INFO, "waitedCount", "J"},
        {INFO, "stackTrace", "[Ljava/lang/StackTraceElement;"},
        {FRAME, "declaringClass", STRING},
        {FRAME, "methodName", STRING},
        {FRAME, "fileName", STRING},
        {FRAME, "lineNumber", "I"},
        {ENUM, "ordinal", "I"},
    };
    for (size_t i = 0; i < CLASS_COUNT; i++)
        if (!classes[i] && !(classes[i] = java_class(jni, class_names[i])))
            return false;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (!fields[i] && !(fields[i] = java_field(jni, classes[wanted[i].type], wanted[i].name,
                                                   wanted[i].signature)))
            return false;
    return management()->thread_info;
}

static void read_state(JNIEnv *jni, jobject info, struct thread *thread)
{
    char lock[MAX_TEXT_BYTES];
    java_text_field(jni, info, fields[NAME], thread->name, sizeof thread->name);
    java_text_field(jni, info, fields[HOLDER], thread->holder, sizeof thread->holder);
    java_text_field(jni, info, fields[LOCK], lock, sizeof lock);
    char *at = strrchr(lock, '@');
    thread->lock_hash = at ? (uint32_t)strtoul(at + 1, NULL, 16) : 0;
    if (at)
        *at = '\0';
    jlong holder_id = (*jni)->GetLongField(jni, info, fields[HOLDER_ID]);
    thread->holder_id = holder_id > 0 ? holder_id : 0;
    uint64_t wait_number = 1 + (*jni)->GetLongField(jni, info, fields[BLOCKS]) +
                           (*jni)->GetLongField(jni, info, fields[WAITS]);
    jobject java_state = (*jni)->GetObjectField(jni, info, fields[STATE]);
    jint ordinal = java_state ? (*jni)->GetIntField(jni, java_state, fields[ORDINAL]) : 0;
    thread->on_monitor = ordinal == JAVA_BLOCKED;
    thread->timed = ordinal == JAVA_TIMED_WAITING;

    enum thread_state state =
        (*jni)->GetBooleanField(jni, info, fields[NATIVE]) ? IN_NATIVE : RUNNING;
    /* Object.wait also names an owner, so only a synchronizer's says that it is a lock. */
    if (ordinal == JAVA_WAITING || thread->timed)
        state = names_is_lock(lock) ? BLOCKED : *lock || !thread->timed ? WAITING : SLEEPING;
    else if (ordinal == JAVA_BLOCKED)
        state = BLOCKED;
    /* Native code counts no waits, so there only a still CPU clock says that it is the same. */
    if (state != thread->state || wait_number != thread->wait_number ||
        (state <= IN_NATIVE && thread->moved))
        thread->site_is_known = thread->deadlocked = false;
    thread->state = state;
    thread->wait_number = wait_number;
    names_shorten(lock);
    snprintf(thread->lock_class, sizeof thread->lock_class, "%s", lock);
}

struct frame {
    char type[MAX_TEXT_BYTES], method[NAME_BYTES], file[NAME_BYTES];
    jint line;
};

/* The rest of a frame is read only when it is wanted. */
static jobject open_frame(JNIEnv *jni, jobjectArray frames, jsize depth, struct frame *frame)
{
    jobject element = (*jni)->GetObjectArrayElement(jni, frames, depth);
    java_text_field(jni, element, fields[TYPE], frame->type, sizeof frame->type);
    return element;
}

static void read_frame(JNIEnv *jni, jobject element, struct frame *frame)
{
    java_text_field(jni, element, fields[METHOD], frame->method, sizeof frame->method);
    java_text_field(jni, element, fields[FILE_NAME], frame->file, sizeof frame->file);
    frame->line = (*jni)->GetIntField(jni, element, fields[LINE]);
}

static void read_site(JNIEnv *jni, jobjectArray frames, struct thread *thread)
{
    jsize count = (*jni)->GetArrayLength(jni, frames);
    thread->site_is_known = true;
    thread->site_is_application = false;
    thread->site_is_exact = !thread->on_monitor;
    *thread->site = '\0';
    for (jsize depth = 0; depth < count && !thread->site_is_application; depth++) {
        struct frame frame;
        jobject element = open_frame(jni, frames, depth, &frame);
        bool plumbing = names_is_plumbing(frame.type);
        thread->site_is_application = !plumbing && !names_is_platform(frame.type);
        if (thread->site_is_application || (!plumbing && !*thread->site)) {
            read_frame(jni, element, &frame);
            names_site(thread->site, frame.type, frame.method, frame.file, frame.line);
        }
        (*jni)->DeleteLocalRef(jni, element);
    }
}

static void read_stack(JNIEnv *jni, jobjectArray frames, struct stack *stack)
{
    jsize count = (*jni)->GetArrayLength(jni, frames);
    for (stack->depth = 0; stack->depth < (size_t)count && stack->depth < MAX_STACK_FRAMES;) {
        struct frame frame;
        char site[NAME_BYTES];
        jobject element = open_frame(jni, frames, (jsize)stack->depth, &frame);
        read_frame(jni, element, &frame);
        names_site(site, frame.type, frame.method, frame.file, frame.line);
        const char *dot = strrchr(frame.type, '.');
        snprintf(stack->frames[stack->depth++], MAX_TEXT_BYTES, "%.*s%s",
                 dot ? (int)(dot + 1 - frame.type) : 0, frame.type, site);
        (*jni)->DeleteLocalRef(jni, element);
    }
}

static void read_one(JNIEnv *jni, jobject info, struct thread *thread, jint depth,
                     struct stack *stack)
{
    read_state(jni, info, thread);
    jobjectArray frames = depth ? (*jni)->GetObjectField(jni, info, fields[FRAMES]) : NULL;
    if (frames && !thread->site_is_known)
        read_site(jni, frames, thread);
    if (frames && stack) {
        read_stack(jni, frames, stack);
        stack->thread_id = thread->id;
    }
}

static void inspect(JNIEnv *jni, struct thread **threads, size_t count, jint depth,
                    struct stack *stack)
{
    jlong ids[THREAD_INFO_BATCH];
    if (!count || (*jni)->PushLocalFrame(jni, 8)) {
        java_failed(jni);
        return;
    }
    for (size_t i = 0; i < count; i++)
        ids[i] = (jlong)threads[i]->id;
    jlongArray id_array = (*jni)->NewLongArray(jni, (jsize)count);
    jobjectArray infos =
        java_failed(jni) ? NULL : (*jni)->NewObjectArray(jni, (jsize)count, classes[INFO], NULL);
    if (!java_failed(jni) && infos) {
        (*jni)->SetLongArrayRegion(jni, id_array, 0, (jsize)count, ids);
        if (!java_failed(jni))
            management()->thread_info(jni, NULL, id_array, depth, infos);
    }
    for (size_t i = 0; !java_failed(jni) && infos && i < count && !(*jni)->PushLocalFrame(jni, 8);
         i++) {
        jobject info = (*jni)->GetObjectArrayElement(jni, infos, (jsize)i);
        if (info)
            read_one(jni, info, threads[i], depth, stack);
        else
            threads[i]->state = UNSEEN;
        (*jni)->PopLocalFrame(jni, NULL);
    }
    java_failed(jni);
    (*jni)->PopLocalFrame(jni, NULL);
}

void thread_info_states(JNIEnv *jni, struct thread **threads, size_t count)
{
    inspect(jni, threads, count, 0, NULL);
}

void thread_info_sites(JNIEnv *jni, struct thread **threads, size_t count)
{
    inspect(jni, threads, count, SITE_FRAMES, NULL);
}

void thread_info_stack(JNIEnv *jni, struct thread *thread, struct stack *stack)
{
    inspect(jni, &thread, 1, MAX_STACK_FRAMES, stack);
}
