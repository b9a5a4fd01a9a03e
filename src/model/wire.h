/*
 * The model's values as JSON, and back. Only the places where JSON comes in or goes out use this:
 * decoding and encoding, recordings, and the JSON printer.
 */
#ifndef MODEL_WIRE_H
#define MODEL_WIRE_H

#include <jansson.h>

#include "src/base/problem.h"
#include "src/model/advice.h"
#include "src/model/schema.h"

/* The JSON object on a line, or NULL. The problem reads on from the agent's name: "sent ...". */
json_t *wire_parse(const char *line, size_t size, struct problem *problem);
/* A member of an object: NAN, NULL or false if it is missing or of another type. */
double wire_number(const json_t *object, const char *key);
const char *wire_text(const json_t *object, const char *key);
bool wire_flag(const json_t *object, const char *key);
/* Whether a hello is that of a tree's sum. */
bool wire_is_tree(const json_t *hello);
/* The object under a key, which is made if need be. */
json_t *wire_object(json_t *object, const char *key);
/* The members of an object that are strings. */
struct pairs wire_to_pairs(const json_t *object, struct arena *arena);

/* An unknown cell if the value is not of the column's type. */
struct cell wire_to_cell(const struct column *column, const json_t *value);
/* Leaves out each value of a wrong type, and gives its column in `wrong` unless that is NULL. */
struct row *wire_to_row(const struct table *table, const json_t *object,
                        const struct column **wrong);
/* Those that the schema has no table or column for are left out. */
void wire_to_selections(const json_t *array, struct schema *schema, struct selections *selections);
/* Empty unless every piece is well formed. */
struct advice_list wire_to_advice(const json_t *array, const struct schema *schema);

/* These return a new reference. What is unknown is null. */
json_t *wire_of_cell(struct cell cell);
json_t *wire_of_number(double number);
/* Bytes that are not UTF-8, as a command line may have, become '?'. */
json_t *wire_of_text(const char *text);
/* The known cells alone. */
json_t *wire_of_row(const struct row *row);
/* The same with "table" and any "group", which say where it is from. */
json_t *wire_of_named_row(const struct row *row);
json_t *wire_of_selections(const struct selections *selections);
json_t *wire_of_piece(const struct advice *piece);
json_t *wire_of_advice(const struct advice_list *advice);

#endif
