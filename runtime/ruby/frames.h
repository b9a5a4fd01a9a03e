/*
 * Reads the calling thread's Ruby stack. It is called from inside Ruby's scheduler, so it allocates
 * no object and takes none of Ruby's locks; that rules out asking for a method's or class's name.
 */
#ifndef RUBY_FRAMES_H
#define RUBY_FRAMES_H

#include <stdint.h>

/* Numbers from sites.h, for "file:line". */
struct lines {
    uint64_t caller;
    uint64_t application; /* the caller, if the application has no frame near the top */
};

void frames_init(void);
struct lines frames_locate(void);

#endif
