/*
 * The holders table. The agent charges a hold as it ends. One that goes on for long is charged
 * meanwhile to the stack at which its thread is found.
 */
#ifndef NATIVE_SERVER_HOLDERS_H
#define NATIVE_SERVER_HOLDERS_H

#include "runtime/native/server/tables/view.h"

void holders_refresh(struct view *view);

#endif
