#include "src/source/machine.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/model/arrange.h"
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

static void set_text(struct row *row, enum column_id column, const char *text)
{
    if (text && *text)
        row_set_text(row, column, text);
}

static struct row *pid_row(pid_t pid)
{
    struct row *row = row_new(table_builtin(TABLE_TARGETS));
    row_set_number(row, COL_PID, pid);
    return row;
}

static struct row *process_row(pid_t pid)
{
    struct process process;
    struct row *row = pid_row(pid);
    if (!process_read(pid, &process))
        return row;
    const struct passwd *user = getpwuid(process.uid);
    char *command = process_command(pid, false);
    row_set_number(row, COL_PPID, process.parent);
    row_set_number(row, COL_RSS_BYTES, process.rss_bytes < 0 ? NAN : (double)process.rss_bytes);
    set_text(row, COL_USER, user ? user->pw_name : NULL);
    if (strlen(command) > MAX_LISTED_NAME_BYTES)
        command[MAX_LISTED_NAME_BYTES] = '\0';
    set_text(row, COL_NAME, command);
    free(command);
    return row;
}

static struct row *feed_row(const struct feed *feed)
{
    static const char *const states[] = {"connecting", "live", "not answering", "ended"};
    const struct sample *sample = feed->latest;
    struct row *row = feed->state == FEED_ENDED ? pid_row(feed->pid) : process_row(feed->pid);
    row_set_flag(row, COL_INSTRUMENTED, true);
    set_text(row, COL_STATUS,
             feed->state == FEED_ENDED && *feed->problem.text ? "faulty agent"
                                                              : states[feed->state]);
    if (!sample)
        return row;
    const struct row *gc = sample_row(sample, TABLE_GC);
    set_text(row, COL_RUNTIME, sample->schema->runtime);
    set_text(row, COL_VERSION, sample->schema->version);
    set_text(row, COL_NAME, sample->name);
    row_set_number(row, COL_GC_TIME_NS_PER_S, sample_gc_share(sample));
    row_set_number(row, COL_MAX_PAUSE_NS, row_number(gc, COL_MAX_NS));
    row_set_number(row, COL_HEAP_BYTES, sample_sum(sample, TABLE_HEAPS, COL_HEAP_BYTES));
    row_set_number(row, COL_LOCK_WAIT_NS_PER_S, sample_sum(sample, TABLE_LOCKS, COL_WAIT_NS_PER_S));
    row_set_number(row, COL_CPU_NS_PER_S,
                   row_number(sample_row(sample, TABLE_HOST), COL_CPU_NS_PER_S));
    return row;
}

static void add_uninstrumented(const struct source *source, struct rows *rows)
{
    pid_t *pids = process_all();
    for (const pid_t *pid = pids; *pid; pid++) {
        const struct runtime *runtime = is_followed(source, *pid) ? NULL : runtimes_recognise(*pid);
        struct process process;
        struct problem reason;
        if (!runtime || !process_read(*pid, &process))
            continue;
        struct row *row = process_row(*pid);
        row_set_flag(row, COL_INSTRUMENTED, false);
        set_text(row, COL_RUNTIME, runtime->name);
        set_text(row, COL_STATUS,
                 geteuid() != 0 && geteuid() != process.uid ? "needs sudo"
                 : runtimes_stood_down(*pid, &reason)       ? "agent stood down"
                 : !runtime->ways_in->program               ? "restart: gctop run"
                 : source->settings.persistent              ? "Enter to attach"
                                                            : "attach: gctop PID");
        rows_take(rows, row);
    }
    free(pids);
}

static struct row *recorded_row(const struct recorded_target *target)
{
    char from[24], status[64];
    struct tm parts;
    strftime(from, sizeof from, "%F %T", localtime_r(&(time_t){target->first_ms / 1000}, &parts));
    snprintf(status, sizeof status, "%zu samples from %s", target->sample_count, from);
    struct row *row = pid_row(target->pid);
    set_text(row, COL_STATUS, status);
    set_text(row, COL_NAME, target->name);
    set_text(row, COL_RUNTIME, target->runtime);
    return row;
}

struct rows machine_targets(const struct source *source)
{
    struct rows rows = {0};
    size_t number = 0;
    for (const struct feed *feed = source->feeds; feed; feed = feed->next, number++) {
        if (!feed->recorded &&
            (!feed->pid || (feed->state == FEED_ENDED && feeds_find(source, feed->pid))))
            continue;
        struct row *row = feed->recorded ? recorded_row(feed->recorded) : feed_row(feed);
        if (source->kind != &machine_source)
            row_set_number(row, COL_NUMBER, (double)number);
        rows_take(&rows, row);
    }
    if (source->kind == &machine_source)
        add_uninstrumented(source, &rows);
    return rows;
}

static void add_with_children(struct rows *nested, const struct rows *targets, size_t index,
                              int depth, bool *placed)
{
    if (placed[index])
        return;
    struct row *row = row_copy(targets->at[index]);
    placed[index] = true;
    row_set_number(row, COL_DEPTH, depth);
    rows_take(nested, row);
    for (size_t i = 0; i < targets->count; i++)
        if (row_number(targets->at[i], COL_PPID) == row_number(row, COL_PID))
            add_with_children(nested, targets, i, depth + 1, placed);
}

static struct rows nest(const struct rows *targets)
{
    struct rows nested = {0};
    struct row_index by_pid = {0};
    struct row *parent = pid_row(0);
    bool *placed = must(calloc(targets->count + 1, sizeof *placed));
    row_index_put_all(&by_pid, targets);
    for (size_t i = 0; i < targets->count; i++) {
        row_set(parent, COL_PID, row_cell(targets->at[i], COL_PPID));
        if (!row_index_find(&by_pid, parent))
            add_with_children(&nested, targets, i, 0, placed);
    }
    free(placed);
    row_release(parent);
    row_index_clear(&by_pid);
    return nested;
}

struct rows machine_arrange(const struct rows *targets, const struct query *query)
{
    bool ascending;
    const struct column *column = query_order(query, table_builtin(TABLE_TARGETS), &ascending);
    struct rows sorted = arrange_rows(targets, query->filter, column, ascending);
    struct rows nested = nest(&sorted);
    rows_clear(&sorted);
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
