#include "runtime/jvm/vm/java.h"

#include <stdint.h>
#include <string.h>

enum { MAX_CHARS = 256 };

bool java_failed(JNIEnv *jni)
{
    if (!(*jni)->ExceptionCheck(jni))
        return false;
    (*jni)->ExceptionClear(jni);
    return true;
}

jclass java_class(JNIEnv *jni, const char *name)
{
    jclass local = (*jni)->FindClass(jni, name);
    if (java_failed(jni))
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
    java_text(jni, object && field ? (*jni)->GetObjectField(jni, object, field) : NULL, text, size);
}

void java_class_name(JNIEnv *jni, jclass type, char *name, size_t size)
{
    jclass of_classes = (*jni)->GetObjectClass(jni, type);
    jmethodID get_name = (*jni)->GetMethodID(jni, of_classes, "getName", "()Ljava/lang/String;");
    jstring string = java_failed(jni) ? NULL : (*jni)->CallObjectMethod(jni, type, get_name);
    java_text(jni, java_failed(jni) ? NULL : string, name, size);
    (*jni)->DeleteLocalRef(jni, of_classes);
}
