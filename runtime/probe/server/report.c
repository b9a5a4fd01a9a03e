#include "runtime/probe/server/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/procfs.h"
#include "runtime/probe/ranking/rank.h"

/* One table of a snapshot on its way out. */
struct view {
    const char *name;
    enum table_id table;
    enum grouping group;
    struct ranking ranking;
};

static void write_name(const struct agent *agent, struct json_writer *out)
{
    char title[MAX_TEXT_BYTES];
    json_write_text(out, "name",
                    agent->name ? agent->name : procfs_title(agent->pid, title, sizeof title));
}

static void write_columns(const struct agent *agent, struct json_writer *out)
{
    json_begin_array(out, "columns");
    for (enum table_id id = 0; id < TABLE_RANKED; id++) {
        const struct table *table = agent->tables[id];
        for (size_t i = 0; table && i < table->column_count; i++) {
            if (!table->columns[i].label)
                continue;
            json_begin_object(out, NULL);
            json_write_text(out, "table", table_names[id]);
            metadata_write_column(&table->columns[i], "key", out);
            json_end_object(out);
        }
    }
    json_end_array(out);
}

void report_hello(const struct agent *agent, struct json_writer *out)
{
    char instance[40];
    snprintf(instance, sizeof instance, "%x-%" PRIx64, agent->pid, agent->started_ns);
    pid_t parent = procfs_parent(agent->pid);
    json_begin_object(out, NULL);
    json_write_number(out, "gctop", 1);
    json_write_text(out, "runtime", agent->runtime);
    json_write_text(out, "version", agent->version);
    json_write_number(out, "pid", agent->pid);
    if (parent > 0)
        json_write_number(out, "ppid", parent);
    write_name(agent, out);
    json_write_text(out, "instance", instance);
    metadata_write_hello(&agent->metadata, out);
    write_columns(agent, out);
    json_end_object(out);
    json_end_line(out);
}

void report_error(const char *why, struct json_writer *out)
{
    json_begin_object(out, NULL);
    json_write_number(out, "gctop", 1);
    json_write_text(out, "error", why);
    json_end_object(out);
    json_end_line(out);
}

static bool read_to_send(const struct table *table, size_t slot, struct row *row)
{
    if (!table_read(table, slot, true, row) || row->destroyed)
        return false;
    if (table->finish)
        table->finish(table->context, slot, row);
    rank_name_site(table, row);
    return true;
}

static void write_growth(const struct ranking *ranking, size_t slot, const struct row *row,
                         struct json_writer *out)
{
    const struct baselines *baselines = ranking->baselines;
    json_begin_object(out, "growth");
    json_write_number(out, "window_ns", baselines->window_ns);
    for (size_t i = 0; i < baselines->counter_count; i++) {
        size_t column = baselines->counters[i];
        if (row_has(row, column))
            json_write_number(out, ranking->table->columns[column].key,
                              baselines_growth(baselines, slot, row, column));
    }
    json_end_object(out);
}

/* The monitor has seen a row that it asks to keep, and so needs no growth for it. */
static bool is_kept(const struct ranking *ranking, size_t slot)
{
    for (size_t i = 0; i < ranking->kept_count; i++)
        if (ranking->kept[i] == slot)
            return true;
    return false;
}

