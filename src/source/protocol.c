#include "src/source/protocol.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "src/advice/advice.h"
#include "src/source/feeds.h"
#include "src/source/link.h"
#include "src/source/locate.h"

enum { HELLO_PATIENCE_S = 5, ANSWER_PATIENCE_S = 10, BUSY_PATIENCE_S = 30 };

json_t *protocol_selections(const struct query *query, const struct schema *schema)
{
    /* Beside each table's default order. The last ones give way if a poll is full. */
    static const struct selection main_orders[] = {
        {TABLE_HEAPS, "heap_bytes"},
        {TABLE_LOCKS, "wait_ns_per_s"},
        {TABLE_THREADS, "cpu_ns_per_s"},
        {TABLE_HEAPS, "gc_count_per_s"},
        {TABLE_LOCKS, "wait_ns"},
        {TABLE_THREADS, "wait_ns_per_s"},
        {TABLE_HEAPS, "gc_time_ns_per_s"},
        {TABLE_HEAPS, "allocated_bytes_per_s"},
        {TABLE_LOCK_OWNERS, "wait_ns_per_s"},
        {TABLE_THREADS, "allocated_bytes_per_s"},
        {TABLE_LOCKS, "collisions"},
        {TABLE_HEAPS, "gc_count"},
    };
    json_t *selections = query_selections(query, schema);
    if (!query->passive)
        advice_select(selections, schema);
    for (size_t i = 0; query->every_order && i < LENGTH(main_orders); i++)
        query_select(selections, schema, main_orders[i],
                     query->limits[tables[main_orders[i].table].family]);
    return selections;
}

static void end(struct feed *feed, const char *why)
{
    struct source *source = feed->source;
    char name[128];
    if (why)
        problem_set(&feed->problem, "%s %s", feed_name(feed, name), why);
    else
        *feed->problem.text = '\0';
    feed_disconnect(feed);
    feed_set_state(feed, FEED_ENDED);
    if (!source->finished && source->kind->feed_ended)
        source->kind->feed_ended(source, feed);
    feeds_check_count(source);
}

void protocol_poll(struct feed *feed)
{
    if (!feed->schema)
        return;
    const struct query *query = feed_query(feed);
    feed->asked = true;
    feed->ask_again = false;
    link_ask(feed->link,
             query_poll(query, protocol_selections(query, feed->schema), feed->last_seq));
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
        feeds_drop(feed);
        return;
    }
    if (!source->settings.persistent &&
        !feeds_check_sort(source, feed->schema, !source->settings.target))
        return;
    if (!feed->latest || !schema_continues(feed->latest->schema, feed->schema))
        feed->last_seq = 0;
    host_open(&feed->host, feed->pid);
    protocol_poll(feed);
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
    feed_deliver(feed, sample);
    if (final && feed->link)
        end(feed, NULL);
    else if (feed->ask_again)
        protocol_poll(feed);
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

/* Whether the process that answers has used a fiftieth of a core since the wait was young. */
static bool is_working(const struct feed *feed, unsigned seconds)
{
    int64_t used_ns = process_cpu_ns(locate_peer(feed->fd)) - feed->peer_cpu_ns;
    return feed->peer_cpu_ns >= 0 && used_ns > seconds * INT64_C(20000000);
}

/* It says what was seen, and names a cause only where it knows one. */
static void end_for_silence(struct feed *feed, unsigned seconds, bool working)
{
    struct process process;
    struct problem why;
    if (process_read(feed->pid, &process) && strchr("Tt", process.state))
        problem_set(&why, "is stopped, so its agent cannot answer: continue it first");
    else
        problem_set(&why, "%s in %u s%s", feed->schema ? "gave no whole answer" : "sent no hello",
                    seconds,
                    working ? ", though it is at work: try again when the machine is less busy"
                    : feed->pid || feed->schema ? ": its agent is stuck, or gets no CPU"
                                                : ": check that it is a gctop agent's socket");
    end(feed, why.text);
}

static void on_waiting(void *context, unsigned seconds)
{
    struct feed *feed = context;
    const struct source_settings *settings = &feed->source->settings;
    bool impatient =
        settings->target && (!feed->latest || (settings->count && !settings->persistent));
    feed->stalled_s = seconds;
    if (seconds == 1)
        feed->peer_cpu_ns = process_cpu_ns(locate_peer(feed->fd));
    if (feed->attaching)
        return;
    bool overdue = impatient && seconds >= (feed->schema ? ANSWER_PATIENCE_S : HELLO_PATIENCE_S);
    bool working = overdue && is_working(feed, seconds);
    if (overdue && (!working || seconds >= BUSY_PATIENCE_S)) {
        end_for_silence(feed, seconds, working);
    } else if (seconds >= STALL_S) {
        feed_set_state(feed, FEED_STALLED);
        feeds_check_count(feed->source);
    }
}

static void on_ended(void *context, const char *why)
{
    struct feed *feed = context;
    /* Within a tree it is common for a process to go on to exec before it has been asked. */
    if (!why && !feed->latest && feed->source->settings.target)
        why = feed->pid && process_is_exiting(feed->pid) ? "has ended"
              : feed->schema ? "closed the connection before its first snapshot"
                             : "closed the connection with no hello";
    end(feed, why);
}

void protocol_connect(struct feed *feed, int fd)
{
    static const struct link_events events = {
        .line = on_line, .waiting = on_waiting, .ended = on_ended};
    feed_disconnect(feed);
    feed->fd = fd;
    feed->link = link_open(feed->source->loop, fd, &events, feed);
    feed->state = FEED_CONNECTING;
}
