/* cache_load SOCKET BATCHES: pipelined sets and gets from four clients; prints their number. */
#include <sys/socket.h>
#include <sys/un.h>

#include "tests/workloads/native/common.h"

enum { CLIENTS = 4, PIPELINE = 100, KEYS = 1000 };

static struct sockaddr_un address = {.sun_family = AF_UNIX};

static void await_batch(int fd)
{
    char answer[1 << 16];
    size_t size = 0;
    while (size < 4 || memcmp(answer + size - 4, "MN\r\n", 4) != 0) {
        ssize_t got = read(fd, answer + size, sizeof answer - size);
        if (got <= 0)
            exit(1);
        size += got;
    }
}

static void *ask(void *seed)
{
    unsigned state = (uintptr_t)seed;
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0)
        exit(1);
    for (long batch = 0; batch < amount; batch++) {
        char requests[PIPELINE * 48], *end = requests;
        for (int i = 0; i < PIPELINE; i++)
            end += sprintf(end, i % 10 ? "get key%d\r\n" : "set key%d 0 0 5\r\nvalue\r\n",
                           rand_r(&state) % KEYS);
        end += sprintf(end, "mn\r\n");
        if (write(fd, requests, end - requests) != end - requests)
            exit(1);
        await_batch(fd);
    }
    close(fd);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    snprintf(address.sun_path, sizeof address.sun_path, "%s", argv[1]);
    amount = strtol(argv[2], NULL, 10);
    pthread_t clients[CLIENTS];
    for (uintptr_t i = 0; i < CLIENTS; i++)
        clients[i] = spawn(ask, (void *)i);
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(clients[i], NULL);
    SAY("%ld", amount * CLIENTS * PIPELINE);
    return 0;
}
