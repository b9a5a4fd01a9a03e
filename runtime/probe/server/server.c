#include "runtime/probe/server/server.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/probe/base/cost_budget.h"
#include "runtime/probe/base/spawn.h"
#include "runtime/probe/server/endpoint.h"
#include "runtime/probe/server/peer.h"
#include "runtime/probe/server/report.h"

enum { TICK_MS = 1000, CPU_SHARE_DIVISOR = 5, MAX_UNSENT_BYTES = 32 << 20 };
#define CPU_BURST_NS (500 * NS_PER_MS)
#define FINAL_FLUSH_NS (250 * NS_PER_MS)

struct server {
    struct agent *agent;
    pthread_t thread;
    bool listens;
    struct endpoint endpoint;
    bool accept_failed;
    /* A socket pair that wakes the thread. The mutex guards it against being renewed meanwhile. */
    pthread_mutex_t wakeup_mutex;
    struct sock wakeup, wakeup_sender;
    atomic_bool finishing;
    struct peer peers[MAX_PEERS];
    size_t next_turn;
    struct demand demand;
    struct reporter reporter;
    struct cost_budget cpu;
    uint64_t next_sample_ns; /* UINT64_MAX for never */
};

static void update_demand(struct server *server)
{
    struct demand demand = {0};
    for (const struct peer *peer = server->peers; peer < server->peers + MAX_PEERS; peer++) {
        if (peer_is_open(peer) && !peer->refused && !peer->request->passive) {
            demand.watched = true;
            demand.deep |= peer->request->deep;
        }
    }
    if (demand.watched == server->demand.watched && demand.deep == server->demand.deep)
        return;
    server->demand = demand;
    server->next_sample_ns = 0;
    if (server->agent->demand)
        server->agent->demand(server->agent->context, demand);
}

/* How many ms to rest before more work, to keep to the thread's share of a core. */
static int rest_ms(struct server *server)
{
    count_set(&server->cpu.spent_ns, clock_read_ns(CLOCK_THREAD_CPUTIME_ID));
    return (int)((cost_budget_wait_ns(&server->cpu, clock_now_ns()) + NS_PER_MS - 1) / NS_PER_MS);
}

/* Calls the agent's sampler if it is due. Returns for how many ms the thread may then sleep. */
static int run_sampler(struct server *server)
{
    const struct agent *agent = server->agent;
    if (!agent->sample)
        return TICK_MS;
    uint64_t now_ns = clock_now_ns();
    if (now_ns >= server->next_sample_ns) {
        int next_ms = agent->sample(agent->context);
        now_ns = clock_now_ns();
        server->next_sample_ns = next_ms < 0 ? UINT64_MAX : now_ns + next_ms * NS_PER_MS;
    }
    uint64_t left_ms = (server->next_sample_ns - now_ns + NS_PER_MS - 1) / NS_PER_MS;
    return left_ms < TICK_MS ? (int)left_ms : TICK_MS;
}

static void refuse(struct peer *peer, const char *why)
{
    json_writer_free(&peer->output);
    report_error(why, &peer->output);
    peer->refused = true;
    peer_send(peer);
}

static struct peer *admit(struct server *server, int fd)
{
    struct peer *peer = server->peers, turned_away = {0};
    while (peer < server->peers + MAX_PEERS && peer_is_open(peer))
        peer++;
    const char *why = !sock_peer_is_trusted(fd) ? "this agent answers only its own user and root"
                      : peer == server->peers + MAX_PEERS ? "too many monitors are connected"
                                                          : NULL;
    if (why && peer_open(&turned_away, fd)) {
        refuse(&turned_away, why);
        peer_close(&turned_away);
    }
    if (why || !peer_open(peer, fd))
        return NULL;
    report_hello(server->agent, &peer->output);
    return peer;
}

static void accept_peer(struct server *server)
{
    const struct sock *listener = &server->endpoint.listener;
    int fd = sock_is_ours(listener) ? accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC) : -1;
    /* Out of descriptors, the listener stays readable; leave it until the next tick. */
    server->accept_failed = fd < 0;
    if (fd >= 0)
        admit(server, fd);
}

/* Answers that nobody reads are kept only up to a bound; then the largest goes. */
static void shed_unsent(struct server *server)
{
    size_t total = 0;
    struct peer *largest = server->peers;
    for (struct peer *peer = server->peers; peer < server->peers + MAX_PEERS; peer++) {
        total += peer->output.capacity;
        if (peer->output.capacity > largest->output.capacity)
            largest = peer;
    }
    if (total > MAX_UNSENT_BYTES)
        peer_close(largest);
}

