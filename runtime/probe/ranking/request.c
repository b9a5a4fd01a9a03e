#include "runtime/probe/ranking/request.h"

#include <string.h>

#include "runtime/probe/base/json_reader.h"

static bool is(const char *text, const char *word)
{
    return text && strcmp(text, word) == 0;
}

void request_init(struct request *request)
{
    *request = (struct request){.detail_table = TABLE_COUNT, .recent_limit = UINT64_MAX};
    for (enum table_id table = 0; table < TABLE_RANKED; table++)
        request->selections[request->selection_count++] =
            (struct selection){.table = table, .limit = DEFAULT_LIMIT};
    request->selections[request->selection_count++] =
        (struct selection){.table = TABLE_LOCKS, .group = BY_OWNER, .limit = DEFAULT_LIMIT};
}

static enum table_id read_table(struct json_reader *reader, const struct table *const *tables)
{
    const char *name = json_read_text(reader);
    enum table_id table = 0;
    while (table < TABLE_COUNT && !(name && is(table_name(tables, table), name)))
        table++;
    return table;
}

/* Sets the selection's grouping, or returns false if its table has none of that name. */
static bool choose_grouping(struct selection *selection, const char *name)
{
    bool of_locks = selection->table == TABLE_LOCKS;
    selection->group = of_locks && is(name, "class")   ? BY_CLASS
                       : of_locks && is(name, "owner") ? BY_OWNER
                                                       : BY_INSTANCE;
    return selection->group != BY_INSTANCE || !name || is(name, "instance");
}

static void read_identity_member(struct json_reader *reader, const char *key,
                                 struct identity *identity)
{
    if (is(key, "id"))
        identity->id = json_read_text(reader);
    else if (is(key, "class"))
        identity->lock_class = json_read_text(reader);
    else if (is(key, "owner"))
        identity->owner = json_read_text(reader);
    else
        json_skip(reader);
}

static void read_kept(struct json_reader *reader, struct selection *selection)
{
    while (json_next_element(reader)) {
        struct identity identity = {0};
        if (json_enter(reader, '{'))
            for (const char *key; (key = json_next_key(reader));)
                read_identity_member(reader, key, &identity);
        if (selection->kept_count < MAX_KEPT)
            selection->kept[selection->kept_count++] = identity;
    }
}

/* False for a selection that this agent does not know. */
static bool read_selection(struct json_reader *reader, struct selection *selection,
                           const struct table *const *tables)
{
    const char *group = NULL;
    for (const char *key; (key = json_next_key(reader));) {
        if (is(key, "table")) {
            selection->table = read_table(reader, tables);
        } else if (is(key, "group")) {
            group = json_read_text(reader);
        } else if (is(key, "sort")) {
            selection->sort = json_read_text(reader);
        } else if (is(key, "per")) {
            selection->per = json_read_text(reader);
        } else if (is(key, "filter")) {
            selection->filter = json_read_text(reader);
        } else if (is(key, "by")) {
            selection->by_growth = is(json_read_text(reader), "growth");
        } else if (is(key, "ascending")) {
            selection->ascending = json_read_true(reader);
        } else if (is(key, "limit")) {
            uint64_t limit = json_read_number(reader, DEFAULT_LIMIT);
            selection->limit = limit < MAX_LIMIT ? limit : MAX_LIMIT;
        } else if (is(key, "keep")) {
            if (json_enter(reader, '['))
                read_kept(reader, selection);
        } else {
            read_identity_member(reader, key, &selection->within);
        }
    }
    return selection->table < TABLE_RANKED && choose_grouping(selection, group);
}

static void read_selections(struct json_reader *reader, struct request *request,
                            const struct table *const *tables)
{
    request->selection_count = 0;
    while (json_next_element(reader)) {
        struct selection selection = {.table = TABLE_COUNT, .limit = DEFAULT_LIMIT};
        if (json_enter(reader, '{') && read_selection(reader, &selection, tables) &&
            request->selection_count < MAX_SELECTIONS)
            request->selections[request->selection_count++] = selection;
    }
}

static void read_detail(struct json_reader *reader, struct request *request,
                        const struct table *const *tables)
{
    for (const char *key; (key = json_next_key(reader));) {
        if (is(key, "table"))
            request->detail_table = read_table(reader, tables);
        else
            read_identity_member(reader, key, &request->detail);
    }
}

static void read_poll(struct json_reader *reader, struct request *request,
                      const struct table *const *tables)
{
    for (const char *key; (key = json_next_key(reader));) {
        if (is(key, "passive")) {
            request->passive = json_read_true(reader);
        } else if (is(key, "deep")) {
            request->deep = json_read_true(reader);
        } else if (is(key, "since")) {
            request->since = json_read_number(reader, 0);
        } else if (is(key, "recent_limit")) {
            request->recent_limit = json_read_number(reader, UINT64_MAX);
        } else if (is(key, "select")) {
            if (json_enter(reader, '['))
                read_selections(reader, request, tables);
        } else if (is(key, "detail")) {
            if (json_enter(reader, '{'))
                read_detail(reader, request, tables);
        } else {
            json_skip(reader);
        }
    }
}

const char *request_parse(struct request *request, char *line,
                          const struct table *const tables[TABLE_RANKED])
{
    struct json_reader reader = {.at = line};
    request_init(request);
    if (json_finished(&reader))
        return NULL;
    bool object = json_enter(&reader, '{');
    for (const char *key; object && (key = json_next_key(&reader));) {
        if (!is(key, "poll"))
            json_skip(&reader);
        else if (json_enter(&reader, '{'))
            read_poll(&reader, request, tables);
    }
    if (object && json_finished(&reader))
        return NULL;
    request_init(request);
    return "a poll is one JSON object on a line, such as {\"poll\":{}}";
}

bool request_wants(const struct request *request, enum table_id table)
{
    for (size_t i = 0; i < request->selection_count; i++) {
        const struct selection *selection = &request->selections[i];
        if (selection->table == table && (selection->limit || selection->kept_count))
            return true;
    }
    return request->detail_table == table;
}
