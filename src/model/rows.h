/* Reading the JSON that samples are made of. An unknown number is NAN, an unknown text NULL. */
#ifndef MODEL_ROWS_H
#define MODEL_ROWS_H

#include <jansson.h>
#include <math.h>

#include "src/model/tables.h"

enum { ROW_KEY_BYTES = 1024 };

double field_number(const json_t *object, const char *key);
const char *field_text(const json_t *object, const char *key);
bool field_is(const json_t *object, const char *key, const char *text);
bool field_true(const json_t *object, const char *key);
/* Sets a derived number, to three decimals; NAN becomes null. */
void field_set(json_t *object, const char *key, double number);
/* The object under a key, made if need be. */
json_t *field_object(json_t *object, const char *key);
/* a + sign * b, exact for integers, and element by element for histograms. A new reference. */
json_t *value_add(const json_t *a, const json_t *b, int sign);

/* The identifying fields of a row as one string, in `key`. */
const char *rows_key(enum table_id table, const json_t *row, char key[ROW_KEY_BYTES]);
/* Those fields as a new object. */
json_t *rows_identity(enum table_id table, const json_t *row);
/* A new object of the rows by their keys. */
json_t *rows_index(enum table_id table, const json_t *rows);
/* The row that has the same identity, or NULL. */
json_t *rows_find(enum table_id table, const json_t *rows, const json_t *identity);

/* Whether a list such as "malloc, oldgen" has this word. */
bool rows_lists(const char *list, const char *word);

/* The upper edge of the bucket below which this share (0.99) of a histogram lies, or NAN. */
double hist_percentile_ns(const json_t *hist, double share);
double hist_total(const json_t *hist);

#endif
