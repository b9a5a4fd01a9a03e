/* The processes that have inherited our launch variable, and so may yet ask to be served. */
#ifndef NATIVE_DESCENDANTS_H
#define NATIVE_DESCENDANTS_H

/* A pidfd of one of them, or -1. */
int descendants_find(void);

#endif
