/* Serves one page, /metrics, from a libuv loop. */
#ifndef EXPORTER_HTTP_H
#define EXPORTER_HTTP_H

#include <stdio.h>
#include <uv.h>

#include "src/base/problem.h"

enum { MAX_CONNECTIONS = 256 };

struct http {
    /* Given. */
    void (*metrics)(void *context, FILE *out);
    void *context;

    char url[1100];
    struct MHD_Daemon *daemon;
    uv_poll_t events;
    uv_timer_t timeout;
    struct MHD_Response *page; /* shared by all scrapes until it is outdated */
    struct MHD_Connection *connections[MAX_CONNECTIONS]; /* the oldest first */
    unsigned connection_count, max_connections;
    bool closed_any;
};

/* Reads "[ADDRESS:]PORT"; no address is loopback. The caller frees the result with freeaddrinfo. */
struct addrinfo *http_resolve(const char *listen, struct problem *problem);
bool http_start(struct http *http, uv_loop_t *loop, const struct addrinfo *address,
                struct problem *problem);
/* The next scrape has `metrics` write the page again. */
void http_outdate(struct http *http);
void http_stop(struct http *http);

#endif
