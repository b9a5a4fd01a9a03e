#include "src/source/link.h"

#include <stdlib.h>
#include <string.h>

#include "src/model/decode.h"

enum { READ_BYTES = 16 << 10 };

struct link {
    uv_pipe_t pipe;
    uv_timer_t timer;
    int open_handles;
    const struct link_events *events; /* NULL once closed */
    void *context;
    char *buffer;
    size_t size, capacity;
    unsigned waited_s;
};

static size_t open_links;

/* Counting ticks, not reading the clock, keeps a suspended monitor from blaming the agent. */
static void on_second(uv_timer_t *timer)
{
    struct link *link = timer->data;
    link->events->waiting(link->context, ++link->waited_s);
}

static void start_waiting(struct link *link)
{
    link->waited_s = 0;
    uv_update_time(link->timer.loop);
    uv_timer_start(&link->timer, on_second, 1000, 1000);
}

static void make_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    struct link *link = handle->data;
    (void)suggested;
    if (link->capacity - link->size < READ_BYTES) {
        link->capacity = link->size + link->size / 2 + READ_BYTES;
        link->buffer = must(realloc(link->buffer, link->capacity));
    }
    *room = uv_buf_init(link->buffer + link->size, link->capacity - link->size);
}

static void on_read(uv_stream_t *stream, ssize_t got, const uv_buf_t *room)
{
    static const char too_long[] = "sent a line of more than 16 MiB; an agent must cut its tables";
    struct link *link = stream->data;
    (void)room;
    if (got < 0) {
        link->events->ended(link->context, link->size ? "broke off in the middle of a line" : NULL);
        return;
    }
    char *start = link->buffer, *unseen = start + link->size, *end = unseen + got;
    for (char *newline; link->events && (newline = memchr(unseen, '\n', end - unseen));) {
        size_t size = newline - start;
        if (size > MAX_LINE_BYTES) {
            link->events->ended(link->context, too_long);
        } else if (strspn(start, " \t\r") < size) {
            uv_timer_stop(&link->timer);
            link->events->line(link->context, start, size);
        }
        start = unseen = newline + 1;
    }
    link->size = end - start;
    if (start > link->buffer)
        memmove(link->buffer, start, link->size);
    if (link->events && link->size > MAX_LINE_BYTES)
        link->events->ended(link->context, too_long);
}

struct link *link_open(uv_loop_t *loop, int fd, const struct link_events *events, void *context)
{
    struct link *link = must(calloc(1, sizeof *link));
    *link = (struct link){.open_handles = 2, .events = events, .context = context};
    uv_pipe_init(loop, &link->pipe, 0);
    uv_timer_init(loop, &link->timer);
    link->pipe.data = link->timer.data = link;
    uv_pipe_open(&link->pipe, fd);
    open_links++;
    uv_read_start((uv_stream_t *)&link->pipe, make_room, on_read);
    start_waiting(link);
    return link;
}

static void on_written(uv_write_t *request, int status)
{
    /* If the agent has gone, its final snapshot may still be waiting to be read. */
    (void)status;
    free(request->data);
    free(request);
}

void link_ask(struct link *link, char *line)
{
    uv_write_t *request = must(malloc(sizeof *request));
    uv_buf_t bytes = uv_buf_init(line, strlen(line));
    request->data = line;
    /* An agent that answers without reading must not make polls pile up here. */
    if (uv_stream_get_write_queue_size((uv_stream_t *)&link->pipe) ||
        uv_write(request, (uv_stream_t *)&link->pipe, &bytes, 1, on_written) != 0)
        on_written(request, 0);
    start_waiting(link);
}

size_t link_count(void)
{
    return open_links;
}

static void on_closed(uv_handle_t *handle)
{
    struct link *link = handle->data;
    if (--link->open_handles)
        return;
    free(link->buffer);
    free(link);
}

void link_close(struct link *link)
{
    if (!link)
        return;
    link->events = NULL;
    open_links--;
    uv_close((uv_handle_t *)&link->pipe, on_closed);
    uv_close((uv_handle_t *)&link->timer, on_closed);
}
