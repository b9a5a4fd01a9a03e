/* The parts of the JSON format. Each returns a new reference. */
#ifndef PRINT_JSON_H
#define PRINT_JSON_H

#include "src/model/wire.h"
#include "ui/print/print.h"

/* Every table of a sample under its own name, with every row, in the agent's order. */
json_t *print_json_whole(const struct sample *sample);
json_t *print_json_period(const struct sample *totals);
/* Takes over the value. */
void print_json_line(FILE *out, json_t *value);

#endif
