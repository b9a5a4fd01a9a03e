/* How classes are named and whose they are, whichever interface of the JVM told of them. */
#ifndef JVM_NAMES_H
#define JVM_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum { NAME_BYTES = 128 };

/* In rising order of interest: a stack's site is its innermost frame of the highest origin. */
enum origin {
    FROM_WAITING_CODE, /* says how a thread waits, and never where */
    FROM_JDK,
    FROM_LIBRARY,
    FROM_USER
};

/* These take a class's name with dots. The first also takes a frame. */
enum origin names_origin(const char *class_name);
/* Whether the JVM made the class to connect calls, and leaves it out of stack traces. */
bool names_is_hidden(const char *class_name);
/* Whether parking on an object of this class is waiting for a lock, whoever holds it. */
bool names_is_lock(const char *class_name);
/* Shortens java.util.concurrent.locks.ReentrantLock$NonfairSync, in place, to ReentrantLock. */
void names_shorten(char *class_name);
/* "Ljava/lang/String;" becomes "java.lang.String", and "[[B" becomes "byte[][]". */
void names_from_signature(const char *signature, char *name, size_t size);

#endif
