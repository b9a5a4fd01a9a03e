#include "src/source/attach.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "src/base/prefix.h"

struct attach {
    uv_process_t process;
    int errors;
    struct attach_request request;
};

static void on_closed(uv_handle_t *process)
{
    struct attach *attach = process->data;
    close(attach->errors);
    free(attach);
}

void attach_abandon(struct attach *attach)
{
    if (attach)
        uv_close((uv_handle_t *)&attach->process, on_closed);
}

static void on_ended(uv_process_t *process, int64_t status, int signal)
{
    struct attach *attach = process->data;
    char said[2048];
    ssize_t length = read(attach->errors, said, sizeof said - 1);
    said[length < 0 ? 0 : length] = '\0';
    said[strcspn(said, "\n")] = '\0';
    const char *problem = strncmp(said, "gctop: ", 7) == 0 ? said + 7 : said;
    attach_abandon(attach);
    attach->request.done(attach->request.context,
                         !status && !signal ? NULL
                         : *problem         ? problem
                                            : "the attach program failed and gave no reason");
}

static void list_arguments(const struct source_settings *settings,
                           const struct attach_request *request, char *pid, char **next)
{
    *next++ = prefix_path("libexec/gctop", request->way->program);
    if (request->way->injects && settings->cookie_file) {
        *next++ = "--cookie-file";
        *next++ = (char *)settings->cookie_file;
    }
    if (request->way->injects && settings->no_inject)
        *next++ = "--no-inject";
    if (!request->way->injects && *request->note) {
        *next++ = "--note";
        *next++ = (char *)request->note;
    }
    *next = pid;
}

static struct attach *spawn(const struct source *source, const struct attach_request *request,
                            const int errors[2], int connection, struct problem *problem)
{
    char pid[16], *arguments[8] = {0};
    snprintf(pid, sizeof pid, "%d", request->pid);
    list_arguments(&source->settings, request, pid, arguments);
    uv_stdio_container_t streams[] = {{.flags = UV_IGNORE},
                                      {.flags = UV_IGNORE},
                                      {.flags = UV_INHERIT_FD, .data.fd = errors[1]},
                                      {.flags = UV_INHERIT_FD, .data.fd = connection}};
    /* Detached, so that Ctrl-C cannot cut an attach off half way. */
    uv_process_options_t options = {.exit_cb = on_ended,
                                    .file = arguments[0],
                                    .args = arguments,
                                    .flags = UV_PROCESS_DETACHED,
                                    .stdio_count = LENGTH(streams),
                                    .stdio = streams};
    struct attach *attach = must(malloc(sizeof *attach));
    *attach = (struct attach){.errors = errors[0], .request = *request};
    int error = uv_spawn(source->loop, &attach->process, &options);
    attach->process.data = attach;
    if (error) {
        problem_set(problem, "cannot run %s (%s)%s", arguments[0], uv_strerror(error),
                    error == UV_ENOENT ? ": this gctop was built without that agent" : "");
        attach_abandon(attach);
    }
    free(arguments[0]);
    return error ? NULL : attach;
}

struct attach *attach_start(const struct source *source, const struct attach_request *request,
                            int *fd, struct problem *problem)
{
    int errors[2], pair[2];
    if (pipe2(errors, O_CLOEXEC | O_NONBLOCK) != 0) {
        problem_set(problem, "cannot attach: %s", strerror(errno));
        return NULL;
    }
    struct attach *attach = NULL;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0) {
        attach = spawn(source, request, errors, pair[1], problem);
        *fd = pair[0];
        close(pair[1]);
        if (!attach)
            close(pair[0]);
    } else {
        problem_set(problem, "cannot attach: %s", strerror(errno));
        close(errors[0]);
    }
    close(errors[1]);
    return attach;
}
