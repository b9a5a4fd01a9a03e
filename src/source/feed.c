/* The monitor's side of the protocol: hello, polls and snapshots, and an agent that misbehaves. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "src/source/link.h"
#include "src/source/locate.h"
#include "src/source/source_kind.h"

enum { HELLO_PATIENCE_S = 5, ANSWER_PATIENCE_S = 10 };

void feed_disconnect(struct feed *feed)
{
    link_close(feed->link);
    schema_release(feed->schema);
    feed->link = NULL;
    feed->schema = NULL;
    feed->asked = false;
}

static void end(struct feed *feed, const char *why)
{
    struct source *source = feed->source;
    char name[128];
    if (why)
        problem_set(&feed->problem, "%s %s", source_feed_name(feed, name), why);
    else
        *feed->problem.text = '\0';
    feed_disconnect(feed);
    source_set_state(feed, FEED_ENDED);
    if (!source->finished && source->kind->feed_ended)
        source->kind->feed_ended(source, feed);
    source_check_count(source);
}

void feed_poll(struct feed *feed)
{
    if (!feed->schema)
        return;
    const struct query *query = feed->query ? feed->query : feed->source->settings.query;
    feed->asked = true;
    feed->ask_again = false;
    link_ask(feed->link, query_poll(query, source_selections(query, feed->schema), feed->last_seq));
}

/* An agent can both call us and be found by its socket. */
static bool is_duplicate(const struct feed *feed)
{
    for (const struct feed *other = feed->source->feeds; other; other = other->next)
        if (other != feed && other->schema && other->pid == feed->pid &&
            schema_continues(other->schema, feed->schema))
            return true;
    return false;
}

static void take_hello(struct feed *feed, const char *line, size_t size)
{
    struct source *source = feed->source;
    struct problem problem;
    if (!(feed->schema = schema_parse(line, size, &problem))) {
        end(feed, problem.text);
        return;
    }
    json_int_t claimed = json_integer_value(json_object_get(feed->schema->hello, "pid"));
    struct process named;
    /* An attach program stands outside a container, and knows the process by our number. */
    if (claimed && claimed != feed->pid && process_read(feed->pid, &named) &&
        named.inner_pid != claimed) {
        end(feed, "has a socket in its name, but the agent there speaks for another process");
        return;
    }
    if (!feed->pid)
        feed->pid = locate_subject(feed->fd, (pid_t)claimed);
    /* Whatever calls a command's monitor is on this machine, though it may have ended by now. */
    if (!feed->pid && source->settings.command)
        feed->pid = (pid_t)claimed;
    if (is_duplicate(feed)) {
        source_drop_feed(source, feed);
        return;
    }
    if (!source->settings.persistent &&
        !source_check_sort(source, feed->schema, !source->settings.target))
        return;
    if (!feed->latest || !schema_continues(feed->latest->schema, feed->schema))
        feed->last_seq = 0;
    host_open(&feed->host, feed->pid);
    feed_poll(feed);
}

static int64_t wall_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000) + now.tv_nsec / 1000000;
}

static void take_snapshot(struct feed *feed, const char *line, size_t size)
{
    struct problem problem;
    json_t *host = host_read(&feed->host);
    char *stamped = memchr(line, '\0', size) ? must(strdup("?"))
                                             : sample_stamp(line, size, wall_clock_ms(), host);
    struct sample *sample = sample_parse(feed->schema, stamped, strlen(stamped), &problem);
    free(stamped);
    json_decref(host);
    if (!sample) {
        end(feed, problem.text);
        return;
    }
    json_t *recent = sample_table(sample, TABLE_RECENT);
    json_t *last = json_array_get(recent, json_array_size(recent) - 1);
    if (last)
        feed->last_seq = json_integer_value(json_object_get(last, "seq"));
    bool final = sample_is_final(sample);
    feed->asked = false;
    feed->stalled_s = 0;
    source_deliver(feed, sample);
    if (final && feed->link)
        end(feed, NULL);
    else if (feed->ask_again)
        feed_poll(feed);
}

static void on_line(void *context, const char *line, size_t size)
{
    struct feed *feed = context;
    if (!feed->schema)
        take_hello(feed, line, size);
    else if (feed->asked || memmem(line, size, "\"final\"", 7) ||
             memmem(line, size, "\"error\"", 7))
        take_snapshot(feed, line, size);
}

static void on_waiting(void *context, unsigned seconds)
{
    struct feed *feed = context;
    const struct source_settings *settings = &feed->source->settings;
    bool impatient =
        settings->target && (!feed->latest || (settings->count && !settings->persistent));
    struct process process;
    feed->stalled_s = seconds;
    if (impatient && !feed->attaching &&
        seconds >= (feed->schema ? ANSWER_PATIENCE_S : HELLO_PATIENCE_S)) {
        bool stopped = process_read(feed->pid, &process) && strchr("Tt", process.state);
        end(feed, stopped        ? "is stopped, so its agent cannot answer: continue it first"
                  : feed->schema ? "gave no whole answer in 10 s: its agent is stuck"
                                 : "sent no hello in 5 s: it is no gctop agent, or it is stuck");
    } else if (seconds >= STALL_S && !feed->attaching) {
        source_set_state(feed, FEED_STALLED);
        source_check_count(feed->source);
    }
}

static void on_ended(void *context, const char *why)
{
    struct feed *feed = context;
    /* Within a tree it is common for a process to go on to exec before it has been asked. */
    if (!why && !feed->latest && feed->source->settings.target)
        why = feed->schema
                  ? "closed the connection before its first snapshot"
                  : "closed the connection with no hello: it is no gctop agent, or it has ended";
    end(feed, why);
}

void feed_connect(struct feed *feed, int fd)
{
    static const struct link_events events = {on_line, on_waiting, on_ended};
    feed_disconnect(feed);
    feed->fd = fd;
    feed->link = link_open(feed->source->loop, fd, &events, feed);
    feed->state = FEED_CONNECTING;
}
