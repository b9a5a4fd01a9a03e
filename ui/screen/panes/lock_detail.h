/* The detail of a lock, or of a group of locks: first who holds it, then who waits. */
#ifndef UI_SCREEN_PANES_LOCK_DETAIL_H
#define UI_SCREEN_PANES_LOCK_DETAIL_H

#include "ui/screen/panes/detail_parts.h"

void lock_detail_write(const struct subject *subject, struct page *page);

#endif
