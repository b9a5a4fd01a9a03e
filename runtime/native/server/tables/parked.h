/*
 * Some programs keep each idle thread on a mutex of its own, which they hold until there is work.
 * That is no contention, so such a wait is taken out of the counts.
 */
#ifndef NATIVE_SERVER_PARKED_H
#define NATIVE_SERVER_PARKED_H

#include "runtime/native/server/tables/view.h"

/* Call it once the waiters have been gathered. */
void parked_find(struct view *view);

#endif
