#include "src/model/schema.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

struct schema *schema_new(void)
{
    struct schema *schema = must(malloc(sizeof *schema));
    *schema = (struct schema){.references = 1,
                              .runtime = "",
                              .version = "",
                              .name = "",
                              .instance = "",
                              .pid = NAN,
                              .ppid = NAN,
                              .view = "",
                              .view_note = "",
                              .explicit_reason = "",
                              .max_selections = RELEASED_MAX_SELECTIONS,
                              .hello = "{}"};
    for (enum table_id id = TABLE_NONE + 1; id < TABLE_TARGETS; id++) {
        const struct table *table = schema->tables[id] = table_retain(table_builtin(id));
        schema->offered[id] = table_builtin(table->family)->ranked && !table->optional;
    }
    return schema;
}

const struct schema *schema_retain(const struct schema *schema)
{
    ((struct schema *)schema)->references++;
    return schema;
}

void schema_release(const struct schema *shared)
{
    struct schema *schema = (struct schema *)shared;
    if (!schema || --schema->references)
        return;
    for (size_t i = 0; i < MAX_TABLES; i++)
        table_release(schema->tables[i]);
    arena_free(&schema->arena);
    free(schema);
}

const struct table *schema_next_table(const struct schema *schema, enum table_id after)
{
    for (size_t id = after + 1; id < MAX_TABLES; id++)
        if (schema->tables[id])
            return schema->tables[id];
    return NULL;
}

const struct table *schema_table_named(const struct schema *schema, const char *name)
{
    FOR_TABLES (table, schema)
        if (name && strcasecmp(table->name, name) == 0)
            return table;
    return NULL;
}

pid_t schema_pid(const struct schema *schema)
{
    return schema->pid >= 1 && schema->pid <= INT32_MAX ? (pid_t)schema->pid : 0;
}

bool schema_is_same_run(const struct schema *a, const struct schema *b)
{
    /* Without a token, a new connection may be a new program. A tree outlives its root. */
    return a == b || (*a->instance && strcmp(a->instance, b->instance) == 0 &&
                      ((a->is_tree && b->is_tree) || !islessgreater(a->pid, b->pid)));
}
