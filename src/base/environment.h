/* This process's environment, which a command that it starts inherits. */
#ifndef SRC_BASE_ENVIRONMENT_H
#define SRC_BASE_ENVIRONMENT_H

/* Adds words to the front of a variable, with a separator, unless it has them already. */
void environment_prepend(const char *variable, const char *words, char separator);

#endif
