#include "ui/exporter/http.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { IDLE_S = 10 };

struct addrinfo *http_resolve(const char *listen, struct problem *problem)
{
    const char *colon = strrchr(listen, ':'), *port = colon ? colon + 1 : listen;
    int length = colon ? (int)(colon - listen) : 0;
    bool bracketed = length >= 2 && listen[0] == '[' && listen[length - 1] == ']';
    if (!*port || port[strspn(port, "0123456789")] || strtod(port, NULL) > 65535) {
        problem_set(problem, "--listen takes [ADDRESS:]PORT, such as 127.0.0.1:9479, not \"%.80s\"",
                    listen);
        return NULL;
    }
    char *host = must_format("%.*s", length - 2 * bracketed, listen + bracketed);
    struct addrinfo *found = NULL;
    /* localhost may stand for ::1 first, where a scraper that is given 127.0.0.1 finds nothing. */
    int error = getaddrinfo(
        *host && strcmp(host, "localhost") != 0 ? host : "127.0.0.1", port,
        &(struct addrinfo){.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM}, &found);
    if (error)
        problem_set(problem,
                    "--listen needs an IP address of this machine, such as 127.0.0.1 or "
                    "0.0.0.0, not \"%.80s\"",
                    host);
    free(host);
    return error ? NULL : found;
}

static struct MHD_Response *text_response(char *text)
{
    struct MHD_Response *response =
        must(MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE));
    MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    return response;
}

static enum MHD_Result reply(struct MHD_Connection *connection, unsigned status, char *text)
{
    struct MHD_Response *response = text_response(text);
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, "Allow", "GET, HEAD");
    enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **request)
{
    struct http *http = context;
    (void)version, (void)upload, (void)upload_size, (void)request;
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return reply(connection, MHD_HTTP_METHOD_NOT_ALLOWED, must_format("Use GET.\n"));
    if (strcmp(url, "/metrics") != 0)
        return reply(connection, strcmp(url, "/") == 0 ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
                     must_format("gctop's metrics are at /metrics.\n"));
    if (!http->page) {
        char *text;
        size_t size;
        FILE *out = must(open_memstream(&text, &size));
        http->metrics(http->context, out);
        fclose(out);
        http->page = text_response(text);
    }
    return MHD_queue_response(connection, MHD_HTTP_OK, http->page);
}

void http_outdate(struct http *http)
{
    if (http->page)
        MHD_destroy_response(http->page);
    http->page = NULL;
}

static void forget_connection(struct http *http, const struct MHD_Connection *connection)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < http->connection_count; i++)
        if (http->connections[i] != connection)
            http->connections[kept++] = http->connections[i];
    http->connection_count = kept;
}

/* Clients that send or read nothing must not keep a scrape out, so the oldest makes room. */
static void on_connection(void *context, struct MHD_Connection *connection, void **own,
                          enum MHD_ConnectionNotificationCode code)
{
    struct http *http = context;
    (void)own;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        forget_connection(http, connection);
        http->closed_any = true;
        return;
    }
    http->connections[http->connection_count++] = connection;
    if (http->connection_count < http->max_connections)
        return;
    struct MHD_Connection *oldest = http->connections[0];
    shutdown(MHD_get_connection_info(oldest, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
             SHUT_RDWR);
    forget_connection(http, oldest);
}

static void on_timeout(uv_timer_t *timer)
{
    struct http *http = timer->data;
    MHD_UNSIGNED_LONG_LONG ms;
    http->closed_any = false;
    MHD_run(http->daemon);
    /* At its limit the library stops accepting, and only its next run notices that there is room.
     */
    if (http->closed_any)
        uv_timer_start(timer, on_timeout, 1, 0);
    else if (MHD_get_timeout(http->daemon, &ms) == MHD_YES)
        /* With no delay at all, libuv would run this again before anything else. */
        uv_timer_start(timer, on_timeout, ms ? ms : 1, 0);
}

static void on_events(uv_poll_t *events, int status, int which)
{
    struct http *http = events->data;
    (void)status, (void)which;
    on_timeout(&http->timeout);
}

static void name_url(struct http *http, const struct sockaddr *address, socklen_t size)
{
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getnameinfo(address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(http->url, sizeof http->url,
             strchr(host, ':') ? "http://[%s]:%s/metrics" : "http://%s:%s/metrics", host, port);
}

/* Bound here, and not by the library, which would not say why it could not. */
static int listen_at(struct http *http, const struct addrinfo *address)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    name_url(http, address->ai_addr, address->ai_addrlen);
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, address->ai_addr, address->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, (struct sockaddr *)&bound, &size) != 0) {
        close(fd);
        return -1;
    }
    name_url(http, (struct sockaddr *)&bound, size);
    return fd;
}

bool http_start(struct http *http, uv_loop_t *loop, const struct addrinfo *address,
                struct problem *problem)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    /* Most descriptors are for the agents. */
    rlim_t share = 2 + files.rlim_cur / 8;
    http->max_connections = share < MAX_CONNECTIONS ? share : MAX_CONNECTIONS;
    int fd = listen_at(http, address);
    if (fd >= 0)
        http->daemon = MHD_start_daemon(
            MHD_USE_EPOLL, 0, NULL, NULL, on_request, http, MHD_OPTION_LISTEN_SOCKET, fd,
            MHD_OPTION_CONNECTION_LIMIT, http->max_connections, MHD_OPTION_CONNECTION_TIMEOUT,
            IDLE_S, MHD_OPTION_NOTIFY_CONNECTION, on_connection, http, MHD_OPTION_END);
    if (!http->daemon)
        return problem_set(problem, "cannot serve %s: %s; choose another address with --listen",
                           http->url, strerror(errno));
    uv_poll_init(loop, &http->events,
                 MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_timer_init(loop, &http->timeout);
    http->events.data = http->timeout.data = http;
    return uv_poll_start(&http->events, UV_READABLE, on_events) == 0;
}

void http_stop(struct http *http)
{
    uv_close((uv_handle_t *)&http->events, NULL);
    uv_close((uv_handle_t *)&http->timeout, NULL);
    MHD_stop_daemon(http->daemon);
    http_outdate(http);
}
