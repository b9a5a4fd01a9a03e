/*
 * The native methods behind the JDK's management beans, called straight from C. The beans would
 * load hundreds of classes and can start the platform's MBean server; their natives do neither.
 * None of them uses its class or receiver, unless it is named here.
 */
#ifndef JVM_MANAGEMENT_H
#define JVM_MANAGEMENT_H

#include <jni.h>

/* A function is NULL where this Java runtime lacks it. */
struct management {
    jstring (*run_command)(JNIEnv *, jobject, jstring command);
    jobjectArray (*all_threads)(JNIEnv *, jclass);
    void (*thread_info)(JNIEnv *, jclass, jlongArray ids, jint depth, jobjectArray infos);
    void (*thread_cpu)(JNIEnv *, jclass, jlongArray ids, jlongArray ns);
    void (*thread_allocated)(JNIEnv *, jclass, jlongArray ids, jlongArray bytes);
    jlong (*total_allocated)(JNIEnv *, jclass);
    jobjectArray (*pools)(JNIEnv *, jclass);
    jobject (*pool_usage)(JNIEnv *, jobject pool);
    jobject (*pool_collection_usage)(JNIEnv *, jobject pool);
};

/* Maps the libraries: by the time that somebody watches, the JVM may have no descriptor to spare.
 */
void management_init(void);
/* For the worker alone. Starts the libraries at the first call. */
const struct management *management(void);

#endif