static bool awaits_answer(const struct peer *peer)
{
    return peer_is_open(peer) && !peer->output.size && peer_has_poll(peer);
}

static void answer(struct server *server, struct peer *peer)
{
    const char *why = peer_take_poll(peer, server->agent->tables);
    if (!why) {
        update_demand(server);
        report_snapshot(&server->reporter, server->agent, peer->request, &peer->output);
        if (peer->output.failed)
            why = "the answer outgrew 16 MiB or the agent's memory; ask for fewer rows";
    }
    if (why)
        refuse(peer, why);
    else
        peer_send(peer);
    shed_unsent(server);
}

/* One poll a round, taken in turn, so that a flood from one monitor starves no other. */
static bool answer_next(struct server *server)
{
    for (size_t tried = 0; tried < MAX_PEERS; tried++) {
        struct peer *peer = &server->peers[server->next_turn++ % MAX_PEERS];
        if (awaits_answer(peer)) {
            answer(server, peer);
            return true;
        }
    }
    return false;
}

static void exchange(struct server *server, int timeout_ms, bool only_send)
{
    struct pollfd fds[MAX_PEERS + 2];
    struct peer *polled[MAX_PEERS];
    size_t count = 0;
    for (struct peer *peer = server->peers; peer < server->peers + MAX_PEERS; peer++) {
        if (!peer_is_open(peer) || awaits_answer(peer) || (only_send && !peer->output.size))
            continue;
        polled[count] = peer;
        fds[count++] =
            (struct pollfd){.fd = peer->sock.fd, .events = peer->output.size ? POLLOUT : POLLIN};
    }
    const struct sock *listener = &server->endpoint.listener;
    bool accepting = listener->inode && !server->accept_failed && !only_send;
    fds[count] = (struct pollfd){.fd = accepting ? listener->fd : -1, .events = POLLIN};
    fds[count + 1] = (struct pollfd){
        .fd = server->wakeup.inode && !only_send ? server->wakeup.fd : -1, .events = POLLIN};
    /* poll itself fails if the host lowers its limit on descriptors far enough. */
    if (poll(fds, count + 2, timeout_ms) < 0)
        poll(NULL, 0, timeout_ms);

    for (size_t i = 0; i < count; i++) {
        if (fds[i].revents && polled[i]->output.size)
            peer_send(polled[i]);
        else if (fds[i].revents)
            peer_receive(polled[i]);
    }
    if (fds[count].revents)
        accept_peer(server);
    if (fds[count + 1].revents) {
        pthread_mutex_lock(&server->wakeup_mutex);
        sock_close(&server->wakeup);
        pthread_mutex_unlock(&server->wakeup_mutex);
    }
}

static void renew_wakeup(struct server *server)
{
    int pair[2];
    pthread_mutex_lock(&server->wakeup_mutex);
    if (!sock_is_ours(&server->wakeup) || !sock_is_ours(&server->wakeup_sender)) {
        sock_close(&server->wakeup);
        sock_close(&server->wakeup_sender);
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0) {
            sock_adopt(&server->wakeup, pair[0]);
            sock_adopt(&server->wakeup_sender, pair[1]);
        }
    }
    pthread_mutex_unlock(&server->wakeup_mutex);
}

static size_t count_peers(const struct server *server, bool only_sending)
{
    size_t count = 0;
    for (const struct peer *peer = server->peers; peer < server->peers + MAX_PEERS; peer++)
        count += peer_is_open(peer) && (!only_sending || peer->output.size);
    return count;
}

/* Restores what the host or a tmp cleaner has taken away. */
static void tick(struct server *server)
{
    renew_wakeup(server);
    if (server->listens)
        endpoint_maintain(&server->endpoint);
    server->accept_failed = false;
    for (struct peer *peer = server->peers; peer < server->peers + MAX_PEERS; peer++)
        if (peer_is_open(peer) && !sock_is_ours(&peer->sock))
            peer_close(peer);
    if (!count_peers(server, false))
        report_forget(&server->reporter);
}

