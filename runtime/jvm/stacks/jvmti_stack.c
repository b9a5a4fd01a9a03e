#include "runtime/jvm/stacks/jvmti_stack.h"

#include <stdio.h>

#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/probe/counters/sites.h"

enum {
    CACHED_FRAMES = 16384,
    FRAME_MASK = (1 << FRAME_BITS) - 1,
    MAX_SITE_DEPTH = 32,
    CALLERS_KEPT = 5
};

/* Each word is a frame_t, under the upper bits of the hash of its method and location. */
static count_t cache[CACHED_FRAMES];

void jvmti_stack_class_name(jclass type, char *name, size_t size)
{
    jvmtiEnv *jvmti = jvmti_env();
    char *signature;
    if ((*jvmti)->GetClassSignature(jvmti, type, &signature, NULL)) {
        snprintf(name, size, "(unknown)");
        return;
    }
    names_from_signature(signature, name, size);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
}

static int line_at(jvmtiEnv *jvmti, jvmtiFrameInfo frame)
{
    jint count, line = 0;
    jlocation nearest = -1;
    jvmtiLineNumberEntry *lines;
    if ((*jvmti)->GetLineNumberTable(jvmti, frame.method, &count, &lines))
        return 0;
    for (jint i = 0; i < count; i++) {
        if (lines[i].start_location <= frame.location && lines[i].start_location > nearest) {
            nearest = lines[i].start_location;
            line = lines[i].line_number;
        }
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)lines);
    return line;
}

static frame_t describe(JNIEnv *jni, jvmtiFrameInfo info)
{
    jvmtiEnv *jvmti = jvmti_env();
    char class_name[MAX_TEXT_BYTES], *method = NULL, *file = NULL;
    frame_t frame = HIDDEN_FRAME;
    jclass type;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, info.method, &type))
        return frame;
    if (!(*jvmti)->GetMethodName(jvmti, info.method, &method, NULL, NULL)) {
        jvmti_stack_class_name(type, class_name, sizeof class_name);
        (*jvmti)->GetSourceFileName(jvmti, type, &file);
        frame = frames_add(class_name, method, file ? file : "", line_at(jvmti, info));
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)method);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)file);
    (*jni)->DeleteLocalRef(jni, type);
    return frame;
}

static frame_t frame_of(JNIEnv *jni, jvmtiFrameInfo info, bool entering_monitor)
{
    /* The interpreter has already stepped past monitorenter, to the block's first line. */
    if (entering_monitor && info.location > 0)
        info.location--;
    uint64_t hash = hash_combine((uintptr_t)info.method, info.location);
    count_t *place = &cache[(hash >> 32) % CACHED_FRAMES];
    uint64_t word = count_get(place);
    if ((word ^ hash) > FRAME_MASK) {
        word = (hash & ~(uint64_t)FRAME_MASK) | describe(jni, info);
        count_set(place, word);
    }
    return word & FRAME_MASK;
}

uint32_t jvmti_stack_intern(JNIEnv *jni, jvmtiFrameInfo *infos, size_t depth, bool entering_monitor)
{
    frame_t frames[MAX_STACK_DEPTH];
    for (size_t i = 0; i < depth; i++)
        frames[i] = frame_of(jni, infos[i], entering_monitor && !i);
    return depth ? frames_intern(frames, depth) : NO_STACK;
}

/*
 * Reads the current stack as far as `callers` beyond the user's first frame, and returns its depth.
 * Each frame costs, and the first few are nearly always enough, so the rest are read only if
 * needed.
 */
static size_t read_to_site(JNIEnv *jni, frame_t frames[static MAX_SITE_DEPTH], jint first,
                           jint callers, bool entering_monitor)
{
    jvmtiEnv *jvmti = jvmti_env();
    jvmtiFrameInfo infos[MAX_SITE_DEPTH];
    jint depth = 0, end = MAX_SITE_DEPTH, wanted = first, count;
    while (wanted > 0 && !(*jvmti)->GetStackTrace(jvmti, NULL, depth, wanted, infos, &count)) {
        for (jint i = 0; i < count && depth < end; i++, depth++) {
            frames[depth] = frame_of(jni, infos[i], entering_monitor && !depth);
            if (frames_origin(frames[depth]) == FROM_USER && depth + 1 + callers < end)
                end = depth + 1 + callers;
        }
        wanted = count == wanted ? end - depth : 0;
    }
    return depth;
}

uint64_t jvmti_stack_site(JNIEnv *jni, bool entering_monitor)
{
    frame_t frames[MAX_SITE_DEPTH];
    size_t depth = read_to_site(jni, frames, entering_monitor ? 1 : 7, 0, entering_monitor);
    return depth ? sites_number(frames_site(frames[frames_find_site(frames, depth)])) : 0;
}

uint32_t jvmti_stack_to_site(JNIEnv *jni)
{
    frame_t frames[MAX_SITE_DEPTH];
    size_t depth = read_to_site(jni, frames, 4 + CALLERS_KEPT, CALLERS_KEPT, false);
    return depth ? frames_intern(frames, depth) : NO_STACK;
}
