#include "runtime/probe/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/probe/procfs.h"
#include "runtime/probe/rank.h"

/* One table of a snapshot on its way out. */
struct view {
    const char *name;
    enum table_id table;
    enum grouping group;
    struct ranking ranking;
};

static void write_name(const struct agent *agent, struct out *out)
{
    char title[MAX_TEXT_BYTES];
    out_text(out, "name",
             agent->name ? agent->name : procfs_title(agent->pid, title, sizeof title));
}

static void write_columns(const struct agent *agent, struct out *out)
{
    out_array(out, "columns");
    for (enum table_id id = 0; id < TABLE_RANKED; id++) {
        const struct table *table = agent->tables[id];
        for (size_t i = 0; table && i < table->column_count; i++) {
            if (!table->columns[i].label)
                continue;
            out_object(out, NULL);
            out_text(out, "table", table_names[id]);
            facts_write_column(&table->columns[i], "key", out);
            out_object_end(out);
        }
    }
    out_array_end(out);
}

void report_hello(const struct agent *agent, struct out *out)
{
    char instance[40];
    snprintf(instance, sizeof instance, "%x-%" PRIx64, agent->pid, agent->started_ns);
    pid_t parent = procfs_parent(agent->pid);
    out_object(out, NULL);
    out_number(out, "gctop", 1);
    out_text(out, "runtime", agent->runtime);
    out_text(out, "version", agent->version);
    out_number(out, "pid", agent->pid);
    if (parent > 0)
        out_number(out, "ppid", parent);
    write_name(agent, out);
    out_text(out, "instance", instance);
    facts_write_hello(&agent->facts, out);
    write_columns(agent, out);
    out_object_end(out);
    out_line_end(out);
}

void report_error(const char *why, struct out *out)
{
    out_object(out, NULL);
    out_number(out, "gctop", 1);
    out_text(out, "error", why);
    out_object_end(out);
    out_line_end(out);
}

static bool read_to_send(const struct table *table, size_t slot, struct row *row)
{
    if (!table_read(table, slot, true, row) || row->gone)
        return false;
    if (table->finish)
        table->finish(table->context, slot, row);
    rank_name_site(table, row);
    return true;
}

static void write_growth(const struct ranking *ranking, size_t slot, const struct row *row,
                         struct out *out)
{
    const struct marks *marks = ranking->marks;
    out_object(out, "growth");
    out_number(out, "window_ns", marks->window_ns);
    for (size_t i = 0; i < marks->counter_count; i++) {
        size_t column = marks->counters[i];
        if (row_has(row, column))
            out_number(out, ranking->table->columns[column].key,
                       marks_growth(marks, slot, row, column));
    }
    out_object_end(out);
}

/* The monitor has seen a row that it asks to keep, and so needs no growth for it. */
static bool is_kept(const struct ranking *ranking, size_t slot)
{
    for (size_t i = 0; i < ranking->kept_count; i++)
        if (ranking->kept[i] == slot)
            return true;
    return false;
}

static void write_rows(const struct view *view, struct out *out)
{
    const struct ranking *ranking = &view->ranking;
    const struct table *table = ranking->table;
    bool cut = ranking->chosen_count < ranking->census.population;
    struct row row;
    out_array(out, view->name);
    for (size_t i = 0; i < ranking->chosen_count; i++) {
        if (!read_to_send(table, ranking->chosen[i], &row))
            continue;
        out_object(out, NULL);
        for (size_t column = 0; column < table->column_count; column++) {
            if (table->columns[column].type == COLUMN_TEXT)
                out_text(out, table->columns[column].key, row_get_text(&row, column));
            else if (row_has(&row, column))
                out_number(out, table->columns[column].key, row.cells[column].number);
        }
        if (row.history)
            out_hist(out, "hist", row.history->hist);
        if (cut && ranking->marks->window_ns && row.serial && !is_kept(ranking, ranking->chosen[i]))
            write_growth(ranking, ranking->chosen[i], &row, out);
        out_object_end(out);
    }
    out_array_end(out);
}

static void write_sites(const struct table *table, const struct lock_history *history,
                        struct out *out)
{
    const struct lock_site *sites[LOCK_SITES];
    size_t count = lockstat_sites(history, sites);
    out_array(out, "sites");
    for (size_t i = 0; i < count; i++) {
        out_object(out, NULL);
        out_text(out, "site", table->site_name(table->context, count_get(&sites[i]->site)));
        out_number(out, "count", count_get(&sites[i]->count));
        out_number(out, "wait_ns", count_get(&sites[i]->wait_ns));
        out_object_end(out);
    }
    out_array_end(out);
}

