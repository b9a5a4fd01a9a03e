/*
 * Samples new objects by class and stack. The hook taxes every object while it is on, so it is on
 * for a twentieth of them, in windows, and the objects of a window also stand for the gap before
 * it. A program that allocates little is followed without a gap.
 */
#ifndef RUBY_MEMORY_OBJECT_SAMPLING_H
#define RUBY_MEMORY_OBJECT_SAMPLING_H

#include <stdbool.h>

/* For the postponed job, which also opens and closes the windows. */
void object_sampling_follow(bool on);
/* For the server. */
void object_sampling_adapt(void);

#endif
