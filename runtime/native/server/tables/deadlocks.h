/*
 * The cycles that the agent found as they closed. Each is confirmed here: every one of its threads
 * must still be in the very wait that it was in then, which it cannot leave while the others are.
 */
#ifndef NATIVE_SERVER_DEADLOCKS_H
#define NATIVE_SERVER_DEADLOCKS_H

#include "runtime/native/server/tables/view.h"

void native_deadlocks_write(struct view *view, struct json_writer *out);

#endif