static void write_detail(const struct view *view, struct out *out)
{
    const struct ranking *ranking = &view->ranking;
    const struct table *table = ranking->table;
    struct row row;
    if (ranking->detail_slot == NO_SLOT || !read_to_send(table, ranking->detail_slot, &row))
        return;
    out_object(out, "detail");
    out_text(out, "table", table_names[view->table]);
    out_text(out, "id", ranking->detail->id);
    out_text(out, "class", ranking->detail->lock_class);
    out_text(out, "owner", ranking->detail->owner);
    if (row.history && table->site_name)
        write_sites(table, row.history, out);
    if (table->detail)
        table->detail(table->context, ranking->detail_slot, out);
    out_object_end(out);
}

static enum grouping detail_grouping(const struct request *request)
{
    if (request->detail_table != TABLE_LOCKS || request->detail.id)
        return BY_INSTANCE;
    return request->detail.lock_class ? BY_CLASS : BY_OWNER;
}

/* Hands the view its share of the request, and returns whether there is any. */
static bool take_request(struct view *view, const struct request *request)
{
    static const struct selection every_class = {.limit = MAX_LIMIT};
    struct ranking *ranking = &view->ranking;
    for (size_t i = 0; i < request->selection_count; i++) {
        const struct selection *selection = &request->selections[i];
        if (selection->table != view->table)
            continue;
        if (view->group == BY_CLASS) {
            ranking->selections[0] = &every_class;
            ranking->selection_count = 1;
        } else if (selection->group == view->group) {
            ranking->selections[ranking->selection_count++] = selection;
        }
    }
    if (request->detail_table == view->table && detail_grouping(request) == view->group)
        ranking->detail = &request->detail;
    return ranking->selection_count || ranking->detail;
}

static void write_view(struct view *view, bool asked, struct marks *marks, struct out *out)
{
    struct ranking *ranking = &view->ranking;
    struct marks none = {0};
    bool may_cut = false;
    for (size_t i = 0; i < ranking->selection_count; i++) {
        const struct selection *selection = ranking->selections[i];
        may_cut |= view->group != BY_CLASS && (selection->limit || selection->kept_count);
    }
    ranking->marks = may_cut ? marks : &none;
    if (may_cut)
        marks_begin(marks, ranking->table, ranking->slots);
    out->failed |= !rank_rows(ranking);
    if (asked && !out->failed) {
        write_rows(view, out);
        write_detail(view, out);
    }
    free(ranking->chosen);
    ranking->marks = NULL;
}

static void write_lock_groups(struct reporter *reporter, struct view *views, size_t index,
                              const struct request *request, struct out *out)
{
    bool classes = index == VIEW_CLASSES;
    const struct ranking *locks = &views[TABLE_LOCKS].ranking;
    struct groups *groups = classes ? &reporter->classes : &reporter->owners;
    struct view *view = &views[index];
    *view = (struct view){classes ? "lock_classes" : "lock_owners", TABLE_LOCKS,
                          classes ? BY_CLASS : BY_OWNER};
    if (!take_request(view, request))
        return;
    if (!groups_gather(groups, locks->table, locks->slots, classes ? LOCK_CLASS : LOCK_OWNER)) {
        out->failed = true;
        return;
    }
    view->ranking.table = &groups->table;
    view->ranking.slots = groups->count;
    write_view(view, true, &reporter->marks[index], out);
}

static void write_census(const struct ranking *ranking, bool with_sums, struct out *out)
{
    const struct census *census = &ranking->census;
    out_number(out, "population", census->population);
    if (census->filtered)
        out_number(out, "matched", census->matched);
    if (!with_sums)
        return;
    out_object(out, "sums");
    for (size_t i = 0; i < ranking->table->column_count; i++)
        if (census->known >> i & 1 && ranking->table->columns[i].type != COLUMN_TEXT)
            out_number(out, ranking->table->columns[i].key, census->sums[i]);
    out_object_end(out);
}

