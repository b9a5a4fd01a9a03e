#include "src/model/rows.h"

#include <string.h>

double field_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *field_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool field_is(const json_t *object, const char *key, const char *text)
{
    const char *value = field_text(object, key);
    return value && text && strcmp(value, text) == 0;
}

bool field_true(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

void field_set(json_t *object, const char *key, double number)
{
    double rounded = round(number * 1000) / 1000;
    bool whole = rounded == floor(rounded) && fabs(rounded) < 9e18;
    json_object_set_new_nocheck(object, key,
                                !isfinite(rounded) ? json_null()
                                : whole            ? json_integer((json_int_t)rounded)
                                                   : json_real(rounded));
}

json_t *field_object(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *value_add(const json_t *a, const json_t *b, int sign)
{
    if (json_is_array(a) || json_is_array(b)) {
        json_t *sum = json_array();
        for (size_t i = 0; i < json_array_size(a) || i < json_array_size(b); i++)
            json_array_append_new(sum, value_add(json_array_get(a, i), json_array_get(b, i), sign));
        return sum;
    }
    json_int_t x = json_integer_value(a), y = json_integer_value(b), sum;
    if (!json_is_real(a) && !json_is_real(b) &&
        !(sign < 0 ? __builtin_sub_overflow(x, y, &sum) : __builtin_add_overflow(x, y, &sum)))
        return json_integer(sum);
    double real = json_number_value(a) + sign * json_number_value(b);
    return isfinite(real) ? json_real(real) : json_null();
}

const char *rows_key(enum table_id table, const json_t *row, char key[ROW_KEY_BYTES])
{
    char *end = key;
    for (size_t i = 0; i < 2 && tables[table].identity[i]; i++) {
        const json_t *value = json_object_get(row, tables[table].identity[i]);
        const char *text = json_string_value(value);
        if (text)
            end = mempcpy(end, text, strnlen(text, ROW_KEY_BYTES / 2 - 2));
        else
            end += snprintf(end, 24, "%lld", json_integer_value(value));
        *end++ = '\x1f';
    }
    *end = '\0';
    return key;
}

json_t *rows_identity(enum table_id table, const json_t *row)
{
    json_t *identity = json_object();
    for (size_t i = 0; i < 2 && tables[table].identity[i]; i++)
        json_object_set(identity, tables[table].identity[i],
                        json_object_get(row, tables[table].identity[i]));
    return identity;
}

json_t *rows_index(enum table_id table, const json_t *rows)
{
    json_t *index = json_object(), *row;
    size_t i;
    char key[ROW_KEY_BYTES];
    json_array_foreach (rows, i, row)
        json_object_set_nocheck(index, rows_key(table, row, key), row);
    return index;
}

json_t *rows_find(enum table_id table, const json_t *rows, const json_t *identity)
{
    json_t *row;
    size_t i;
    char wanted[ROW_KEY_BYTES], key[ROW_KEY_BYTES];
    rows_key(table, identity, wanted);
    json_array_foreach (rows, i, row)
        if (identity && strcmp(rows_key(table, row, key), wanted) == 0)
            return row;
    return NULL;
}

bool rows_lists(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; *word && (at = strstr(at, word)); at++)
        if ((at == list || (at >= list + 2 && at[-2] == ',')) && (!at[length] || at[length] == ','))
            return true;
    return false;
}

double hist_total(const json_t *hist)
{
    double total = 0;
    for (size_t i = 0; i < json_array_size(hist); i++)
        total += json_number_value(json_array_get(hist, i));
    return total;
}

double hist_percentile_ns(const json_t *hist, double share)
{
    double total = hist_total(hist), below = 0;
    for (size_t i = 0; total > 0 && i < json_array_size(hist); i++) {
        below += json_number_value(json_array_get(hist, i));
        if (below >= total * share)
            return ldexp(2, (int)i);
    }
    return NAN;
}
