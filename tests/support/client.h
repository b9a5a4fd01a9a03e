/* A bare protocol client, to test an agent without the monitor. */
#ifndef TESTS_SUPPORT_CLIENT_H
#define TESTS_SUPPORT_CLIENT_H

#include <jansson.h>
#include <stdio.h>
#include <sys/types.h>

struct client {
    int fd;
    FILE *stream;
    json_t *hello;
};

/* The socket of a pid in the test's GCTOP_DIR. */
const char *client_path(pid_t pid);
/* A connected descriptor, or -1. */
int client_dial(const char *path);
/* Waits for that pid's socket, connects and reads the hello. */
struct client *client_connect(pid_t pid);
/* Sends {"poll":BODY}, with ' for ", and returns the snapshot. */
json_t *client_poll(struct client *client, const char *body_format, ...)
    __attribute__((format(printf, 2, 3)));
/* The next line, or NULL once the agent has closed the connection. */
json_t *client_read(struct client *client);
void client_close(struct client *client);

#endif