static void write_remarks(const struct about *about, uint64_t dropped, struct out *out)
{
    out_text(out, "note", about->note);
    out_text(out, "title", about->title);
    if (about->dropped + dropped)
        out_number(out, "dropped", about->dropped + dropped);
    if (about->age_ns)
        out_number(out, "age_ns", about->age_ns);
    if (about->lower_bound)
        out_bool(out, "lower_bound", true);
    if (about->needs_deep)
        out_bool(out, "needs_deep", true);

    size_t count = 0, by_field = 0;
    for (; count < LENGTH(about->counted) && about->counted[count].field; count++) {
        if (*about->counted[count].field)
            by_field++;
        else
            out_number(out, "counted_ns", about->counted[count].ns);
    }
    if (!by_field)
        return;
    out_object(out, "counted_by_field");
    for (size_t i = 0; i < count; i++)
        if (*about->counted[i].field)
            out_number(out, about->counted[i].field, about->counted[i].ns);
    out_object_end(out);
}

static void write_about(const struct agent *agent, const struct request *request,
                        const struct view *views, struct out *out)
{
    uint64_t dropped[TABLE_COUNT] = {0};
    if (agent->collector) {
        dropped[TABLE_REASONS] = count_get(&agent->collector->dropped_reasons);
        dropped[TABLE_PHASES] = count_get(&agent->collector->dropped_phases);
    }
    out_object(out, "about");
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        out_object(out, table_names[id]);
        write_remarks(&agent->about[id], dropped[id], out);
        /* A table that was not wanted may have left its slots unread, which is not to be empty. */
        if (id < TABLE_RANKED && agent->tables[id] &&
            (views[id].ranking.slots || request_wants(request, id)))
            write_census(&views[id].ranking, true, out);
        out_object_end(out);
    }
    if (views[VIEW_OWNERS].ranking.table) {
        out_object(out, views[VIEW_OWNERS].name);
        write_census(&views[VIEW_OWNERS].ranking, false, out);
        out_object_end(out);
    }
    out_object_end(out);
}

static void write_tables(struct reporter *reporter, const struct agent *agent,
                         const struct request *request, struct view *views, struct out *out)
{
    for (enum table_id id = 0; id < TABLE_RANKED; id++) {
        const struct table *table = agent->tables[id];
        if (!table)
            continue;
        views[id] = (struct view){table_names[id], id, BY_INSTANCE, {.table = table}};
        views[id].ranking.slots = table->begin(table->context, request_wants(request, id));
        write_view(&views[id], take_request(&views[id], request), &reporter->marks[id], out);
        if (id == TABLE_LOCKS) {
            write_lock_groups(reporter, views, VIEW_CLASSES, request, out);
            write_lock_groups(reporter, views, VIEW_OWNERS, request, out);
        }
        if (table->end)
            table->end(table->context);
    }
}

static void write_deep(const struct agent *agent, struct out *out)
{
    if (!agent->deep.adds)
        return;
    out_object(out, "deep");
    out_bool(out, "on", agent->deep.on);
    out_text(out, "adds", agent->deep.adds);
    out_text(out, "cost", agent->deep.cost);
    if (agent->deep.permanent)
        out_bool(out, "permanent", true);
    out_object_end(out);
}

static uint64_t last_unwanted(const struct collector *collector, const struct request *request)
{
    uint64_t last = count_get(&collector->last_seq);
    bool too_many = last > request->since && last - request->since > request->recent_limit;
    return too_many ? last - request->recent_limit : request->since;
}

void report_snapshot(struct reporter *reporter, struct agent *agent, const struct request *request,
                     struct out *out)
{
    struct view views[VIEW_COUNT] = {0};
    if (agent->prepare)
        agent->prepare(agent->context, request);
    out_object(out, NULL);
    out_number(out, "uptime_ns", clock_now_ns() - agent->started_ns);
    if (!agent->name)
        write_name(agent, out);
    if (request->final)
        out_bool(out, "final", true);
    write_deep(agent, out);
    if (agent->collector)
        collector_write(agent->collector, agent->started_ns,
                        last_unwanted(agent->collector, request), out);
    facts_write_gauges(&agent->facts, out);
    write_tables(reporter, agent, request, views, out);
    if (agent->extend)
        agent->extend(agent->context, out);
    write_about(agent, request, views, out);
    out_object_end(out);
    out_line_end(out);
}

void report_forget(struct reporter *reporter)
{
    for (size_t i = 0; i < VIEW_COUNT; i++)
        marks_free(&reporter->marks[i]);
    groups_free(&reporter->classes);
    groups_free(&reporter->owners);
}
