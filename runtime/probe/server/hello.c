/* The first line of a connection: who the agent is, and what it can be asked. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/common/procfs.h"
#include "runtime/probe/server/report.h"

static void write_columns(const struct agent *agent, struct json_writer *out)
{
    json_begin_array(out, "columns");
    for (enum table_id id = 0; id < TABLE_RANKED; id++) {
        const struct table *table = agent->tables[id];
        for (size_t i = 0; table && i < table->column_count; i++) {
            if (!table->columns[i].label)
                continue;
            json_begin_object(out, NULL);
            json_write_text(out, "table", table_name(agent->tables, id));
            metadata_write_column(&table->columns[i], "key", out);
            json_end_object(out);
        }
    }
    json_end_array(out);
}

static void write_own_tables(const struct agent *agent, struct json_writer *out)
{
    json_begin_array(out, "tables");
    for (enum table_id id = TABLE_OWN; id < TABLE_RANKED; id++) {
        const struct table *table = agent->tables[id];
        if (!table)
            continue;
        json_begin_object(out, NULL);
        json_write_text(out, "name", table->name);
        json_write_text(out, "title", table->title);
        json_write_text(out, "pane", table->pane);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_selectable(const struct agent *agent, struct json_writer *out)
{
    json_begin_array(out, "selectable");
    for (enum table_id id = TABLE_HOLDERS; id < TABLE_OWN; id++)
        if (agent->tables[id])
            json_write_text(out, NULL, table_name(agent->tables, id));
    json_end_array(out);
    json_begin_object(out, "groupings");
    json_begin_array(out, "locks");
    json_write_text(out, NULL, "class");
    json_write_text(out, NULL, "owner");
    json_end_array(out);
    json_end_object(out);
    json_write_number(out, "max_selections", MAX_SELECTIONS);
}

void report_hello(const struct agent *agent, struct json_writer *out)
{
    char instance[40], title[MAX_TEXT_BYTES];
    snprintf(instance, sizeof instance, "%x-%" PRIx64, agent->pid, agent->started_ns);
    pid_t parent = procfs_parent(agent->pid);
    json_begin_object(out, NULL);
    json_write_number(out, "gctop", 1);
    json_write_text(out, "runtime", agent->runtime);
    json_write_text(out, "version", agent->version);
    json_write_number(out, "pid", agent->pid);
    if (parent > 0)
        json_write_number(out, "ppid", parent);
    json_write_text(out, "name",
                    agent->name ? agent->name : procfs_title(agent->pid, title, sizeof title));
    json_write_text(out, "instance", instance);
    json_write_text(out, "view", agent->view);
    json_write_text(out, "view_note", agent->view_note);
    json_write_text(out, "pause_scope", agent->pauses_stop_one_heap ? "heap" : NULL);
    json_write_text(out, "explicit_reason", agent->explicit_reason);
    metadata_write_hello(&agent->metadata, out);
    write_own_tables(agent, out);
    write_columns(agent, out);
    write_selectable(agent, out);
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
