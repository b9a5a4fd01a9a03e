#include "runtime/jvm/stacks/names.h"

#include <stdio.h>
#include <string.h>

#include "runtime/jvm/gc/log_line.h"
#include "runtime/probe/base/count.h"

#define CONCURRENT "java.util.concurrent."

bool names_is_platform(const char *class_name)
{
    static const char *const packages[] = {"java", "javax", "jdk", "sun", "com.sun", "com/sun"};
    for (size_t i = 0; i < LENGTH(packages); i++) {
        const char *end = class_name + strlen(packages[i]);
        if (starts_with(class_name, packages[i]) && (*end == '.' || *end == '/'))
            return true;
    }
    return false;
}

bool names_is_plumbing(const char *class_name)
{
    static const char *const words[] = {"Unsafe", "locks", "lang.Object", "lang/Object",
                                        "ForkJoinPool"};
    for (size_t i = 0; i < LENGTH(words) && names_is_platform(class_name); i++)
        if (strstr(class_name, words[i]))
            return true;
    return strstr(class_name, "$$Lambda");
}

bool names_is_lock(const char *class_name)
{
    return starts_with(class_name, CONCURRENT "locks.Reentrant") ||
           starts_with(class_name, CONCURRENT "locks.StampedLock");
}

void names_shorten(char *class_name)
{
    if (!starts_with(class_name, CONCURRENT))
        return;
    const char *simple =
        strstr(class_name, "$ConditionObject") ? "Condition" : strrchr(class_name, '.') + 1;
    size_t length = strcspn(simple, "$");
    memmove(class_name, simple, length);
    class_name[length] = '\0';
}

void names_site(char site[static NAME_BYTES], const char *class_name, const char *method,
                const char *file, int line)
{
    char number[16] = "";
    for (const char *at = class_name; *at; at++)
        if (*at == '.' || *at == '/')
            class_name = at + 1;
    if (*file && line > 0)
        snprintf(number, sizeof number, ":%d", line);
    snprintf(site, NAME_BYTES, "%.*s.%s(%s%s)", (int)strcspn(class_name, ";"), class_name, method,
             *file ? file : "Unknown Source", number);
}
