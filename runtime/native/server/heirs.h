/* The processes that have inherited our launch variable, and so may yet ask to be served. */
#ifndef NATIVE_HEIRS_H
#define NATIVE_HEIRS_H

/* A pidfd of one of them, or -1. */
int heirs_find(void);

#endif
