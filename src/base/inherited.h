/* What gctop inherited from its shell, kept so that a command that it starts inherits the same. */
#ifndef SRC_BASE_INHERITED_H
#define SRC_BASE_INHERITED_H

/*
 * Notes the ignored and blocked signals and the limit on open files, and then changes them to what
 * the monitor needs. To be called before anything else touches them or opens a file.
 */
void inherited_save(void);
/* Puts them back, between a fork and an exec. */
void inherited_restore(void);

#endif
