#include "src/model/column.h"

#include <string.h>

#include "src/base/problem.h"

#define COLUMN_KEY(constant, key) [constant] = (key),
static const char *const keys[COL_OTHER] = {COLUMN_KEYS(COLUMN_KEY)};

static const char *const unit_names[] = {[UNIT_TEXT] = "text",
                                         [UNIT_STACK] = "stack",
                                         [UNIT_BYTES] = "bytes",
                                         [UNIT_NS] = "ns",
                                         [UNIT_PERCENT] = "percent"};

enum column_id column_id_of(const char *key)
{
    for (enum column_id id = COL_NONE + 1; id < COL_OTHER; id++)
        if (strcmp(keys[id], key) == 0)
            return id;
    return COL_NONE;
}

const char *column_key(enum column_id id)
{
    return id < COL_OTHER ? keys[id] : NULL;
}

bool column_is_sent(const struct column *column)
{
    return column->kind < RATE;
}

enum column_id column_basis(const struct column *column)
{
    return column->kind == RATE || column->kind == SLOPE ? column->of : column->id;
}

enum unit unit_named(const char *name)
{
    for (enum unit unit = 0; name && unit < LENGTH(unit_names); unit++)
        if (unit_names[unit] && strcmp(name, unit_names[unit]) == 0)
            return unit;
    return UNIT_COUNT;
}

const char *unit_name(enum unit unit)
{
    return unit < LENGTH(unit_names) && unit_names[unit] ? unit_names[unit] : "count";
}
