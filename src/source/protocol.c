#include "src/source/protocol.h"

#include <stdlib.h>
#include <string.h>

#include "src/advice/advisor.h"
#include "src/base/timestamp.h"
#include "src/model/decode.h"
#include "src/model/encode.h"
#include "src/runtimes/runtimes.h"
#include "src/source/evidence.h"
#include "src/source/feeds.h"
#include "src/source/host_row.h"
#include "src/source/link.h"
#include "src/source/locate.h"
#include "src/source/memory_table.h"

enum { HELLO_PATIENCE_S = 5, ANSWER_PATIENCE_S = 10, BUSY_PATIENCE_S = 30 };

/* Beside each table's default order. The last ones give way if a poll is full. */
static void select_main_orders(const struct query *query, const struct schema *schema,
                               struct selections *selections)
{
    static const struct {
        enum table_id table;
        enum column_id column;
    } orders[] = {
        {.table = TABLE_HEAPS, .column = COL_HEAP_BYTES},
        {.table = TABLE_LOCKS, .column = COL_WAIT_NS_PER_S},
        {.table = TABLE_THREADS, .column = COL_CPU_NS_PER_S},
        {.table = TABLE_HEAPS, .column = COL_GC_COUNT_PER_S},
        {.table = TABLE_LOCKS, .column = COL_WAIT_NS},
        {.table = TABLE_THREADS, .column = COL_WAIT_NS_PER_S},
        {.table = TABLE_HEAPS, .column = COL_GC_TIME_NS_PER_S},
        {.table = TABLE_HEAPS, .column = COL_ALLOCATED_BYTES_PER_S},
        {.table = TABLE_LOCK_OWNERS, .column = COL_WAIT_NS_PER_S},
        {.table = TABLE_THREADS, .column = COL_ALLOCATED_BYTES_PER_S},
        {.table = TABLE_LOCKS, .column = COL_COLLISIONS},
        {.table = TABLE_HEAPS, .column = COL_GC_COUNT},
    };
    for (size_t i = 0; i < LENGTH(orders); i++) {
        const struct table *table = schema->tables[orders[i].table];
        if (schema->offered[table->id])
            selections_add(selections, selection_by(table, table_column(table, orders[i].column),
                                                    query->limits[table->family]));
    }
}

struct selections protocol_selections(const struct query *query, const struct schema *schema)
{
    struct selections for_rules = {.most = schema->max_selections};
    if (!query->passive)
        advisor_select(runtimes_rules(schema->runtime), schema, &for_rules);
    /* The rules are sure of their room, but the rows that the user asked for lead the answer. */
    struct selections selections = {.most = for_rules.most - for_rules.count};
    query_select(query, schema, &selections);
    selections.most = for_rules.most;
    for (size_t i = 0; i < for_rules.count; i++)
        selections_add(&selections, for_rules.at[i]);
    if (query->every_order)
        select_main_orders(query, schema, &selections);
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
    struct selections selections = protocol_selections(query, feed->schema);
    struct row *culprit = query->detail ? NULL : evidence_wanted(feed->latest);
    link_ask(feed->link,
             encode_poll(query, &selections, culprit ? culprit : query->detail, feed->last_seq));
    row_release(culprit);
}

/* A command's agent can both call us and be found by its socket, and end on one before we read the
 * other. */
static bool is_duplicate(const struct feed *feed)
{
    for (const struct feed *other = feed->source->feeds; other; other = other->next) {
        bool is_over = feed->source->settings.command && other->latest && other->latest->final;
        const struct schema *schema = is_over ? other->latest->schema : other->schema;
        if (other != feed && schema && other->pid == feed->pid &&
            schema_is_same_run(schema, feed->schema))
            return true;
    }
    return false;
}

static void take_hello(struct feed *feed, const char *line, size_t size)
{
    struct source *source = feed->source;
    struct problem problem;
    if (!(feed->schema = decode_hello(line, size, &problem))) {
        end(feed, problem.text);
        return;
    }
    pid_t claimed = schema_pid(feed->schema);
    struct process named;
    /* An attach program stands outside a container, and knows the process by our number. */
    if (claimed && claimed != feed->pid && process_read(feed->pid, &named) &&
        named.inner_pid != claimed) {
        end(feed, "has a socket in its name, but the agent there speaks for another process");
        return;
    }
    if (!feed->pid)
        feed->pid = locate_subject(feed->fd, claimed);
    /* Whatever calls a command's monitor is on this machine, though it may have ended by now. */
    if (!feed->pid && source->settings.command)
        feed->pid = claimed;
    if (is_duplicate(feed)) {
        feeds_drop(feed);
        return;
    }
    if (!source->settings.persistent &&
        !feeds_check_query(source, feed->schema, !source->settings.target || source->sum))
        return;
    if (!feed->latest || !schema_is_same_run(feed->latest->schema, feed->schema))
        feed->last_seq = 0;
    /* Those of a tree's members would be many, and alike. */
    bool lacks_something = *feed->note && (!*feed->schema->view || *feed->schema->view_note);
    if (lacks_something && (!source->sum || source->sum->pid == feed->pid) &&
        !source->settings.paced)
        feeds_notice(source, "%s; it is watched from outside", feed->note);
    host_open(&feed->host, feed->pid);
    memory_table_close(&feed->memory);
    protocol_poll(feed);
}

static struct sample *stamp(const struct feed *feed, const char *line, size_t size,
                            const struct row *host, const struct rows *memory,
                            struct problem *problem)
{
    char *stamped = memchr(line, '\0', size)
                        ? must(strdup("?"))
                        : encode_stamped(line, size, timestamp_now_ms(), host, memory);
    struct sample *sample =
        decode_sample(feed->schema, stamped, strlen(stamped), feed->latest, problem);
    free(stamped);
    return sample;
}

/* The agent's names for ranges come from the sample before. The first has to be read twice. */
static struct rows read_memory(struct feed *feed, const char *line, size_t size,
                               const struct row *host)
{
    const struct query *query = feed_query(feed);
    struct problem ignored;
    if (!host || query->passive || !query->limits[TABLE_MEMORY])
        return (struct rows){0};
    struct memory_request request = {
        .pid = feed->pid,
        .rss_bytes = row_number(host, COL_RSS_BYTES),
        .interval_ms = query->memory_interval_ms,
        .ranges_from = feed->memory ? sample_retain(feed->latest)
                                    : stamp(feed, line, size, NULL, NULL, &ignored)};
    for (const struct feed *other = feed->source->feeds; other; other = other->next)
        request.sharers += other->state != FEED_ENDED;
    struct rows rows = memory_table_rows(&feed->memory, &request);
    sample_release(request.ranges_from);
    return rows;
}

static void take_snapshot(struct feed *feed, const char *line, size_t size)
{
    struct problem problem;
    struct row *host = host_row(&feed->host);
    struct rows memory = read_memory(feed, line, size, host);
    struct sample *sample = stamp(feed, line, size, host, memory.count ? &memory : NULL, &problem);
    rows_clear(&memory);
    row_release(host);
    if (!sample) {
        end(feed, problem.text);
        return;
    }
    struct cell seq = row_cell(rows_last(sample_rows(sample, TABLE_RECENT)), COL_SEQ);
    if (seq.type == CELL_INTEGER)
        feed->last_seq = seq.integer;
    bool final = sample->final;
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
