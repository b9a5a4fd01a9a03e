#include "tests/support/mock.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/support/test.h"

static const char *hello_text, *first_snapshot;

static const char *file_of(pid_t pid, const char *name)
{
    return scratch(textf("mock.%d.%s", pid, name));
}

static void send_line(FILE *out, const char *text, long answer)
{
    for (char *at = (char *)text; *at;) {
        char byte = *at++;
        if (byte == '@')
            fprintf(out, "%lld", answer * strtoll(at, &at, 10));
        else if (byte == '$')
            fprintf(out, "%d", getpid());
        else
            fputc(byte == '\'' ? '"' : byte, out);
    }
    fputc('\n', out);
    fflush(out);
}

static void *converse(void *descriptor)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    static long answers;
    int fd = (int)(intptr_t)descriptor;
    FILE *in = fdopen(fd, "r"), *out = fdopen(dup(fd), "w");
    char poll[65536];
    send_line(out, hello_text, 0);
    while (fgets(poll, sizeof poll, in)) {
        pthread_mutex_lock(&turn);
        FILE *log = fopen(file_of(getpid(), "polls"), "ae");
        fputs(poll, log);
        fclose(log);
        const char *path = file_of(getpid(), "answer"), *text;
        while (!*(text = access(path, F_OK) == 0 ? file_text(path) : first_snapshot))
            usleep(10000);
        send_line(out, text, ++answers);
        pthread_mutex_unlock(&turn);
    }
    fclose(in);
    fclose(out);
    return NULL;
}

static void serve(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", client_path(getpid()));
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 16) != 0)
        return;
    signal(SIGPIPE, SIG_IGN);
    puts("listening");
    for (pthread_t thread;;)
        pthread_create(&thread, NULL, converse,
                       (void *)(intptr_t)accept(listener, NULL, NULL)); // NOLINT
}

struct mock *mock_start(const char *hello, const char *snapshot)
{
    struct mock *mock = test_defer(free, malloc(sizeof *mock));
    hello_text = hello ? hello : "{'gctop':1,'runtime':'mock','version':'1','pid':$,'name':'toy'}";
    first_snapshot = snapshot;
    mock->child = child_fork(serve);
    mock->socket = client_path(mock->child->pid);
    mock->pid = child_pid(mock->child);
    child_expect(mock->child, "listening");
    return mock;
}

void mock_say(const struct mock *mock, const char *snapshot)
{
    file_write(file_of(mock->child->pid, "next"), snapshot);
    assert_int_equal(rename(file_of(mock->child->pid, "next"), file_of(mock->child->pid, "answer")),
                     0);
}

const char *mock_polls(const struct mock *mock)
{
    return file_text(file_of(mock->child->pid, "polls"));
}