static void send_finals(struct server *server)
{
    for (struct peer *peer = server->peers; peer < server->peers + MAX_PEERS; peer++) {
        if (!peer_is_open(peer) || peer->refused)
            continue;
        peer->request->final = true;
        for (size_t i = 0; i < peer->request->selection_count; i++)
            peer->request->selections[i].by_growth = false;
        report_snapshot(&server->reporter, server->agent, peer->request, &peer->output);
        peer_send(peer);
        shed_unsent(server);
    }
    uint64_t deadline_ns = clock_now_ns() + FINAL_FLUSH_NS;
    while (count_peers(server, true) && clock_now_ns() < deadline_ns)
        exchange(server, 25, true);
}

static void release(struct server *server)
{
    endpoint_close(&server->endpoint);
    for (size_t i = 0; i < MAX_PEERS; i++)
        peer_close(&server->peers[i]);
    update_demand(server);
    report_forget(&server->reporter);
}

static void *serve(void *context)
{
    struct server *server = context;
    pthread_setname_np(pthread_self(), "gctop");
    uint64_t tick_ns = clock_now_ns() + TICK_MS * NS_PER_MS;
    while (!server->finishing && (server->listens || count_peers(server, false))) {
        int rest = rest_ms(server);
        if (rest) {
            poll(NULL, 0, rest < 20 ? rest : 20);
            continue;
        }
        bool answered = answer_next(server);
        update_demand(server);
        int sleep_ms = run_sampler(server);
        exchange(server, answered ? 0 : sleep_ms, false);
        if (clock_now_ns() >= tick_ns) {
            tick(server);
            tick_ns = clock_now_ns() + TICK_MS * NS_PER_MS / 2;
        }
    }
    /* The socket goes first, in case the deadline passes before the rest is done. */
    endpoint_close(&server->endpoint);
    send_finals(server);
    release(server);
    return NULL;
}

struct server_options server_options_from_environment(void)
{
    const char *deep = secure_getenv("GCTOP_DEEP");
    return (struct server_options){.monitor = secure_getenv("GCTOP_MONITOR"),
                                   .deep = deep && strcmp(deep, "1") == 0};
}

static void call_monitor(struct server *server, struct server_options options)
{
    int fd = options.monitor ? sock_connect(options.monitor) : -1;
    struct peer *peer = fd >= 0 ? admit(server, fd) : NULL;
    if (!peer)
        return;
    peer->request->passive = false;
    peer->request->deep = options.deep;
    update_demand(server);
}

static void discard(struct server *server)
{
    sock_close(&server->wakeup);
    sock_close(&server->wakeup_sender);
    pthread_mutex_destroy(&server->wakeup_mutex);
    free(server);
}

int server_start(struct server **started, struct agent *agent, struct server_options options)
{
    struct server *server = calloc(1, sizeof *server);
    *started = NULL;
    if (!server)
        return -ENOMEM;
    if (!agent->pid)
        agent->pid = getpid();
    if (!agent->started_ns)
        agent->started_ns = clock_now_ns();
    server->agent = agent;
    server->cpu.one_part_in = CPU_SHARE_DIVISOR;
    server->cpu.burst_ns = CPU_BURST_NS;
    server->listens = !options.only_fd;
    pthread_mutex_init(&server->wakeup_mutex, NULL);

    int error = server->listens ? endpoint_init(&server->endpoint, agent->pid) : 0, bind_error = 0;
    if (!error) {
        renew_wakeup(server);
        if (server->listens)
            bind_error = endpoint_maintain(&server->endpoint);
        else
            admit(server, options.only_fd);
        call_monitor(server, options);
        error = spawn_thread(&server->thread, serve, server);
    }
    if (error) {
        release(server);
        discard(server);
        return error;
    }
    *started = server;
    return bind_error;
}

bool server_finish(struct server *server)
{
    server->finishing = true;
    pthread_mutex_lock(&server->wakeup_mutex);
    if (sock_is_ours(&server->wakeup_sender))
        send(server->wakeup_sender.fd, "", 1, MSG_NOSIGNAL);
    pthread_mutex_unlock(&server->wakeup_mutex);

    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (pthread_timedjoin_np(server->thread, NULL, &deadline) != 0)
        return false;
    discard(server);
    return true;
}

void server_wait(struct server *server)
{
    pthread_join(server->thread, NULL);
    discard(server);
}

void server_abandon(struct server *server)
{
    sock_close(&server->endpoint.listener);
    sock_close(&server->wakeup);
    sock_close(&server->wakeup_sender);
    for (size_t i = 0; i < MAX_PEERS; i++)
        sock_close(&server->peers[i].sock);
}
