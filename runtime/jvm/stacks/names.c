#include "runtime/jvm/stacks/names.h"

#include <stdio.h>
#include <string.h>

#include "runtime/jvm/gc/log_line.h"
#include "runtime/probe/base/count.h"

#define CONCURRENT "java.util.concurrent."

// clang-format off
/* The first prefix that matches decides. */
static const struct {
    const char *prefix;
    enum origin origin;
} origins[] = {
    {"jdk.internal.misc.Unsafe", FROM_WAITING_CODE}, {"sun.misc.Unsafe", FROM_WAITING_CODE},
    {"java.util.concurrent.locks.", FROM_WAITING_CODE},
    {"java.util.concurrent.ForkJoinPool", FROM_WAITING_CODE},
    {"java.lang.Object", FROM_WAITING_CODE}, {"java.lang.VirtualThread", FROM_WAITING_CODE},
    {"java.lang.System$", FROM_WAITING_CODE},
    {"jdk.internal.misc.VirtualThreads", FROM_WAITING_CODE},
    {"java.", FROM_JDK}, {"javax.", FROM_JDK}, {"jdk.", FROM_JDK}, {"sun.", FROM_JDK},
    {"com.sun.", FROM_JDK},
    /* Other languages' standard libraries */
    {"kotlin.", FROM_LIBRARY}, {"kotlinx.", FROM_LIBRARY}, {"scala.", FROM_LIBRARY},
    {"clojure.", FROM_LIBRARY}, {"groovy.", FROM_LIBRARY}, {"org.codehaus.groovy.", FROM_LIBRARY},
    /* Pools, and what borrows from them for the user */
    {"org.apache.commons.", FROM_LIBRARY}, {"com.zaxxer.hikari.", FROM_LIBRARY},
    {"com.mchange.", FROM_LIBRARY}, {"com.alibaba.druid.", FROM_LIBRARY},
    {"io.agroal.", FROM_LIBRARY}, {"redis.clients.", FROM_LIBRARY},
    {"org.apache.http.", FROM_LIBRARY}, {"org.apache.hc.", FROM_LIBRARY},
    {"org.hibernate.", FROM_LIBRARY}, {"org.springframework.", FROM_LIBRARY},
    {"org.postgresql.", FROM_LIBRARY}, {"com.mysql.", FROM_LIBRARY}, {"org.mariadb.", FROM_LIBRARY},
    /* Servers */
    {"jakarta.", FROM_LIBRARY}, {"org.apache.tomcat.", FROM_LIBRARY},
    {"org.apache.catalina.", FROM_LIBRARY}, {"org.apache.coyote.", FROM_LIBRARY},
    {"org.apache.jasper.", FROM_LIBRARY}, {"org.apache.juli.", FROM_LIBRARY},
    {"org.eclipse.jetty.", FROM_LIBRARY}, {"io.netty.", FROM_LIBRARY},
    /* Collections, caches and logging */
    {"com.google.common.", FROM_LIBRARY}, {"com.github.benmanes.caffeine.", FROM_LIBRARY},
    {"com.fasterxml.jackson.", FROM_LIBRARY}, {"org.slf4j.", FROM_LIBRARY},
    {"ch.qos.logback.", FROM_LIBRARY}, {"org.apache.logging.", FROM_LIBRARY},
    {"org.apache.log4j.", FROM_LIBRARY},
};
// clang-format on

enum origin names_origin(const char *class_name)
{
    for (size_t i = 0; i < LENGTH(origins); i++)
        if (starts_with(class_name, origins[i].prefix))
            return origins[i].origin;
    return FROM_USER;
}

bool names_is_hidden(const char *class_name)
{
    return strstr(class_name, "$$Lambda") ||
           starts_with(class_name, "java.lang.invoke.LambdaForm$");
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

void names_from_signature(const char *signature, char *name, size_t size)
{
    static const char letters[] = "ZBCSIJFD";
    static const char *const primitives[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    size_t dimensions = strspn(signature, "[");
    const char *element = signature + dimensions;
    const char *letter = *element ? strchr(letters, *element) : NULL;
    element = letter ? primitives[letter - letters] : element + (*element == 'L');
    snprintf(name, size, "%.*s", (int)strcspn(element, ";"), element);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    for (size_t length = strlen(name); dimensions-- && length + 2 < size; length += 2)
        memcpy(name + length, "[]", sizeof "[]");
}
