/* Boehm GC's heap, settings and glossary; or, in a program without it, the notes that say so. */
#ifndef NATIVE_SERVER_BOEHM_HEAP_H
#define NATIVE_SERVER_BOEHM_HEAP_H

#include "runtime/native/server/tables/view.h"

void boehm_heap_init(struct view *view);
void boehm_heap_refresh(struct view *view);

#endif
