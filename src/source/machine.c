#include "src/source/machine.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/runtimes/runtimes.h"
#include "src/source/feeds.h"
#include "src/source/locate.h"
#include "src/source/protocol.h"

enum { MAX_LISTED_NAME_BYTES = 3072 };

/* The listeners of a process's network namespace, which are read once for each namespace. */
static json_t *listeners_for(json_t *by_namespace, pid_t pid)
{
    char path[32], key[32];
    struct stat info;
    snprintf(path, sizeof path, "/proc/%d/ns/net", procfs_live_thread(pid));
    bool visible = stat(path, &info) == 0;
    snprintf(key, sizeof key, "%ju", visible ? (uintmax_t)info.st_ino : 0);
    if (!json_object_get(by_namespace, key))
        json_object_set_new(by_namespace, key, locate_listeners(visible ? pid : getpid()));
    return json_object_get(by_namespace, key);
}

static void try_agent(struct source *source, pid_t pid, const json_t *listeners, const char *folder)
{
    struct process process;
    struct problem ignored;
    int fd = process_read(pid, &process) ? locate_agent(&process, listeners, folder, &ignored) : -1;
    if (fd >= 0 && feeds_have_room(source))
        protocol_connect(feeds_add(source, pid), fd);
    else if (fd >= 0)
        close(fd);
}

static bool is_followed(const struct source *source, pid_t pid)
{
    /* One that has broken the protocol is not asked again. */
    for (const struct feed *feed = source->feeds; feed; feed = feed->next)
        if (feed->pid == pid && (feed->state != FEED_ENDED || *feed->problem.text))
            return true;
    return false;
}

static void find_below(struct source *source, pid_t ancestor)
{
    json_t *listeners = locate_listeners(getpid()), *paths;
    const char *number;
    json_object_foreach (listeners, number, paths) {
        pid_t pid = (pid_t)strtol(number, NULL, 10);
        if (!is_followed(source, pid) && process_descends_from(pid, ancestor))
            try_agent(source, pid, listeners, NULL);
    }
    json_decref(listeners);
}

void machine_find_agents(struct source *source, pid_t ancestor)
{
    if (ancestor) {
        find_below(source, ancestor);
        return;
    }
    const char *folder = getenv("GCTOP_DIR");
    json_t *by_namespace = json_object();
    pid_t *pids = process_all();
    for (const pid_t *pid = pids; *pid; pid++) {
        json_t *listeners = is_followed(source, *pid) ? NULL : listeners_for(by_namespace, *pid);
        if (json_object_size(listeners))
            try_agent(source, *pid, listeners, folder && *folder ? folder : NULL);
    }
    free(pids);
    json_decref(by_namespace);
}

static void set_text(json_t *row, const char *key, const char *text)
{
    json_t *value = json_string(text);
    /* A command line need not be UTF-8. */
    if (!value && text) {
        char *ascii = must(strdup(text));
        for (char *at = ascii; *at; at++)
            *at = *at & 0x80 ? '?' : *at;
        value = json_string(ascii);
        free(ascii);
    }
    if (text && *text)
        json_object_set(row, key, value);
    json_decref(value);
}

static json_t *process_row(pid_t pid)
{
    struct process process;
    json_t *row = json_pack("{si}", "pid", pid);
    if (!process_read(pid, &process))
        return row;
    const struct passwd *user = getpwuid(process.uid);
    char *command = process_command(pid, false);
    field_set(row, "ppid", process.parent);
    field_set(row, "rss_bytes", process.rss_bytes < 0 ? NAN : (double)process.rss_bytes);
    set_text(row, "user", user ? user->pw_name : NULL);
    if (strlen(command) > MAX_LISTED_NAME_BYTES)
        command[MAX_LISTED_NAME_BYTES] = '\0';
    set_text(row, "name", command);
    free(command);
    return row;
}

static json_t *feed_row(const struct feed *feed)
{
    static const char *const states[] = {"connecting", "live", "not answering", "ended"};
    const struct sample *sample = feed->latest;
    json_t *row =
        feed->state == FEED_ENDED ? json_pack("{si}", "pid", feed->pid) : process_row(feed->pid);
    json_object_set_new(row, "instrumented", json_true());
    set_text(row, "status",
             feed->state == FEED_ENDED && *feed->problem.text ? "faulty agent"
                                                              : states[feed->state]);
    if (!sample)
        return row;
    const json_t *gc = sample_table(sample, TABLE_GC);
    set_text(row, "runtime", schema_text(sample->schema, "runtime"));
    set_text(row, "version", schema_text(sample->schema, "version"));
    set_text(row, "name", sample_name(sample));
    field_set(row, "gc_time_ns_per_s", sample_gc_share(sample));
    field_set(row, "max_pause_ns", field_number(gc, "max_ns"));
    field_set(row, "heap_bytes", sample_sum(sample, TABLE_HEAPS, "heap_bytes"));
    field_set(row, "lock_wait_ns_per_s", sample_sum(sample, TABLE_LOCKS, "wait_ns_per_s"));
    field_set(row, "cpu_ns_per_s", field_number(sample_table(sample, TABLE_HOST), "cpu_ns_per_s"));
    return row;
}

