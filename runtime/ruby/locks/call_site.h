/*
 * Reads the calling thread's Ruby stack. It is called from inside Ruby's scheduler, so it allocates
 * no object and takes none of Ruby's locks; that rules out asking for a method's or class's name.
 */
#ifndef RUBY_LOCKS_CALL_SITE_H
#define RUBY_LOCKS_CALL_SITE_H

#include <stdint.h>

/* Numbers from sites.h, for "file:line". */
struct call_site {
    uint64_t caller;
    uint64_t application; /* the caller, if the application has no frame near the top */
};

void call_site_init(void);
struct call_site call_site_find(void);

#endif
