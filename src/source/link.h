/* A connection to an agent: lines in, lines out, and a count of the seconds spent waiting. */
#ifndef SRC_SOURCE_LINK_H
#define SRC_SOURCE_LINK_H

#include <stdbool.h>
#include <uv.h>

struct link;

/* Any of these may close the link. */
struct link_events {
    void (*line)(void *context, const char *line, size_t size);
    /* Each second that the monitor has been awake and waiting. */
    void (*waiting)(void *context, unsigned seconds);
    /* `why` is NULL if the agent just closed it between two lines. */
    void (*ended)(void *context, const char *why);
};

/* Takes over a connected descriptor, and waits for the first line. */
struct link *link_open(uv_loop_t *loop, int fd, const struct link_events *events, void *context);
/* Sends a line, which it takes over, and waits for the next. */
void link_ask(struct link *link, char *line);
/* How many are open, of all sources. */
size_t link_count(void);
/* No event follows. */
void link_close(struct link *link);

#endif