static void add_uninstrumented(const struct source *source, json_t *rows)
{
    pid_t *pids = process_all();
    for (const pid_t *pid = pids; *pid; pid++) {
        const struct runtime *runtime = is_followed(source, *pid) ? NULL : runtimes_recognise(*pid);
        struct process process;
        struct problem reason;
        if (!runtime || !process_read(*pid, &process))
            continue;
        json_t *row = process_row(*pid);
        json_object_set_new(row, "instrumented", json_false());
        set_text(row, "runtime", runtime->name);
        set_text(row, "status",
                 geteuid() != 0 && geteuid() != process.uid ? "needs sudo"
                 : runtimes_stood_down(*pid, &reason)       ? "agent stood down"
                 : !runtime->ways_in->program               ? "restart: gctop run"
                 : source->settings.persistent              ? "Enter to attach"
                                                            : "attach: gctop PID");
        json_array_append_new(rows, row);
    }
    free(pids);
}

static json_t *recorded_row(const struct recorded_target *target)
{
    char from[24];
    struct tm parts;
    strftime(from, sizeof from, "%F %T", localtime_r(&(time_t){target->first_ms / 1000}, &parts));
    json_t *row = json_pack("{si so}", "pid", target->pid, "status",
                            json_sprintf("%zu samples from %s", target->sample_count, from));
    set_text(row, "name", target->name);
    set_text(row, "runtime", target->runtime);
    return row;
}

json_t *machine_targets(const struct source *source)
{
    json_t *rows = json_array();
    size_t number = 0;
    for (const struct feed *feed = source->feeds; feed; feed = feed->next, number++) {
        if (!feed->recorded &&
            (!feed->pid || (feed->state == FEED_ENDED && feeds_find(source, feed->pid))))
            continue;
        json_t *row = feed->recorded ? recorded_row(feed->recorded) : feed_row(feed);
        if (source->kind != &machine_source)
            field_set(row, "number", (double)number);
        json_array_append_new(rows, row);
    }
    if (source->kind == &machine_source)
        add_uninstrumented(source, rows);
    return rows;
}

static void add_with_children(json_t *nested, const json_t *targets, json_t *row, int depth)
{
    json_t *child;
    size_t i;
    if (json_object_get(row, "depth"))
        return;
    field_set(row, "depth", depth);
    json_array_append(nested, row);
    json_array_foreach (targets, i, child)
        if (field_number(child, "ppid") == field_number(row, "pid"))
            add_with_children(nested, targets, child, depth + 1);
}

static json_t *nest(const json_t *targets)
{
    json_t *nested = json_array(), *by_pid = rows_index(TABLE_TARGETS, targets), *row;
    size_t i;
    json_array_foreach (targets, i, row)
        json_object_del(row, "depth");
    json_array_foreach (targets, i, row) {
        char key[ROW_KEY_BYTES];
        json_t *parent = json_pack("{sO*}", "pid", json_object_get(row, "ppid"));
        if (!json_object_get(by_pid, rows_key(TABLE_TARGETS, parent, key)))
            add_with_children(nested, targets, row, 0);
        json_decref(parent);
    }
    json_decref(by_pid);
    return nested;
}

json_t *machine_arrange(const json_t *targets, const struct query *query,
                        const struct schema *schema)
{
    bool ascending;
    const struct column *column = query_order(query, schema, TABLE_TARGETS, &ascending);
    json_t *sorted = query_arrange(query, schema, TABLE_TARGETS, targets, column, ascending);
    json_t *nested = nest(sorted);
    json_decref(sorted);
    return nested;
}

static void tick(struct source *source)
{
    struct process process;
    for (struct feed *feed = source->feeds, *next; feed; feed = next) {
        next = feed->next;
        if (feed->state == FEED_ENDED &&
            !(*feed->problem.text && process_read(feed->pid, &process)))
            feeds_drop(feed);
    }
    machine_find_agents(source, 0);
    /* A count that no agent is there to reach. */
    for (const struct feed *feed = source->feeds; feed; feed = feed->next)
        if (feed->state == FEED_CONNECTING || feed->state == FEED_LIVE)
            return;
    if (source->settings.count)
        feeds_finish(source, 0, NULL);
}

static bool start(struct source *source, struct problem *problem)
{
    (void)problem;
    machine_find_agents(source, 0);
    return true;
}

const struct source_kind machine_source = {.start = start, .tick = tick};
