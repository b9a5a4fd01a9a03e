/* Call sites by name. Each name is copied once and then has a number for good. */
#ifndef PROBE_SITES_H
#define PROBE_SITES_H

#include <stdint.h>

enum { MAX_SITES = 4096 };

/* 0 for NULL. Blocks only for a name that is new. Names past the limit share one number. */
uint64_t sites_number(const char *name);
const char *sites_name(uint64_t number);

#endif
