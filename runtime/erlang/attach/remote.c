#include "runtime/erlang/attach/remote.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { TIMEOUT_S = 20 };

/* libei's own sockets are IPv4 only, so it is handed one that is connected already. */
static int transport_fd = -1;
static size_t transport_received;

static int transport_socket(void **context, void *setup)
{
    *context = setup;
    return 0;
}

static int transport_nothing(void *context)
{
    (void)context;
    return 0;
}

static int transport_connect(void *context, void *address, int length, unsigned timeout_ms)
{
    (void)context, (void)address, (void)length, (void)timeout_ms;
    return 0;
}

static int transport_write(void *context, const char *bytes, ssize_t *length, unsigned timeout_ms)
{
    (void)context, (void)timeout_ms;
    *length = send(transport_fd, bytes, *length, MSG_NOSIGNAL);
    return *length < 0 ? errno : 0;
}

static int transport_read(void *context, char *bytes, ssize_t *length, unsigned timeout_ms)
{
    (void)context, (void)timeout_ms;
    *length = recv(transport_fd, bytes, *length, 0);
    if (*length < 0)
        return errno == EAGAIN ? ETIMEDOUT : errno;
    transport_received += *length;
    return 0;
}

static int transport_header_size(void *context, int *size)
{
    (void)context;
    *size = 2;
    return 0;
}

static int transport_get_fd(void *context, int *fd)
{
    (void)context;
    *fd = transport_fd;
    return 0;
}

static ei_socket_callbacks transport = {
    .flags = EI_SCLBK_FLG_FULL_IMPL,
    .socket = transport_socket,
    .close = transport_nothing,
    .connect = transport_connect,
    .write = transport_write,
    .read = transport_read,
    .handshake_packet_header_size = transport_header_size,
    .connect_handshake_complete = transport_nothing,
    .accept_handshake_complete = transport_nothing,
    .get_fd = transport_get_fd,
};

/* A node sends its status and a challenge, of over 20 bytes, and hangs up on a wrong answer. */
static _Noreturn void fail_handshake(const struct node *node, const struct cookie *cookie)
{
    if (erl_errno == ETIMEDOUT)
        node_fail(node, "it did not answer in %d s; is it stopped?", TIMEOUT_S);
    if (transport_received > 20)
        node_fail(node, "it refused the cookie from %s; give the right one with --cookie-file FILE",
                  cookie->source);
    node_fail(node, "it refused the connection, as with net_kernel:allow/1 or TLS; "
                    "start it with `gctop run -- COMMAND`");
}

void remote_connect(struct remote *remote, const struct node *node, const union address *address,
                    const struct cookie *cookie)
{
    *remote = (struct remote){.node = node};
    if ((transport_fd = port_dial(address, TIMEOUT_S)) < 0)
        node_fail(node, "cannot connect to its distribution port: %s", strerror(errno));

    char alive[32], name[64];
    struct in_addr unused = {htonl(INADDR_LOOPBACK)};
    snprintf(alive, sizeof alive, "gctop_%d", getpid());
    snprintf(name, sizeof name, "%s@localhost", alive);
    if (ei_init() != 0 || ei_x_new(&remote->reply) != 0 ||
        ei_connect_xinit_ussi(&remote->self, "localhost", alive, name, &unused, cookie->text, 1,
                              &transport, sizeof transport, NULL) != 0)
        node_fail(node, "libei could not start");
    if ((remote->fd = ei_xconnect_host_port(&remote->self, &unused, 1)) < 0)
        fail_handshake(node, cookie);
}

void remote_call(struct remote *remote, const char *module, const char *function,
                 ei_x_buff *arguments)
{
    erlang_msg message;
    int got = ei_rpc_to(&remote->self, remote->fd, (char *)module, (char *)function,
                        arguments->buff, arguments->index) == 0
                  ? ERL_TICK
                  : ERL_ERROR;
    ei_x_free(arguments);
    remote->reply.index = 0;
    while (got == ERL_TICK)
        got = ei_rpc_from(&remote->self, remote->fd, TIMEOUT_S * 1000, &message, &remote->reply);

    /* The reply is {rex, Result}. */
    int version, arity;
    const char *reply = remote->reply.buff;
    remote->at = 0;
    if (got != ERL_MSG || ei_decode_version(reply, &remote->at, &version) != 0 ||
        ei_decode_tuple_header(reply, &remote->at, &arity) != 0 || arity != 2 ||
        ei_decode_atom(reply, &remote->at, NULL) != 0)
        node_fail(remote->node, "it did not answer a call of %s:%s", module, function);
}

const char *remote_text(struct remote *remote)
{
    static char text[4 * MAXATOMLEN];
    const char *reply = remote->reply.buff;
    int at = remote->at, type, size;
    if (ei_decode_tuple_header(reply, &at, &size) == 0 &&
        (size != 2 || ei_decode_atom(reply, &at, text) != 0 || strcmp(text, "error") != 0))
        return "";

    memset(text, 0, sizeof text);
    if (ei_get_type(reply, &at, &type, &size) != 0 || size < 0 || size >= (int)sizeof text)
        return "";
    if (type == ERL_BINARY_EXT)
        ei_decode_binary(reply, &at, text, NULL);
    else if (type == ERL_STRING_EXT)
        ei_decode_string(reply, &at, text);
    else
        ei_decode_atom(reply, &at, text);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    return text;
}

void remote_close(struct remote *remote)
{
    ei_close_connection(remote->fd);
    close(transport_fd);
    ei_x_free(&remote->reply);
}
