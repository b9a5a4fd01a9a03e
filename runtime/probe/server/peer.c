#include "runtime/probe/server/peer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

bool peer_open(struct peer *peer, int fd)
{
    if (!sock_adopt(&peer->sock, fd))
        return false;
    peer->request = malloc(sizeof *peer->request);
    peer->input = malloc(MAX_POLL_BYTES);
    if (!peer->request || !peer->input) {
        peer_close(peer);
        return false;
    }
    request_init(peer->request);
    peer->request->passive = true;
    return true;
}

void peer_close(struct peer *peer)
{
    sock_close(&peer->sock);
    free(peer->request);
    free(peer->request_text);
    free(peer->input);
    json_writer_free(&peer->output);
    *peer = (struct peer){0};
}

static bool must_wait(ssize_t result)
{
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

void peer_receive(struct peer *peer)
{
    ssize_t got = 0;
    if (sock_is_ours(&peer->sock))
        got = recv(peer->sock.fd, peer->input + peer->input_size, MAX_POLL_BYTES - peer->input_size,
                   MSG_DONTWAIT);
    if (got > 0)
        peer->input_size += got;
    else if (!must_wait(got))
        peer_close(peer);
}

void peer_send(struct peer *peer)
{
    ssize_t sent = 0;
    if (sock_is_ours(&peer->sock) && !peer->output.failed)
        sent = send(peer->sock.fd, peer->output.data + peer->sent, peer->output.size - peer->sent,
                    MSG_DONTWAIT | MSG_NOSIGNAL);
    if (must_wait(sent))
        return;
    if (sent > 0 && (peer->sent += sent) < peer->output.size)
        return;
    if (sent <= 0 || peer->refused) {
        peer_close(peer);
        return;
    }
    json_writer_free(&peer->output);
    peer->sent = 0;
}

bool peer_has_poll(const struct peer *peer)
{
    return peer->input_size == MAX_POLL_BYTES || memchr(peer->input, '\n', peer->input_size);
}

const char *peer_take_poll(struct peer *peer, const struct table *const tables[TABLE_RANKED])
{
    const char *end = memchr(peer->input, '\n', peer->input_size);
    if (!end)
        return "a poll is at most 64 KiB";
    size_t length = end - peer->input;
    char *text = memchr(peer->input, '\0', length) ? strdup("?") : strndup(peer->input, length);
    if (!text)
        return "the agent is out of memory";
    peer->input_size -= length + 1;
    memmove(peer->input, end + 1, peer->input_size);
    free(peer->request_text);
    peer->request_text = text;
    return request_parse(peer->request, text, tables);
}
