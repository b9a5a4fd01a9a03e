/* The one store of Java frames and stacks. Any thread may make any call. */
#ifndef JVM_FRAMES_H
#define JVM_FRAMES_H

#include "runtime/jvm/stacks/names.h"
#include "runtime/probe/profiles/stack_store.h"

/* A frame's number in the store, with its origin in the bits above it. */
typedef uint32_t frame_t;
enum { FRAME_BITS = 20, HIDDEN_FRAME = (1 << FRAME_BITS) - 1 };

const struct stack_store *frames_store(void);
/* "com.shop.Cache.get(Cache.java:31)". The file may be "", and the line below 1. */
frame_t frames_add(const char *class_name, const char *method, const char *file, int line);
enum origin frames_origin(frame_t frame);
/* The frame without its package, as a site is written; NULL if the store was full. */
const char *frames_site(frame_t frame);
/* Which of them is the site. */
size_t frames_find_site(const frame_t *frames, size_t depth);
/* At most MAX_STACK_DEPTH frames, innermost first. */
uint32_t frames_intern(const frame_t *frames, size_t depth);
/* A copy of a name that lasts for good, and is the same for the same name. */
const char *frames_keep_name(const char *name);

#endif
