#include "runtime/jvm/vm/unsafe_hooks.h"

#include <string.h>

#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/probe/base/count.h"

/*
 * HotSpot prints a warning when the JDK's native methods are registered, unless the two innermost
 * Java frames are the boot loader's. This class provides them:
 *
 *     class GctopBinder { static native void bind(); static void run() { bind(); } }
 */
// clang-format off
static const char binder_class[] =
    "\xca\xfe\xba\xbe" "\0\0\0\x31"                       /* version 49 needs no stack map */
    "\0\x0b"                                              /* constants 1 to 10: */
    "\1\0\x0b" "GctopBinder" "\7\0\1"                     /*   1, 2: this class */
    "\1\0\x10" "java/lang/Object" "\7\0\3"                /*   3, 4: its superclass */
    "\1\0\4" "bind" "\1\0\3" "()V" "\1\0\3" "run"         /*   5, 6, 7 */
    "\1\0\4" "Code" "\x0c\0\5\0\6" "\x0a\0\2\0\x09"       /*   8; 9, 10: the method bind */
    "\0\x30" "\0\2" "\0\4" "\0\0" "\0\0"                  /* final; no interfaces or fields */
    "\0\2"                                                /* two methods: */
    "\1\x0a" "\0\5" "\0\6" "\0\0"                         /*   private static native bind */
    "\0\x0a" "\0\7" "\0\6" "\0\1"                         /*   private static run, */
    "\0\x08" "\0\0\0\x10" "\0\0" "\0\0"                   /*     with no stack or locals: */
    "\0\0\0\4" "\xb8\0\x0a" "\xb1" "\0\0" "\0\0"          /*     invokestatic bind; return */
    "\0\0";
// clang-format on

#define CONFIRM_AFTER_NS (100 * NS_PER_MS)

static jclass binder, unsafe_class;
static park_function *original, *wanted, *_Atomic replacement;
static bool bound;
static uint64_t confirm_at_ns;

static jint JNICALL note_natives(JNIEnv *jni, jclass type, const JNINativeMethod *methods,
                                 jint count)
{
    (void)jni, (void)type;
    for (jint i = 0; i < count; i++)
        if (strcmp(methods[i].name, "park") == 0 && strcmp(methods[i].signature, "(ZJ)V") == 0)
            original = (park_function *)methods[i].fnPtr;
    return JNI_OK;
}

/*
 * The JVM exports no name for its park, but hands it to RegisterNatives whenever Unsafe registers
 * its methods. So that runs again, with a stand-in in this one thread's table that only looks.
 */
static void learn_original(JNIEnv *jni)
{
    jmethodID method = (*jni)->GetStaticMethodID(jni, unsafe_class, "registerNatives", "()V");
    if (java_failed(jni))
        return;
    const struct JNINativeInterface_ *real = *jni;
    struct JNINativeInterface_ stand_in = *real;
    stand_in.RegisterNatives = note_natives;
    *jni = &stand_in;
    real->CallStaticVoidMethod(jni, unsafe_class, method);
    *jni = real;
    java_failed(jni);
}

static void JNICALL bind(JNIEnv *jni, jclass type)
{
    (void)type;
    JNINativeMethod park = {"park", "(ZJ)V", (void *)wanted};
    bound = (*jni)->RegisterNatives(jni, unsafe_class, &park, 1) == JNI_OK;
}

static bool prepare(JNIEnv *jni)
{
    if (!unsafe_class)
        unsafe_class = java_class(jni, hotspot_release() == 8 ? "sun/misc/Unsafe"
                                                              : "jdk/internal/misc/Unsafe");
    if (unsafe_class && !original)
        learn_original(jni);
    if (original && !binder) {
        JNINativeMethod method = {"bind", "()V", (void *)bind};
        jclass defined = (*jni)->DefineClass(jni, "GctopBinder", NULL, (const jbyte *)binder_class,
                                             sizeof binder_class - 1);
        if (!java_failed(jni) && (*jni)->RegisterNatives(jni, defined, &method, 1) == JNI_OK)
            binder = (*jni)->NewGlobalRef(jni, defined);
    }
    return !java_failed(jni) && binder;
}

static bool rebind(JNIEnv *jni, park_function *function)
{
    wanted = function;
    bound = false;
    jmethodID run = (*jni)->GetStaticMethodID(jni, binder, "run", "()V");
    if (!java_failed(jni))
        (*jni)->CallStaticVoidMethod(jni, binder, run);
    return !java_failed(jni) && bound;
}

bool park_replace(JNIEnv *jni, park_function *function)
{
    if (!prepare(jni))
        return false;
    if (function)
        replacement = function;
    confirm_at_ns = function ? clock_now_ns() + CONFIRM_AFTER_NS : 0;
    return rebind(jni, function ? function : original);
}

static void JNICALL replacement_by_another_address(JNIEnv *jni, jobject unsafe, jboolean absolute,
                                                   jlong time)
{
    replacement(jni, unsafe, absolute, time);
}

/*
 * HotSpot may have been compiling its wrapper for park during the change, and then installs one
 * that calls the old address for good. A second change discards it, if the address is a new one.
 */
void park_confirm(JNIEnv *jni)
{
    if (confirm_at_ns && clock_now_ns() >= confirm_at_ns &&
        rebind(jni, replacement_by_another_address))
        confirm_at_ns = 0;
}

void park_as_usual(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time)
{
    original(jni, unsafe, absolute, time);
}
