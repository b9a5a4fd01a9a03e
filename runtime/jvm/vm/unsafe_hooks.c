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

#define BIND_AGAIN_AFTER_NS (100 * NS_PER_MS)

static jclass binder, unsafe_class;
/* Where a native method's function lies in HotSpot's record of the method; 0 if not known. */
static size_t function_offset;
/* For the two callbacks, which have no argument to take it by. */
static struct unsafe_hook *changing;
static void *wanted;

static jint JNICALL note_natives(JNIEnv *jni, jclass type, const JNINativeMethod *methods,
                                 jint count)
{
    (void)jni, (void)type;
    for (jint i = 0; i < count; i++)
        if (strcmp(methods[i].name, changing->name) == 0 &&
            strcmp(methods[i].signature, changing->signature) == 0)
            changing->original = changing->bound = methods[i].fnPtr;
    return JNI_OK;
}

/*
 * The JVM exports no names for these functions, but hands them to RegisterNatives whenever Unsafe
 * registers its methods. So that runs again, with a stand-in in this thread's table that only
 * looks.
 */
static bool learn_original(JNIEnv *jni, struct unsafe_hook *hook)
{
    jmethodID method = java_static_method(jni, unsafe_class, "registerNatives", "()V");
    if (!method || !(hook->method = java_method(jni, unsafe_class, hook->name, hook->signature)))
        return false;
    const struct JNINativeInterface_ *real = *jni;
    struct JNINativeInterface_ stand_in = *real;
    stand_in.RegisterNatives = note_natives;
    changing = hook;
    *jni = &stand_in;
    real->CallStaticVoidMethod(jni, unsafe_class, method);
    *jni = real;
    return !java_failed(jni) && hook->original;
}

static void JNICALL bind(JNIEnv *jni, jclass type)
{
    (void)type;
    JNINativeMethod method = {
        .name = (char *)changing->name, .signature = (char *)changing->signature, .fnPtr = wanted};
    if ((*jni)->RegisterNatives(jni, unsafe_class, &method, 1) == JNI_OK)
        changing->bound = wanted;
}

static void *function_of(jmethodID method, size_t offset)
{
    const char *record = *(const char *const *)method;
    return *(void *const volatile *)(const void *)(record + offset);
}

/* Up to JDK 25 a jmethodID points to the record's address, and the function follows the record. */
static void find_function_offset(JNIEnv *jni)
{
    size_t size = hotspot_release() <= 25 ? hotspot_type_size("Method") : 0;
    jmethodID known = java_static_method(jni, binder, "bind", "()V");
    function_offset = size && known && function_of(known, size) == (void *)bind ? size : 0;
}

static bool define_binder(JNIEnv *jni)
{
    JNINativeMethod method = {.name = "bind", .signature = "()V", .fnPtr = (void *)bind};
    if (!unsafe_class)
        unsafe_class = java_class(jni, hotspot_release() == 8 ? "sun/misc/Unsafe"
                                                              : "jdk/internal/misc/Unsafe");
    jclass defined = (*jni)->DefineClass(jni, "GctopBinder", NULL, (const jbyte *)binder_class,
                                         sizeof binder_class - 1);
    if (!java_failed(jni) && (*jni)->RegisterNatives(jni, defined, &method, 1) == JNI_OK)
        binder = (*jni)->NewGlobalRef(jni, defined);
    if (java_failed(jni) || !binder)
        return false;
    find_function_offset(jni);
    return true;
}

static void rebind(JNIEnv *jni, struct unsafe_hook *hook, void *function)
{
    jmethodID run = java_static_method(jni, binder, "run", "()V");
    changing = hook;
    wanted = function;
    if (run)
        (*jni)->CallStaticVoidMethod(jni, binder, run);
    java_failed(jni);
}

enum hook_state unsafe_hook_switch(JNIEnv *jni, struct unsafe_hook *hook, bool on)
{
    if (!hook->original && (!on || !(binder || define_binder(jni)) || !learn_original(jni, hook)))
        return HOOK_OFF;
    if (function_offset)
        hook->bound = function_of(hook->method, function_offset);
    bool is_ours = hook->bound == hook->functions[0] || hook->bound == hook->functions[1];
    if (!is_ours && hook->bound != hook->original)
        return on ? HOOK_YIELDED : HOOK_OFF;
    if (on != is_ours) {
        rebind(jni, hook, on ? hook->functions[0] : hook->original);
        hook->bind_again_ns = clock_now_ns() + BIND_AGAIN_AFTER_NS;
    } else if (hook->bound == hook->functions[0] && clock_now_ns() >= hook->bind_again_ns) {
        /*
         * HotSpot may have been compiling its wrapper for the method during the first change, and
         * then keeps one that calls the old address. A change to a new address discards it.
         */
        rebind(jni, hook, hook->functions[1]);
    }
    return hook->bound == hook->original ? HOOK_OFF : HOOK_ON;
}
