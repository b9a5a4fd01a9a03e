/*
 * Reads the calling thread's Ruby stack. It is called from inside Ruby's scheduler, so it allocates
 * no object and takes none of Ruby's locks; that rules out asking for a method's or class's name.
 */
#ifndef RUBY_LOCKS_CALL_SITE_H
#define RUBY_LOCKS_CALL_SITE_H

#include "runtime/ruby/tables/lock_table.h"

struct call_site call_site_find(void);

#endif
