/* One monitor's connection: its polls coming in and its answers going out, never blocking. */
#ifndef PROBE_PEER_H
#define PROBE_PEER_H

#include "runtime/probe/ranking/request.h"
#include "runtime/probe/server/sock.h"

struct peer {
    struct sock sock;
    struct request *request; /* its latest poll; passive until it sends one */
    char *request_text;
    char *input;
    size_t input_size;
    struct json_writer output;
    size_t sent;
    bool refused; /* closes once its output is sent */
};

/* Takes over the descriptor, and closes it on failure. */
bool peer_open(struct peer *peer, int fd);
void peer_close(struct peer *peer);
/* These two close the peer if the connection has ended. */
void peer_receive(struct peer *peer);
void peer_send(struct peer *peer);
/* Whether a whole poll, or too much of one, is waiting. */
bool peer_has_poll(const struct peer *peer);
/* Parses the waiting poll into `request`. Returns NULL, or why it is refused. */
const char *peer_take_poll(struct peer *peer, const struct table *const tables[TABLE_RANKED]);

static inline bool peer_is_open(const struct peer *peer)
{
    return peer->request;
}

#endif
