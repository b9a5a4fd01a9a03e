#include "runtime/probe/server/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/common/procfs.h"
#include "runtime/probe/server/about_writer.h"
#include "runtime/probe/server/row_writer.h"

/* One array of rows in a snapshot: a table, or a grouping of the locks. */
struct view {
    const char *name;
    enum table_id id;
    enum grouping group;
    struct table filtered;
    struct ranking ranking;
};

static enum grouping detail_grouping(const struct request *request)
{
    if (request->detail_table != TABLE_LOCKS || request->detail.id)
        return BY_INSTANCE;
    return request->detail.lock_class ? BY_CLASS : BY_OWNER;
}

/* Gives the view its part of the request, and returns whether there is any. */
static bool take_request(struct view *view, const struct request *request)
{
    static const struct selection every_class = {.limit = MAX_LIMIT};
    struct ranking *ranking = &view->ranking;
    for (size_t i = 0; i < request->selection_count; i++) {
        const struct selection *selection = &request->selections[i];
        if (selection->table != view->id)
            continue;
        if (view->group == BY_CLASS) {
            ranking->selections[0] = &every_class;
            ranking->selection_count = 1;
        } else if (selection->group == view->group) {
            ranking->selections[ranking->selection_count++] = selection;
        }
    }
    if (request->detail_table == view->id && detail_grouping(request) == view->group)
        ranking->detail = &request->detail;
    return ranking->selection_count || ranking->detail;
}

static void write_view(struct view *view, bool asked, struct baselines *baselines,
                       struct json_writer *out)
{
    struct ranking *ranking = &view->ranking;
    ranking->baselines = baselines;
    for (size_t i = 0; i < ranking->selection_count; i++) {
        const struct selection *selection = ranking->selections[i];
        ranking->with_growth |=
            view->group != BY_CLASS && (selection->limit || selection->kept_count);
    }
    out->failed |= !rank_rows(ranking);
    if (asked && !out->failed) {
        row_writer_rows(ranking, view->name, out);
        row_writer_detail(ranking, view->id == TABLE_LOCKS ? "locks" : view->name, out);
    }
    free(ranking->chosen);
}

static void write_lock_groups(struct reporter *reporter, struct view *views, size_t index,
                              const struct request *request, struct json_writer *out)
{
    bool classes = index == VIEW_CLASSES;
    const struct ranking *locks = &views[TABLE_LOCKS].ranking;
    struct groups *groups = classes ? &reporter->classes : &reporter->owners;
    struct view *view = &views[index];
    *view = (struct view){.name = classes ? "lock_classes" : "lock_owners",
                          .id = TABLE_LOCKS,
                          .group = classes ? BY_CLASS : BY_OWNER};
    if (!take_request(view, request))
        return;
    bool gathered = (classes && locks->cache) || groups_gather(groups, locks->table, locks->slots,
                                                               classes ? LOCK_CLASS : LOCK_OWNER);
    if (!gathered || !groups_finish(groups)) {
        out->failed = true;
        return;
    }
    view->ranking.table = &groups->table;
    view->ranking.slots = groups->count;
    write_view(view, true, &reporter->baselines[index], out);
}

static void write_tables(struct reporter *reporter, const struct agent *agent,
                         const struct request *request, struct view *views, struct json_writer *out)
{
    for (enum table_id id = 0; id < TABLE_RANKED; id++) {
        const struct table *table = agent->tables[id];
        struct view *view = &views[id];
        if (!table)
            continue;
        view->name = table_name(agent->tables, id);
        view->id = id;
        view->ranking.slots = table->begin(table->context, request_wants(request, id));
        view->filtered = figures_filter(&agent->figures, id, table);
        view->ranking.table = &view->filtered;
        if (table->take_changes &&
            row_cache_update(&reporter->caches[id], &view->filtered, view->ranking.slots,
                             id == TABLE_LOCKS ? &reporter->classes : NULL))
            view->ranking.cache = &reporter->caches[id];
        else
            out->failed |= table->take_changes != NULL;
        write_view(view, take_request(view, request), &reporter->baselines[id], out);
        if (id == TABLE_LOCKS && !out->failed) {
            write_lock_groups(reporter, views, VIEW_CLASSES, request, out);
            write_lock_groups(reporter, views, VIEW_OWNERS, request, out);
        }
        if (table->end)
            table->end(table->context);
    }
}

static void write_about(const struct agent *agent, const struct request *request,
                        const struct view *views, struct json_writer *out)
{
    json_begin_object(out, "about");
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        bool ranked = id < TABLE_RANKED && agent->tables[id];
        bool optional = id >= TABLE_HOLDERS && id < TABLE_RANKED;
        if (!table_name(agent->tables, id) || (optional && !ranked && !agent->about[id].note))
            continue;
        json_begin_object(out, table_name(agent->tables, id));
        about_write(agent, id, out);
        /* A table that was not wanted may have left its slots unread: its size is not known. */
        if (ranked && (views[id].ranking.slots || request_wants(request, id)))
            row_writer_totals(&views[id].ranking, true, out);
        json_end_object(out);
    }
    if (views[VIEW_OWNERS].ranking.table) {
        json_begin_object(out, views[VIEW_OWNERS].name);
        row_writer_totals(&views[VIEW_OWNERS].ranking, false, out);
        json_end_object(out);
    }
    json_end_object(out);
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

static void write_address(struct json_writer *out, const char *key, uint64_t address)
{
    char text[20];
    snprintf(text, sizeof text, "0x%" PRIx64, address);
    json_write_text(out, key, text);
}

static void write_memory_ranges(const struct agent *agent, struct json_writer *out)
{
    if (!agent->memory_range_count)
        return;
    json_begin_array(out, "memory_ranges");
    for (size_t i = 0; i < agent->memory_range_count; i++) {
        json_begin_object(out, NULL);
        json_write_text(out, "name", agent->memory_ranges[i].name);
        write_address(out, "start", agent->memory_ranges[i].start);
        write_address(out, "end", agent->memory_ranges[i].end);
        json_end_object(out);
    }
    json_end_array(out);
}

/* The `seq` after which recent collections are sent. */
static uint64_t recent_since(const struct collector *collector, const struct request *request)
{
    uint64_t last = count_get(&collector->last_seq);
    bool too_many = last > request->since && last - request->since > request->recent_limit;
    return too_many ? last - request->recent_limit : request->since;
}

void report_snapshot(struct reporter *reporter, struct agent *agent, const struct request *request,
                     struct json_writer *out)
{
    struct view views[VIEW_COUNT] = {0};
    char title[MAX_TEXT_BYTES];
    if (agent->prepare)
        agent->prepare(agent->context, request);
    json_begin_object(out, NULL);
    json_write_number(out, "uptime_ns", clock_now_ns() - agent->started_ns);
    if (!agent->name)
        json_write_text(out, "name", procfs_title(agent->pid, title, sizeof title));
    if (request->final)
        json_write_bool(out, "final", true);
    write_deep(agent, out);
    if (agent->collector)
        collector_write(agent->collector, &agent->figures, agent->started_ns,
                        recent_since(agent->collector, request), out);
    metadata_write_gauges(&agent->metadata, &agent->figures, out);
    write_memory_ranges(agent, out);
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
    for (size_t i = 0; i < TABLE_RANKED; i++)
        row_cache_free(&reporter->caches[i]);
    groups_free(&reporter->classes);
    groups_free(&reporter->owners);
}
