#include "runtime/probe/server/about_writer.h"

static struct about gather(const struct agent *agent, enum table_id id)
{
    struct about about = agent->about[id];
    const struct table *table = id < TABLE_RANKED ? agent->tables[id] : NULL;
    if (table && table->describe)
        table->describe(table->context, &about);
    if (agent->collector && id == TABLE_REASONS)
        about.dropped += count_get(&agent->collector->dropped_reasons);
    if (agent->collector && id == TABLE_PHASES)
        about.dropped += count_get(&agent->collector->dropped_phases);
    uint64_t age_ns = figures_table_age_ns(&agent->figures, id);
    if (age_ns > about.age_ns)
        about.age_ns = age_ns;
    return about;
}

static void write_counted(const struct about *about, struct json_writer *out)
{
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

void about_write(const struct agent *agent, enum table_id id, struct json_writer *out)
{
    struct about about = gather(agent, id);
    json_write_text(out, "note", about.note);
    json_write_text(out, "title", about.title);
    if (about.dropped)
        json_write_number(out, "dropped", about.dropped);
    if (about.age_ns)
        json_write_number(out, "age_ns", about.age_ns);
    if (about.lower_bound)
        json_write_bool(out, "lower_bound", true);
    if (about.needs_deep)
        json_write_bool(out, "needs_deep", true);
    if (about.needs_marking)
        json_write_number(out, "confirmed_ns",
                          about.marked_ns > agent->started_ns ? about.marked_ns - agent->started_ns
                                                              : 0);
    write_counted(&about, out);
    figures_write_about(&agent->figures, id, out);
}