static void write_rows(const struct view *view, struct json_writer *out)
{
    const struct ranking *ranking = &view->ranking;
    const struct table *table = ranking->table;
    bool cut = ranking->chosen_count < ranking->totals.population;
    struct row row;
    json_begin_array(out, view->name);
    for (size_t i = 0; i < ranking->chosen_count; i++) {
        if (!read_to_send(table, ranking->chosen[i], &row))
            continue;
        json_begin_object(out, NULL);
        for (size_t column = 0; column < table->column_count; column++) {
            if (table->columns[column].type == COLUMN_TEXT)
                json_write_text(out, table->columns[column].key, row_get_text(&row, column));
            else if (row_has(&row, column))
                json_write_number(out, table->columns[column].key, row.cells[column].number);
        }
        if (row.history)
            json_write_hist(out, "hist", row.history->hist);
        if (cut && ranking->baselines->window_ns && row.serial &&
            !is_kept(ranking, ranking->chosen[i]))
            write_growth(ranking, ranking->chosen[i], &row, out);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_sites(const struct table *table, const struct lock_history *history,
                        struct json_writer *out)
{
    const struct lock_site *sites[LOCK_SITES];
    size_t count = lockstat_sites(history, sites);
    json_begin_array(out, "sites");
    for (size_t i = 0; i < count; i++) {
        json_begin_object(out, NULL);
        json_write_text(out, "site", table->site_name(table->context, count_get(&sites[i]->site)));
        json_write_number(out, "count", count_get(&sites[i]->count));
        json_write_number(out, "wait_ns", count_get(&sites[i]->wait_ns));
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_detail(const struct view *view, struct json_writer *out)
{
    const struct ranking *ranking = &view->ranking;
    const struct table *table = ranking->table;
    struct row row;
    if (ranking->detail_slot == NO_SLOT || !read_to_send(table, ranking->detail_slot, &row))
        return;
    json_begin_object(out, "detail");
    json_write_text(out, "table", table_names[view->table]);
    json_write_text(out, "id", ranking->detail->id);
    json_write_text(out, "class", ranking->detail->lock_class);
    json_write_text(out, "owner", ranking->detail->owner);
    if (row.history && table->site_name)
        write_sites(table, row.history, out);
    if (table->detail)
        table->detail(table->context, ranking->detail_slot, out);
    json_end_object(out);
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

static void write_view(struct view *view, bool asked, struct baselines *baselines,
                       struct json_writer *out)
{
    struct ranking *ranking = &view->ranking;
    struct baselines none = {0};
    bool may_cut = false;
    for (size_t i = 0; i < ranking->selection_count; i++) {
        const struct selection *selection = ranking->selections[i];
        may_cut |= view->group != BY_CLASS && (selection->limit || selection->kept_count);
    }
    ranking->baselines = may_cut ? baselines : &none;
    if (may_cut)
        baselines_begin(baselines, ranking->table, ranking->slots);
    out->failed |= !rank_rows(ranking);
    if (asked && !out->failed) {
        write_rows(view, out);
        write_detail(view, out);
    }
    free(ranking->chosen);
    ranking->baselines = NULL;
}

static void write_lock_groups(struct reporter *reporter, struct view *views, size_t index,
                              const struct request *request, struct json_writer *out)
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
    write_view(view, true, &reporter->baselines[index], out);
}

static void write_totals(const struct ranking *ranking, bool with_sums, struct json_writer *out)
{
    const struct table_totals *totals = &ranking->totals;
    json_write_number(out, "population", totals->population);
    if (totals->filtered)
        json_write_number(out, "matched", totals->matched);
    if (!with_sums)
        return;
    json_begin_object(out, "sums");
    for (size_t i = 0; i < ranking->table->column_count; i++)
        if (totals->known >> i & 1 && ranking->table->columns[i].type != COLUMN_TEXT)
            json_write_number(out, ranking->table->columns[i].key, totals->sums[i]);
    json_end_object(out);
}

static void write_notes(const struct about *about, uint64_t dropped, struct json_writer *out)
{
    json_write_text(out, "note", about->note);
    json_write_text(out, "title", about->title);
    if (about->dropped + dropped)
        json_write_number(out, "dropped", about->dropped + dropped);
    if (about->age_ns)
        json_write_number(out, "age_ns", about->age_ns);
    if (about->lower_bound)
        json_write_bool(out, "lower_bound", true);
    if (about->needs_deep)
        json_write_bool(out, "needs_deep", true);

    size_t count = 0, by_field = 0;
    for (; count < LENGTH(about->counted) && about->counted[count].field; count++) {
        if (*about->counted[count].field)
            by_field++;
        else
            json_write_number(out, "counted_ns", about->counted[count].ns);
    }
    if (!by_field)
        return;
    json_begin_object(out, "counted_by_field");
    for (size_t i = 0; i < count; i++)
        if (*about->counted[i].field)
            json_write_number(out, about->counted[i].field, about->counted[i].ns);
    json_end_object(out);
}

static void write_about(const struct agent *agent, const struct request *request,
                        const struct view *views, struct json_writer *out)
{
    uint64_t dropped[TABLE_COUNT] = {0};
    if (agent->collector) {
        dropped[TABLE_REASONS] = count_get(&agent->collector->dropped_reasons);
        dropped[TABLE_PHASES] = count_get(&agent->collector->dropped_phases);
    }
    json_begin_object(out, "about");
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        json_begin_object(out, table_names[id]);
        write_notes(&agent->about[id], dropped[id], out);
        /* A table that was not wanted may have left its slots unread, which is not to be empty. */
        if (id < TABLE_RANKED && agent->tables[id] &&
            (views[id].ranking.slots || request_wants(request, id)))
            write_totals(&views[id].ranking, true, out);
        json_end_object(out);
    }
    if (views[VIEW_OWNERS].ranking.table) {
        json_begin_object(out, views[VIEW_OWNERS].name);
        write_totals(&views[VIEW_OWNERS].ranking, false, out);
        json_end_object(out);
    }
    json_end_object(out);
}

static void write_tables(struct reporter *reporter, const struct agent *agent,
                         const struct request *request, struct view *views, struct json_writer *out)
{
    for (enum table_id id = 0; id < TABLE_RANKED; id++) {
        const struct table *table = agent->tables[id];
        if (!table)
            continue;
        views[id] = (struct view){table_names[id], id, BY_INSTANCE, {.table = table}};
        views[id].ranking.slots = table->begin(table->context, request_wants(request, id));
        write_view(&views[id], take_request(&views[id], request), &reporter->baselines[id], out);
        if (id == TABLE_LOCKS) {
            write_lock_groups(reporter, views, VIEW_CLASSES, request, out);
            write_lock_groups(reporter, views, VIEW_OWNERS, request, out);
        }
        if (table->end)
            table->end(table->context);
    }
}

static void write_deep(const struct agent *agent, struct json_writer *out)
{
    if (!agent->deep.adds)
        return;
    json_begin_object(out, "deep");
    json_write_bool(out, "on", agent->deep.on);
    json_write_text(out, "adds", agent->deep.adds);
    json_write_text(out, "cost", agent->deep.cost);
    if (agent->deep.permanent)
        json_write_bool(out, "permanent", true);
    json_end_object(out);
}

static uint64_t last_unwanted(const struct collector *collector, const struct request *request)
{
    uint64_t last = count_get(&collector->last_seq);
    bool too_many = last > request->since && last - request->since > request->recent_limit;
    return too_many ? last - request->recent_limit : request->since;
}

void report_snapshot(struct reporter *reporter, struct agent *agent, const struct request *request,
                     struct json_writer *out)
{
    struct view views[VIEW_COUNT] = {0};
    if (agent->prepare)
        agent->prepare(agent->context, request);
    json_begin_object(out, NULL);
    json_write_number(out, "uptime_ns", clock_now_ns() - agent->started_ns);
    if (!agent->name)
        write_name(agent, out);
    if (request->final)
        json_write_bool(out, "final", true);
    write_deep(agent, out);
    if (agent->collector)
        collector_write(agent->collector, agent->started_ns,
                        last_unwanted(agent->collector, request), out);
    metadata_write_gauges(&agent->metadata, out);
    write_tables(reporter, agent, request, views, out);
    if (agent->extend)
        agent->extend(agent->context, out);
    write_about(agent, request, views, out);
    json_end_object(out);
    json_end_line(out);
}

void report_forget(struct reporter *reporter)
{
    for (size_t i = 0; i < VIEW_COUNT; i++)
        baselines_free(&reporter->baselines[i]);
    groups_free(&reporter->classes);
    groups_free(&reporter->owners);
}
