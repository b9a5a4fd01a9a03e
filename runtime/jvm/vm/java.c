#include "runtime/jvm/vm/java.h"

#include <stdatomic.h>
#include <string.h>

#include "runtime/jvm/vm/hotspot.h"
#include "runtime/probe/base/count.h"

enum { MAX_CHARS = 256 };

#define STAY_AWAY_NS (30 * NS_PER_S)

static count_t full_until_ns;

static jclass find_boot_class(JNIEnv *jni, const char *name)
{
    jclass (*find)(JNIEnv *, const char *) = hotspot_symbol("JVM_FindClassFromBootLoader");
    return find(jni, name);
}

bool java_failed(JNIEnv *jni)
{
    if (!(*jni)->ExceptionCheck(jni))
        return false;
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    (*jni)->ExceptionClear(jni);
    jclass out_of_memory = find_boot_class(jni, "java/lang/OutOfMemoryError");
    if (out_of_memory && (*jni)->IsInstanceOf(jni, thrown, out_of_memory))
        count_set(&full_until_ns, clock_now_ns() + STAY_AWAY_NS);
    (*jni)->DeleteLocalRef(jni, out_of_memory);
    (*jni)->DeleteLocalRef(jni, thrown);
    return true;
}

bool java_heap_is_full(void)
{
    return clock_now_ns() < count_get(&full_until_ns);
}

bool java_enter(JNIEnv *jni, int references)
{
    bool entered = (*jni)->PushLocalFrame(jni, references) == JNI_OK;
    return !java_failed(jni) && entered;
}

void java_leave(JNIEnv *jni)
{
    (*jni)->PopLocalFrame(jni, NULL);
}

jclass java_class(JNIEnv *jni, const char *name)
{
    jclass local = find_boot_class(jni, name);
    if (java_failed(jni) || !local)
        return NULL;
    jclass global = (*jni)->NewGlobalRef(jni, local);
    (*jni)->DeleteLocalRef(jni, local);
    return global;
}

jfieldID java_field(JNIEnv *jni, jclass type, const char *name, const char *signature)
{
    jfieldID field = type ? (*jni)->GetFieldID(jni, type, name, signature) : NULL;
    return java_failed(jni) ? NULL : field;
}

jfieldID java_static_field(JNIEnv *jni, jclass type, const char *name, const char *signature)
{
    jfieldID field = type ? (*jni)->GetStaticFieldID(jni, type, name, signature) : NULL;
    return java_failed(jni) ? NULL : field;
}

jmethodID java_method(JNIEnv *jni, jclass type, const char *name, const char *signature)
{
    jmethodID method = type ? (*jni)->GetMethodID(jni, type, name, signature) : NULL;
    return java_failed(jni) ? NULL : method;
}

jmethodID java_static_method(JNIEnv *jni, jclass type, const char *name, const char *signature)
{
    jmethodID method = type ? (*jni)->GetStaticMethodID(jni, type, name, signature) : NULL;
    return java_failed(jni) ? NULL : method;
}

jobject java_object_field(JNIEnv *jni, jobject object, jfieldID field)
{
    return object && field ? (*jni)->GetObjectField(jni, object, field) : NULL;
}

jobject java_static_object(JNIEnv *jni, jclass type, const char *name, const char *signature)
{
    jfieldID field = java_static_field(jni, type, name, signature);
    return field ? (*jni)->GetStaticObjectField(jni, type, field) : NULL;
}

jobject java_call(JNIEnv *jni, jobject object, jmethodID method)
{
    jobject result = object && method ? (*jni)->CallObjectMethod(jni, object, method) : NULL;
    return java_failed(jni) ? NULL : result;
}

static jclass thread_class;
static jfieldID id_field, name_field, blocker_field;

/* The worker calls this before it enables any event, so other threads only read. */
jclass java_thread_class(JNIEnv *jni)
{
    if (!thread_class) {
        thread_class = java_class(jni, "java/lang/Thread");
        id_field = java_field(jni, thread_class, "tid", "J");
        name_field = java_field(jni, thread_class, "name", "Ljava/lang/String;");
        blocker_field = java_field(jni, thread_class, "parkBlocker", "Ljava/lang/Object;");
    }
    return thread_class;
}

uint64_t java_thread_id(JNIEnv *jni, jobject thread)
{
    return java_thread_class(jni) && id_field && thread
               ? (uint64_t)(*jni)->GetLongField(jni, thread, id_field)
               : 0;
}

void java_thread_name(JNIEnv *jni, jobject thread, char *name, size_t size)
{
    java_thread_class(jni);
    java_text_field(jni, thread, name_field, name, size);
}

jobject java_thread_blocker(JNIEnv *jni, jobject thread)
{
    return java_thread_class(jni) ? java_object_field(jni, thread, blocker_field) : NULL;
}

enum java_state java_state_of(JNIEnv *jni, jobject state)
{
    static jfieldID ordinal;
    if (!ordinal)
        ordinal = java_field(jni, java_class(jni, "java/lang/Enum"), "ordinal", "I");
    return state && ordinal ? (enum java_state)(*jni)->GetIntField(jni, state, ordinal) : JAVA_NEW;
}

uint32_t java_identity(JNIEnv *jni, jobject object)
{
    static jint (*_Atomic hash_code)(JNIEnv *, jobject);
    if (!hash_code)
        hash_code = hotspot_symbol("JVM_IHashCode");
    return hash_code && object ? (uint32_t)hash_code(jni, object) : 0;
}

/* JNI's own UTF-8 writes a character beyond 16 bits as two surrogates, which JSON cannot hold. */
static void encode(const jchar *chars, size_t count, char *text, size_t size)
{
    static const unsigned char lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t code = chars[i];
        if (code >> 10 == 0x36 && i + 1 < count && chars[i + 1] >> 10 == 0x37)
            code = 0x10000 + ((code & 0x3ff) << 10 | (chars[++i] & 0x3ff));
        size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
        if (used + length >= size)
            break;
        for (size_t at = length; --at; code >>= 6)
            text[used + at] = (char)(0x80 | (code & 0x3f));
        text[used] = (char)(lead[length] | code);
        used += length;
    }
    text[used] = '\0';
}

void java_text(JNIEnv *jni, jstring string, char *text, size_t size)
{
    jchar chars[MAX_CHARS];
    *text = '\0';
    if (!string)
        return;
    jsize count = (*jni)->GetStringLength(jni, string);
    count = count < MAX_CHARS ? count : MAX_CHARS;
    (*jni)->GetStringRegion(jni, string, 0, count, chars);
    if (!java_failed(jni))
        encode(chars, count, text, size);
    (*jni)->DeleteLocalRef(jni, string);
}

void java_text_field(JNIEnv *jni, jobject object, jfieldID field, char *text, size_t size)
{
    java_text(jni, java_object_field(jni, object, field), text, size);
}

void java_class_name(JNIEnv *jni, jclass type, char *name, size_t size)
{
    jclass of_classes = (*jni)->GetObjectClass(jni, type);
    jmethodID get_name = (*jni)->GetMethodID(jni, of_classes, "getName", "()Ljava/lang/String;");
    jstring string = java_failed(jni) ? NULL : (*jni)->CallObjectMethod(jni, type, get_name);
    java_text(jni, java_failed(jni) ? NULL : string, name, size);
    (*jni)->DeleteLocalRef(jni, of_classes);
}
