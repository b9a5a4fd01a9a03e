#include "runtime/jvm/stacks/callsites.h"

#include "runtime/jvm/stacks/names.h"
#include "runtime/probe/base/count.h"
#include "runtime/probe/counters/sites.h"

enum { MAX_FRAMES = 24, CACHED_FRAMES = 8192 };

/* A frame's verdict: its site's number, and these. The rest of a cached word is the frame's hash.
 */
enum { APPLICATION = 1 << 15, PLUMBING = 1 << 14, SITE_MASK = PLUMBING - 1, VERDICT_MASK = 0xffff };
_Static_assert(2 * MAX_SITES + 1 <= SITE_MASK, "a site's number fits");

static count_t cache[CACHED_FRAMES];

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

static uint64_t judge(jvmtiEnv *jvmti, JNIEnv *jni, jvmtiFrameInfo frame)
{
    char *signature = NULL, *method = NULL, *file = NULL, site[NAME_BYTES];
    uint64_t verdict = PLUMBING;
    jclass type;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, frame.method, &type))
        return verdict;
    if (!(*jvmti)->GetClassSignature(jvmti, type, &signature, NULL) &&
        !(*jvmti)->GetMethodName(jvmti, frame.method, &method, NULL, NULL) &&
        !names_is_plumbing(signature + 1)) {
        (*jvmti)->GetSourceFileName(jvmti, type, &file);
        names_site(site, signature + 1, method, file ? file : "", line_at(jvmti, frame));
        verdict = sites_number(site) | (names_is_platform(signature + 1) ? 0 : APPLICATION);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)method);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)file);
    (*jni)->DeleteLocalRef(jni, type);
    return verdict;
}

static uint64_t verdict_on(jvmtiEnv *jvmti, JNIEnv *jni, jvmtiFrameInfo frame)
{
    uint64_t hash =
        ((uintptr_t)frame.method ^ (uint64_t)frame.location << 47) * UINT64_C(0x9e3779b97f4a7c15);
    count_t *place = &cache[(hash >> 32) % CACHED_FRAMES];
    uint64_t word = count_get(place);
    if ((word ^ hash) > VERDICT_MASK) {
        word = (hash & ~(uint64_t)VERDICT_MASK) | judge(jvmti, jni, frame);
        count_set(place, word);
    }
    return word & VERDICT_MASK;
}

uint64_t callsites_find(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, bool entering_monitor)
{
    jvmtiFrameInfo frames[MAX_FRAMES];
    uint64_t innermost = 0;
    /* Each frame costs, and the first few nearly always settle it. */
    jint depth = 0, wanted = entering_monitor ? 1 : 7, count;
    while (wanted && !(*jvmti)->GetStackTrace(jvmti, thread, depth, wanted, frames, &count)) {
        /* The interpreter has already stepped past monitorenter, to the block's first line. */
        if (entering_monitor && !depth && count)
            frames[0].location = frames[0].location > 0 ? frames[0].location - 1 : 0;
        for (jint i = 0; i < count; i++) {
            uint64_t verdict = verdict_on(jvmti, jni, frames[i]);
            if (verdict & APPLICATION)
                return verdict & SITE_MASK;
            innermost = innermost ? innermost : verdict & SITE_MASK;
        }
        depth += count;
        wanted = count == wanted ? MAX_FRAMES - depth : 0;
    }
    return innermost;
}
