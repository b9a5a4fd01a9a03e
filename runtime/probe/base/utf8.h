/*
 * Names from a program are any bytes, and the wire is UTF-8. Each byte that is not part of a valid
 * character is sent as U+FFFD, so that is also how a monitor spells the name when it asks for it.
 */
#ifndef PROBE_UTF8_H
#define PROBE_UTF8_H

#include <stdbool.h>
#include <stddef.h>

/* The length of the valid character at `text`, or 0. */
size_t utf8_length(const char *text);
/* Copies a name as it is sent, cut between two characters if it is too long. Returns its length. */
size_t utf8_copy(char *copy, size_t size, const char *text);
/* Whether `text` is sent as `sent`. */
bool utf8_is_sent_as(const char *text, const char *sent);

#endif
