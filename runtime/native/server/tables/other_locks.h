/* Answers libgctop, which serves its process itself: see runtime/common/other_locks.h. */
#ifndef NATIVE_SERVER_OTHER_LOCKS_H
#define NATIVE_SERVER_OTHER_LOCKS_H

#include "runtime/native/server/tables/view.h"

/* No server may be running on the view. It gives up on a connection that is not read. */
void other_locks_send(struct view *view, int fd);

#endif
