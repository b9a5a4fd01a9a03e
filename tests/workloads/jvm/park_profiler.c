/* Stands for a lock profiler: it binds Unsafe.park to a function of its own, and counts calls. */
#include <jni.h>
#include <stdatomic.h>
#include <unistd.h>

static _Atomic jlong parks;

/* A park may always return early. */
static void JNICALL count_park(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time)
{
    (void)jni, (void)unsafe, (void)absolute, (void)time;
    parks++;
    usleep(1000);
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved)
{
    JNINativeMethod park = {.name = "park", .signature = "(ZJ)V", .fnPtr = (void *)count_park};
    JNIEnv *jni;
    (void)reserved;
    (*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_6);
    jclass unsafe = (*jni)->FindClass(jni, "jdk/internal/misc/Unsafe");
    if (!unsafe) {
        (*jni)->ExceptionClear(jni);
        unsafe = (*jni)->FindClass(jni, "sun/misc/Unsafe");
    }
    (*jni)->RegisterNatives(jni, unsafe, &park, 1);
    return JNI_VERSION_1_6;
}

JNIEXPORT jlong JNICALL Java_Lab_profiledParks(JNIEnv *jni, jclass type);

JNIEXPORT jlong JNICALL Java_Lab_profiledParks(JNIEnv *jni, jclass type)
{
    (void)jni, (void)type;
    return parks;
}
