#include "src/source/target_rows.h"

#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/prefix.h"
#include "src/base/process.h"
#include "src/model/arrange.h"
#include "src/runtimes/runtimes.h"
#include "src/source/discovery.h"
#include "src/source/feeds.h"
#include "src/source/machine.h"
#include "src/source/names.h"

enum { MAX_LISTED_NAME_BYTES = 3072 };
/* The picker also offers a program of no known runtime, if it looks like a service. */
enum { SERVICE_THREADS = 4, SERVICE_RSS_BYTES = 20 << 20 };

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
    if (feed->source->sum && feed->state == FEED_LIVE && sample->advice.count)
        set_text(row, COL_STATUS, sample->advice.pieces[0].summary);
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

static bool looks_like_a_service(pid_t pid)
{
    struct procfs_status status;
    char path[PATH_MAX];
    return procfs_status(pid, &status) &&
           ((status.thread_count >= SERVICE_THREADS && status.rss_bytes > 0) ||
            status.rss_bytes >= SERVICE_RSS_BYTES) &&
           !prefix_has_program(process_executable(pid, path, sizeof path));
}

static const char *way_to_open(const struct recognised *found, uid_t uid, bool on_screen)
{
    struct problem reason;
    if (geteuid() != 0 && geteuid() != uid)
        return "needs sudo";
    if (found->runtime && runtimes_stood_down(found->pid, &reason))
        return "agent stood down";
    if (found->runtime && found->runtime->ways_in->program)
        return on_screen ? "Enter to attach" : "attach: gctop PID";
    return on_screen ? "Enter to open" : "open: gctop PID";
}

static bool is_among(pid_t pid, const pid_t *pids)
{
    while (*pids && *pids != pid)
        pids++;
    return *pids;
}

static void add_uninstrumented(const struct source *source, const pid_t *named, struct rows *rows)
{
    const char *folder = getenv("GCTOP_DIR");
    bool on_screen = source->settings.persistent, any_service = on_screen && !(folder && *folder);
    for (const struct recognised *found = machine_recognise(source); found->pid; found++) {
        struct process process;
        bool wanted = named ? is_among(found->pid, named)
                            : found->runtime || (any_service && looks_like_a_service(found->pid));
        if (!wanted || discovery_has_found(source, found->pid) ||
            !process_read(found->pid, &process))
            continue;
        struct row *row = process_row(found->pid);
        row_set_flag(row, COL_INSTRUMENTED, false);
        set_text(row, COL_RUNTIME, found->runtime ? found->runtime->name : NULL);
        /* A script may match on the command line, so `list` keeps it. */
        set_text(row, COL_NAME, on_screen ? found->name : NULL);
        set_text(row, COL_STATUS, way_to_open(found, process.uid, on_screen));
        rows_take(rows, row);
    }
}

static struct row *recorded_row(const struct recorded_target *target)
{
    char from[24], status[64];
    struct tm parts;
    strftime(from, sizeof from, "%F %T", localtime_r(&(time_t){target->first_ms / 1000}, &parts));
    snprintf(status, sizeof status, "%zu samples from %s", target->sample_count, from);
    /* A sum has its root's pid, and must not be taken for that process. */
    struct row *row = pid_row(target->is_tree ? 0 : target->pid);
    set_text(row, COL_STATUS, status);
    set_text(row, COL_NAME, target->name);
    set_text(row, COL_RUNTIME, target->runtime);
    return row;
}

struct rows target_rows(const struct source *source)
{
    struct rows rows = {0};
    size_t number = 0;
    pid_t *named = source->ambiguous_name ? names_find(source->ambiguous_name) : NULL;
    for (const struct feed *feed = source->feeds; feed; feed = feed->next, number++) {
        if ((named && !is_among(feed->pid, named)) || (feed->is_sum && !feed->recorded))
            continue;
        if (!feed->recorded &&
            (!feed->pid || (feed->state == FEED_ENDED && feeds_find(source, feed->pid))))
            continue;
        struct row *row = feed->recorded ? recorded_row(feed->recorded) : feed_row(feed);
        if (source->kind != &machine_source)
            row_set_number(row, COL_NUMBER, (double)number);
        rows_take(&rows, row);
    }
    if (source->kind == &machine_source)
        add_uninstrumented(source, named, &rows);
    free(named);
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

struct rows target_rows_arrange(const struct rows *targets, const struct query *query)
{
    bool ascending;
    const struct column *column = query_order(query, table_builtin(TABLE_TARGETS), &ascending);
    struct rows sorted = arrange_rows(targets, query->filter, column, ascending);
    struct rows nested = nest(&sorted);
    rows_clear(&sorted);
    return nested;
}
