#include "runtime/jvm/memory/pools.h"

#include <string.h>

#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/management.h"

static jobject pools[SPACE_COUNT];
static jfieldID used_field, committed_field, limit_field;

/* Code is not the collector's, and the class space is part of metaspace. */
static enum space_id space_of(const char *pool_name)
{
    static const struct {
        const char *word;
        enum space_id id;
    } words[] = {
        {"Code", SPACE_COUNT},    {"Eden", EDEN},
        {"Survivor", SURVIVOR},   {"Young", YOUNG_SPACE},
        {"Old", OLD_SPACE},       {"Tenured", OLD_SPACE},
        {"Heap", WHOLE_HEAP},     {"Shenandoah", WHOLE_HEAP},
        {"Metaspace", METASPACE},
    };
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strstr(pool_name, words[i].word))
            return words[i].id;
    return SPACE_COUNT;
}

static void find_pools(JNIEnv *jni)
{
    jclass usage = java_class(jni, "java/lang/management/MemoryUsage");
    used_field = java_field(jni, usage, "used", "J");
    committed_field = java_field(jni, usage, "committed", "J");
    limit_field = java_field(jni, usage, "max", "J");
    if (!used_field || !committed_field || !limit_field || !management()->pools)
        return;
    jobjectArray all = management()->pools(jni, NULL);
    jsize count = java_failed(jni) || !all ? 0 : (*jni)->GetArrayLength(jni, all);
    for (jsize i = 0; i < count; i++) {
        char name[64];
        jobject pool = (*jni)->GetObjectArrayElement(jni, all, i);
        jclass type = (*jni)->GetObjectClass(jni, pool);
        java_text_field(jni, pool, java_field(jni, type, "name", "Ljava/lang/String;"), name,
                        sizeof name);
        if (space_of(name) != SPACE_COUNT)
            pools[space_of(name)] = (*jni)->NewGlobalRef(jni, pool);
        (*jni)->DeleteLocalRef(jni, type);
        (*jni)->DeleteLocalRef(jni, pool);
    }
}

static uint64_t size_in(JNIEnv *jni, jobject usage, jfieldID field)
{
    jlong bytes = (*jni)->GetLongField(jni, usage, field);
    return bytes < 0 ? GCTOP_UNKNOWN : (uint64_t)bytes;
}

bool pools_read(JNIEnv *jni, struct space spaces[SPACE_COUNT])
{
    static bool tried;
    if (!tried)
        find_pools(jni);
    tried = true;
    for (enum space_id id = 0; id < SPACE_COUNT; id++) {
        spaces[id].present = pools[id];
        if (!pools[id])
            continue;
        jobject now = management()->pool_usage(jni, pools[id]);
        if (java_failed(jni) || !now)
            return false;
        jobject after = management()->pool_collection_usage(jni, pools[id]);
        /* Until a pool has been collected, all of that usage reads 0. */
        bool collected = !java_failed(jni) && after && size_in(jni, after, committed_field);
        spaces[id] = (struct space){.present = true,
                                    .used_bytes = size_in(jni, now, used_field),
                                    .committed_bytes = size_in(jni, now, committed_field),
                                    .limit_bytes = size_in(jni, now, limit_field),
                                    .live_bytes = collected ? size_in(jni, after, used_field)
                                                            : GCTOP_UNKNOWN};
    }
    return pools[METASPACE];
}
