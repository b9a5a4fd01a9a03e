/* The names by which a program's own wrappers of locks and of malloc are known. */
#ifndef NATIVE_WRAPPERS_H
#define NATIVE_WRAPPERS_H

#include <stdbool.h>

/* Each takes a frame's text, such as "db::Mutex::Lock port.cc:12". */
bool wrappers_name_a_lock(const char *frame);
bool wrappers_name_an_allocator(const char *frame);

#endif
