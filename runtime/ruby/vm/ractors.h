/* A GC or allocation hook can crash Ruby as a Ractor starts (its bug 18464), so those come off
 * first. */
#ifndef RUBY_VM_RACTORS_H
#define RUBY_VM_RACTORS_H

#include <stdbool.h>

/* `remove_hooks` is called before the first Ractor starts, once ractors_absent has been asked. */
void ractors_init(void (*remove_hooks)(void));
/* Whether hooks are safe. It needs the GVL, and prepends Gctop::RactorGuard to Ractor.new. */
bool ractors_absent(void);
/* For any thread: whether one has been noticed. */
bool ractors_started(void);

#endif
