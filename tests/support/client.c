#include "tests/support/test.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

const char *client_path(pid_t pid)
{
    return textf("%s/%d.sock", getenv("GCTOP_DIR"), pid);
}

int client_dial(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct timeval patience = {.tv_sec = 60};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    close(fd);
    return -1;
}

static void client_release(void *client)
{
    client_close(client);
    free(client);
}

struct client *client_connect(pid_t pid)
{
    struct client *client = test_defer(client_release, calloc(1, sizeof *client));
    const char *path = client_path(pid);
    UNTIL((client->fd = client_dial(path)) >= 0);
    client->stream = fdopen(client->fd, "r");
    client->hello = client_read(client);
    assert_int_equal(number_at(client->hello, "gctop"), 1);
    return client;
}

json_t *client_read(struct client *client)
{
    char *line = NULL;
    size_t size = 0;
    errno = 0;
    ssize_t length = getline(&line, &size, client->stream);
    test_defer(free, line);
    if (length < 0 && errno == EAGAIN)
        fail_msg("the agent did not answer");
    return length < 0 ? NULL : at(parse_lines(line), "0");
}

json_t *client_poll(struct client *client, const char *body_format, ...)
{
    char body[8192];
    va_list arguments;
    va_start(arguments, body_format);
    vsnprintf(body, sizeof body, body_format, arguments);
    va_end(arguments);
    char *poll = test_defer(free, json_dumps(parse("{'poll':%s}", body), JSON_COMPACT));
    assert_true(dprintf(client->fd, "%s\n", poll) > 0);
    json_t *snapshot = client_read(client);
    assert_non_null(snapshot);
    return snapshot;
}

void client_close(struct client *client)
{
    if (client->stream)
        fclose(client->stream);
    client->stream = NULL;
}
