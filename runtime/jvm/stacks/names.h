/* How locks and frames are named, the same whether an event or a thread's state told of them. */
#ifndef JVM_NAMES_H
#define JVM_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum { NAME_BYTES = 128 };

/* Whether a class, with dots or slashes in its name, is the JDK's own. */
bool names_is_platform(const char *class_name);
/* Whether its frames only say how a thread waits, and never where. */
bool names_is_plumbing(const char *class_name);
/* Whether parking on an object of this class is waiting for a lock, whoever holds it. */
bool names_is_lock(const char *class_name);
/* Shortens java.util.concurrent.locks.ReentrantLock$NonfairSync, in place, to ReentrantLock. */
void names_shorten(char *class_name);
/* "Cache.get(Cache.java:31)". The file may be "", and the line below 1. */
void names_site(char site[static NAME_BYTES], const char *class_name, const char *method,
                const char *file, int line);

#endif
