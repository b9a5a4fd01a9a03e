/* What a runtime says about itself: its settings, gauges, columns and tables. */
#include <errno.h>
#include <string.h>

#include "runtime/probe/api/library.h"
#include "runtime/probe/api/rows.h"

static int define(struct definitions *definitions, const char *name, const char *text)
{
    library_start();
    pthread_mutex_lock(&library.mutex);
    int error = metadata_define(definitions, name, text);
    pthread_mutex_unlock(&library.mutex);
    return error;
}

int gctop_setting(const char *name, const char *value)
{
    return define(&library.agent.metadata.settings, name, value);
}

int gctop_explain(const char *reason, const char *meaning)
{
    return define(&library.agent.metadata.glossary, reason, meaning);
}

gctop_gauge *gctop_gauge_add(const struct gctop_field *field)
{
    library_start();
    pthread_mutex_lock(&library.mutex);
    gctop_gauge *gauge = metadata_add_gauge(&library.agent.metadata, field);
    pthread_mutex_unlock(&library.mutex);
    return gauge;
}

void gctop_offer_deep(const char *adds, const char *cost)
{
    static char copies[2][MAX_TEXT_BYTES];
    if (!library_lock_to_declare())
        return;
    library.agent.deep.adds = library_copy_text(copies[0], adds);
    library.agent.deep.cost = library_copy_text(copies[1], cost);
    pthread_mutex_unlock(&library.mutex);
}

int gctop_describe_collector(enum gctop_scope pauses_stop, const char *explicit_reason)
{
    static char copy[MAX_TEXT_BYTES];
    if (!library_lock_to_declare())
        return -EBUSY;
    library.agent.pauses_stop_one_heap = pauses_stop == GCTOP_ONE_HEAP;
    library.agent.explicit_reason = library_copy_text(copy, explicit_reason);
    if (pauses_stop == GCTOP_ONE_HEAP)
        collector_knows(&library.collector, KNOWS_STOPPED);
    pthread_mutex_unlock(&library.mutex);
    return 0;
}

int gctop_table_column(gctop_table *table, const struct gctop_field *field)
{
    if (!table)
        return -EINVAL;
    int column = library_add_column(rows_served(table), FIRST_ROW_NUMBER + MAX_ROW_NUMBERS, field);
    return column < 0 ? column : column - FIRST_ROW_NUMBER;
}

int gctop_heap_column(const struct gctop_field *field)
{
    return gctop_table_column(rows_table(TABLE_HEAPS), field);
}

/* A prefix and an underscore keep it apart from the other members of a snapshot, but for these. */
static bool is_table_name(const char *name)
{
    static const char *const reserved[] = {"lock_classes", "lock_owners", "uptime_ns",
                                           "memory_ranges"};
    for (size_t i = 0; i < LENGTH(reserved); i++)
        if (strcmp(name, reserved[i]) == 0)
            return false;
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return *name >= 'a' && !name[length] && length <= 32 && strchr(name, '_') &&
           !strstr(name, "_by_");
}

/* The id for a new table of that name, or a negative errno. */
static int vacant_table(const char *name)
{
    for (int id = TABLE_OWN; id < TABLE_RANKED; id++) {
        if (!library.agent.tables[id])
            return id;
        if (strcmp(library.agent.tables[id]->name, name) == 0)
            return -EEXIST;
    }
    return -ENOSPC;
}

gctop_table *gctop_table_add(const char *name, const char *title, const char *pane)
{
    static char copies[MAX_OWN_TABLES][3][MAX_TEXT_BYTES];
    bool valid = name && is_table_name(name);
    if (!valid || !library_lock_to_declare()) {
        errno = valid ? EBUSY : EINVAL;
        return NULL;
    }
    int id = vacant_table(name);
    gctop_table *table = id < 0 ? NULL : rows_table(id);
    if (table) {
        struct table *served = rows_served(table);
        served->name = library_copy_text(copies[id - TABLE_OWN][0], name);
        served->title = library_copy_text(copies[id - TABLE_OWN][1], title);
        served->pane = library_copy_text(copies[id - TABLE_OWN][2], pane);
        library.agent.tables[id] = served;
    }
    pthread_mutex_unlock(&library.mutex);
    if (!table)
        errno = -id;
    return table;
}
