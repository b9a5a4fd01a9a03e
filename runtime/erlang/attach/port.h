/* Finds where a node listens for other nodes, without touching the application's own ports. */
#ifndef ERLANG_ATTACH_PORT_H
#define ERLANG_ATTACH_PORT_H

#include <netinet/in.h>

#include "runtime/erlang/attach/node.h"

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

enum { MAX_LISTENERS = 256 };

struct ports {
    union address listeners[MAX_LISTENERS];
    size_t count;
    union address epmd; /* of the family AF_UNSPEC unless the node is connected to one */
};

/* Reads /proc, and so comes before node_enter(). */
void port_survey(const struct node *node, struct ports *ports);
/* Asks the node's epmd, and so comes after it. */
union address port_choose(const struct node *node, const struct ports *ports);
/* A connected socket on which no call takes longer than that, or -1. */
int port_dial(const union address *address, int timeout_s);

#endif
