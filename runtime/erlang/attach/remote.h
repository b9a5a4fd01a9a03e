/* Calls functions in a node, as a hidden node of our own. */
#ifndef ERLANG_ATTACH_REMOTE_H
#define ERLANG_ATTACH_REMOTE_H

#include <ei.h>

#include "runtime/erlang/attach/cookie.h"
#include "runtime/erlang/attach/port.h"

struct remote {
    const struct node *node;
    ei_cnode self;
    int fd;
    ei_x_buff reply;
    int at; /* where the result starts in `reply` */
};

void remote_connect(struct remote *remote, const struct node *node, const union address *address,
                    const struct cookie *cookie);
/* `arguments` is an encoded list, which this frees. The result is in `reply`, from `at`. */
void remote_call(struct remote *remote, const char *module, const char *function,
                 ei_x_buff *arguments);
/* The result as text, if it is an atom, a short string or {error, Atom | Binary}; else "". */
const char *remote_text(struct remote *remote);
void remote_close(struct remote *remote);

#endif
