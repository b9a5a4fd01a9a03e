#include "runtime/probe/request.h"

#include <string.h>

#include "runtime/probe/scan.h"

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

static enum table_id read_table(struct scan *scan)
{
    const char *name = scan_text(scan);
    enum table_id table = 0;
    while (table < TABLE_COUNT && !is(name, table_names[table]))
        table++;
    return table;
}

static void read_identity_member(struct scan *scan, const char *key, struct identity *identity)
{
    if (is(key, "id"))
        identity->id = scan_text(scan);
    else if (is(key, "class"))
        identity->lock_class = scan_text(scan);
    else if (is(key, "owner"))
        identity->owner = scan_text(scan);
    else
        scan_skip(scan);
}

static void read_kept(struct scan *scan, struct selection *selection)
{
    while (scan_element(scan)) {
        struct identity identity = {0};
        if (scan_enter(scan, '{'))
            for (const char *key; (key = scan_member(scan));)
                read_identity_member(scan, key, &identity);
        if (selection->kept_count < MAX_KEPT)
            selection->kept[selection->kept_count++] = identity;
    }
}

static void read_selection(struct scan *scan, struct selection *selection)
{
    for (const char *key; (key = scan_member(scan));) {
        if (is(key, "table")) {
            selection->table = read_table(scan);
        } else if (is(key, "group")) {
            const char *name = scan_text(scan);
            selection->group = is(name, "class")   ? BY_CLASS
                               : is(name, "owner") ? BY_OWNER
                                                   : BY_INSTANCE;
        } else if (is(key, "sort")) {
            selection->sort = scan_text(scan);
        } else if (is(key, "per")) {
            selection->per = scan_text(scan);
        } else if (is(key, "filter")) {
            selection->filter = scan_text(scan);
        } else if (is(key, "by")) {
            selection->by_growth = is(scan_text(scan), "growth");
        } else if (is(key, "ascending")) {
            selection->ascending = scan_true(scan);
        } else if (is(key, "limit")) {
            uint64_t limit = scan_number(scan, DEFAULT_LIMIT);
            selection->limit = limit < MAX_LIMIT ? limit : MAX_LIMIT;
        } else if (is(key, "keep")) {
            if (scan_enter(scan, '['))
                read_kept(scan, selection);
        } else {
            read_identity_member(scan, key, &selection->within);
        }
    }
    if (selection->table != TABLE_LOCKS)
        selection->group = BY_INSTANCE;
}

static void read_selections(struct scan *scan, struct request *request)
{
    request->selection_count = 0;
    while (scan_element(scan)) {
        struct selection selection = {.table = TABLE_COUNT, .limit = DEFAULT_LIMIT};
        if (scan_enter(scan, '{'))
            read_selection(scan, &selection);
        if (selection.table < TABLE_RANKED && request->selection_count < MAX_SELECTIONS)
            request->selections[request->selection_count++] = selection;
    }
}

static void read_detail(struct scan *scan, struct request *request)
{
    for (const char *key; (key = scan_member(scan));) {
        if (is(key, "table"))
            request->detail_table = read_table(scan);
        else
            read_identity_member(scan, key, &request->detail);
    }
}

static void read_poll(struct scan *scan, struct request *request)
{
    for (const char *key; (key = scan_member(scan));) {
        if (is(key, "passive")) {
            request->passive = scan_true(scan);
        } else if (is(key, "deep")) {
            request->deep = scan_true(scan);
        } else if (is(key, "since")) {
            request->since = scan_number(scan, 0);
        } else if (is(key, "recent_limit")) {
            request->recent_limit = scan_number(scan, UINT64_MAX);
        } else if (is(key, "select")) {
            if (scan_enter(scan, '['))
                read_selections(scan, request);
        } else if (is(key, "detail")) {
            if (scan_enter(scan, '{'))
                read_detail(scan, request);
        } else {
            scan_skip(scan);
        }
    }
}

const char *request_parse(struct request *request, char *line)
{
    struct scan scan = {.at = line};
    request_init(request);
    if (scan_finished(&scan))
        return NULL;
    bool object = scan_enter(&scan, '{');
    for (const char *key; object && (key = scan_member(&scan));) {
        if (!is(key, "poll"))
            scan_skip(&scan);
        else if (scan_enter(&scan, '{'))
            read_poll(&scan, request);
    }
    if (object && scan_finished(&scan))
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
