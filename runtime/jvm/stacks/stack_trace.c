#include "runtime/jvm/stacks/stack_trace.h"

#include "runtime/jvm/stacks/frames.h"
#include "runtime/jvm/vm/java.h"

#define STRING "Ljava/lang/String;"

static jmethodID get_stack_trace;
static jfieldID class_field, method_field, file_field, line_field;

static bool find_members(JNIEnv *jni)
{
    if (!get_stack_trace) {
        jclass element = java_class(jni, "java/lang/StackTraceElement");
        class_field = java_field(jni, element, "declaringClass", STRING);
        method_field = java_field(jni, element, "methodName", STRING);
        file_field = java_field(jni, element, "fileName", STRING);
        line_field = java_field(jni, element, "lineNumber", "I");
        get_stack_trace = java_method(jni, java_thread_class(jni), "getStackTrace",
                                      "()[Ljava/lang/StackTraceElement;");
    }
    return get_stack_trace && line_field;
}

static frame_t frame_of(JNIEnv *jni, jobject element)
{
    char class_name[MAX_TEXT_BYTES], method[NAME_BYTES], file[NAME_BYTES];
    java_text_field(jni, element, class_field, class_name, sizeof class_name);
    java_text_field(jni, element, method_field, method, sizeof method);
    java_text_field(jni, element, file_field, file, sizeof file);
    return frames_add(class_name, method, file, (*jni)->GetIntField(jni, element, line_field));
}

uint32_t stack_trace_read(JNIEnv *jni, jobject thread)
{
    frame_t frames[MAX_STACK_DEPTH];
    if (!find_members(jni))
        return NO_STACK;
    /* Thread's own method, so that none of the program's code runs here. */
    jobjectArray elements =
        (*jni)->CallNonvirtualObjectMethod(jni, thread, java_thread_class(jni), get_stack_trace);
    jsize depth = java_failed(jni) || !elements ? 0 : (*jni)->GetArrayLength(jni, elements);
    depth = depth < MAX_STACK_DEPTH ? depth : MAX_STACK_DEPTH;
    for (jsize i = 0; i < depth; i++) {
        jobject element = (*jni)->GetObjectArrayElement(jni, elements, i);
        frames[i] = frame_of(jni, element);
        (*jni)->DeleteLocalRef(jni, element);
    }
    (*jni)->DeleteLocalRef(jni, elements);
    return depth > 0 ? frames_intern(frames, depth) : NO_STACK;
}
