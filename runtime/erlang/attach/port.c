#include "runtime/erlang/attach/port.h"

#include <dirent.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RESTART "start it with `gctop run -- COMMAND`"

enum { EPMD_PORT = 4369, EPMD_TIMEOUT_S = 3, MAX_EPMD_BYTES = 1 << 16 };

struct inodes {
    unsigned long *sorted;
    size_t count;
};

static int compare_inodes(const void *a, const void *b)
{
    unsigned long x = *(const unsigned long *)a, y = *(const unsigned long *)b;
    return (x > y) - (x < y);
}

static struct inodes own_sockets(const struct node *node)
{
    char *bytes = NULL, link[64];
    size_t size = 0;
    int fd = openat(node->proc, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    FILE *list = open_memstream(&bytes, &size);
    if (!folder || !list)
        node_fail(node, "cannot list its sockets; run gctop as the node's user, or as root");
    for (struct dirent *entry; (entry = readdir(folder));) {
        ssize_t length = readlinkat(fd, entry->d_name, link, sizeof link - 1);
        unsigned long inode;
        link[length > 0 ? length : 0] = '\0';
        if (sscanf(link, "socket:[%lu]", &inode) == 1)
            fwrite(&inode, sizeof inode, 1, list);
    }
    closedir(folder);
    fclose(list);
    qsort(bytes, size / sizeof(unsigned long), sizeof(unsigned long), compare_inodes);
    return (struct inodes){(void *)bytes, size / sizeof(unsigned long)};
}

/* The kernel prints an address as 32-bit words in its own byte order. A wildcard is loopback. */
static union address parse_address(const char *hex, unsigned port)
{
    uint32_t words[4] = {0};
    int count = sscanf(hex, "%8x%8x%8x%8x", &words[0], &words[1], &words[2], &words[3]);
    if (count == 1)
        return (union address){.v4 = {.sin_family = AF_INET,
                                      .sin_port = htons(port),
                                      .sin_addr = {words[0] ? words[0] : htonl(INADDR_LOOPBACK)}}};
    union address address = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
    memcpy(&address.v6.sin6_addr, words, sizeof words);
    if (IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr))
        address.v6.sin6_addr = in6addr_loopback;
    return address;
}

static unsigned to_port(const char *text)
{
    return text ? strtoul(text, NULL, 10) : 0;
}

static void read_table(const struct node *node, const char *name, const struct inodes *own,
                       struct ports *ports)
{
    unsigned epmd = to_port(node_flag(node, "-epmd_port"));
    if (!epmd)
        epmd = to_port(node_variable(node, "ERL_EPMD_PORT"));
    FILE *table = node_file(node, name);
    char line[512], local[33], remote[33];
    while (table && fgets(line, sizeof line, table)) {
        unsigned local_port, remote_port, state;
        unsigned long inode;
        if (sscanf(line, " %*u: %32[0-9A-F]:%x %32[0-9A-F]:%x %x %*s %*s %*s %*s %*s %lu", local,
                   &local_port, remote, &remote_port, &state, &inode) != 6 ||
            !bsearch(&inode, own->sorted, own->count, sizeof inode, compare_inodes))
            continue;
        if (state == TCP_LISTEN && ports->count < MAX_LISTENERS)
            ports->listeners[ports->count++] = parse_address(local, local_port);
        /* The connection that keeps it registered is to its own host. */
        if (state == TCP_ESTABLISHED && remote_port == (epmd ? epmd : EPMD_PORT) &&
            strcmp(local, remote) == 0)
            ports->epmd = parse_address(remote, remote_port);
    }
    if (table)
        fclose(table);
}

void port_survey(const struct node *node, struct ports *ports)
{
    const char *carrier = node_flag(node, "-proto_dist");
    if (carrier && strcmp(carrier, "inet_tcp") != 0 && strcmp(carrier, "inet6_tcp") != 0)
        node_fail(node, "its distribution %s; " RESTART,
                  strstr(carrier, "tls") ? "uses TLS, which gctop does not speak"
                                         : "does not run over plain TCP");
    struct inodes own = own_sockets(node);
    *ports = (struct ports){.count = 0};
    read_table(node, "net/tcp", &own, ports);
    read_table(node, "net/tcp6", &own, ports);
    free(own.sorted);
}

int port_dial(const union address *address, int timeout_s)
{
    struct timeval patience = {.tv_sec = timeout_s};
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(fd, &address->any, sizeof *address) == 0)
        return fd;
    close(fd);
    return -1;
}

static const union address *listener_at(const struct ports *ports, unsigned port)
{
    for (size_t i = 0; i < ports->count; i++) {
        const union address *at = &ports->listeners[i];
        if (ntohs(at->any.sa_family == AF_INET ? at->v4.sin_port : at->v6.sin6_port) == port)
            return at;
    }
    return NULL;
}

/* libei can look a name up but not list them. The answer is a port, then "name N at port P" lines.
 */
static const union address *ask_epmd(const struct ports *ports)
{
    static char names[MAX_EPMD_BYTES];
    int fd = ports->epmd.any.sa_family == AF_UNSPEC ? -1 : port_dial(&ports->epmd, EPMD_TIMEOUT_S);
    if (fd < 0)
        return NULL;
    ssize_t size = send(fd, "\0\1n", 3, MSG_NOSIGNAL) == 3
                       ? recv(fd, names, sizeof names - 1, MSG_WAITALL)
                       : 0;
    close(fd);
    const union address *found = NULL;
    const char *marker = " at port ";
    for (const char *at = names + 4; size > 4 && !found && (at = strstr(at, marker)); at++)
        found = listener_at(ports, to_port(at + strlen(marker)));
    return found;
}

/* A node that does without epmd has its port in its arguments. */
static const union address *fixed_port(const struct node *node, const struct ports *ports)
{
    const char *settings[] = {node_flag(node, "-erl_epmd_port"),
                              node_flag_key(node, "-kernel", "erl_epmd_node_listen_port"),
                              node_flag_key(node, "-kernel", "inet_dist_listen_min"),
                              node_variable(node, "ERL_DIST_PORT")};
    const union address *found = NULL;
    for (size_t i = 0; !found && i < sizeof settings / sizeof *settings; i++)
        found = listener_at(ports, to_port(settings[i]));
    return found;
}

union address port_choose(const struct node *node, const struct ports *ports)
{
    const union address *found = ask_epmd(ports);
    if (found)
        return *found;
    const char *name = node_flag(node, "-name"), *listens = node_flag(node, "-dist_listen");
    if (!name)
        name = node_flag(node, "-sname");
    if (!name)
        node_fail(node, "it runs without distribution; " RESTART ", or with -sname NAME");
    if (!ports->count || (listens && strcmp(listens, "false") == 0) ||
        strncmp(name, "undefined@", 10) == 0 || strcmp(name, "undefined") == 0)
        node_fail(node, "it does not listen for other nodes; " RESTART);
    if ((found = fixed_port(node, ports)))
        return *found;
    if (ports->count > 1)
        node_fail(node, "no epmd says which of its %zu ports is for distribution; " RESTART,
                  ports->count);
    return ports->listeners[0];
}
