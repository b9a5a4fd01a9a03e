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
    struct source *source;
    void (*done)(struct source *source, const char *problem);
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
    attach->done(attach->source, !status && !signal ? NULL
                                 : *problem         ? problem
                                            : "the attach program failed and gave no reason");
}

struct attach *attach_start(struct source *source, const struct runtime *runtime, pid_t pid,
                            int *fd, void (*done)(struct source *source, const char *problem),
                            struct problem *problem)
{
    int errors[2], pair[2];
    if (pipe2(errors, O_CLOEXEC | O_NONBLOCK) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) {
        problem_set(problem, "cannot attach: %s", strerror(errno));
        return NULL;
    }
    char number[16], *arguments[6], **next = arguments;
    snprintf(number, sizeof number, "%d", pid);
    *next++ = prefix_path("libexec/gctop", runtime->ways_in->program);
    if (source->settings.cookie_file) {
        *next++ = "--cookie-file";
        *next++ = (char *)source->settings.cookie_file;
    }
    if (source->settings.no_inject)
        *next++ = "--no-inject";
    *next++ = number;
    *next = NULL;

    uv_stdio_container_t streams[] = {{UV_IGNORE},
                                      {UV_IGNORE},
                                      {UV_INHERIT_FD, .data.fd = errors[1]},
                                      {UV_INHERIT_FD, .data.fd = pair[1]}};
    /* Detached, so that Ctrl-C cannot cut an attach off half way. */
    uv_process_options_t options = {on_ended,
                                    arguments[0],
                                    arguments,
                                    .flags = UV_PROCESS_DETACHED,
                                    .stdio_count = LENGTH(streams),
                                    .stdio = streams};
    struct attach *attach = must(malloc(sizeof *attach));
    *attach = (struct attach){.errors = errors[0], .source = source, .done = done};
    int error = uv_spawn(source->loop, &attach->process, &options);
    attach->process.data = attach;
    close(errors[1]);
    close(pair[1]);
    *fd = pair[0];
    if (error) {
        problem_set(problem, "cannot run %s (%s): this gctop was built without its %s agent",
                    arguments[0], uv_strerror(error), runtime->name);
        close(pair[0]);
        attach_abandon(attach);
    }
    free(arguments[0]);
    return error ? NULL : attach;
}
