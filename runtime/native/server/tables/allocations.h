/* The allocations table, from the agent's samples of malloc. */
#ifndef NATIVE_SERVER_ALLOCATIONS_H
#define NATIVE_SERVER_ALLOCATIONS_H

#include "runtime/native/server/tables/view.h"

void allocations_init(struct view *view);
void allocations_switch(struct view *view, bool on);
/* Also adapts the interval between samples. Stacks are named only if the rows are `wanted`. */
void allocations_refresh(struct view *view, bool wanted);

#endif
