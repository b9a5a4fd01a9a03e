/* A node's cookie. Only the likeliest is tried, because each wrong one is an error in its log. */
#ifndef ERLANG_ATTACH_COOKIE_H
#define ERLANG_ATTACH_COOKIE_H

#include "runtime/erlang/attach/node.h"

struct cookie {
    char text[256];
    const char *source; /* in words; never a text that the node chose */
};

/* From a file that the user named. */
void cookie_read(const struct node *node, const char *path, struct cookie *cookie);
/* From where the node took it as it started. */
void cookie_find(const struct node *node, struct cookie *cookie);

#endif
