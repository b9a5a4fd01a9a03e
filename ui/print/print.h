/* The batch formats. */
#ifndef PRINT_PRINT_H
#define PRINT_PRINT_H

#include <stdio.h>

#include "src/model/query.h"

struct printer {
    FILE *out;
    const struct query *query;
    int width;
    const struct schema *headed; /* whose columns a CSV file has; to be released */
    int error;                   /* the errno of a write that failed */
};

struct format {
    const char *name;
    size_t default_limit;
    void (*sample)(struct printer *printer, const struct sample *sample);
    /* Rows of TABLE_TARGETS. */
    void (*targets)(struct printer *printer, const struct rows *rows);
};

extern const struct format text_format, json_format, csv_format;

/* Whether --pane names this table, or the pane that it is in. */
bool print_is_chosen(const struct printer *printer, const struct table *table);
bool print_advice_is_chosen(const struct printer *printer);
/* The parts of the text format. */
void print_text_summary(const struct printer *printer, const struct sample *sample);
void print_text_advice(const struct printer *printer, const struct sample *sample);
/* Of the tables that share `deep_offered`, only the first that lacks --deep says what it adds. */
void print_text_table(const struct printer *printer, const struct sample *sample,
                      enum table_id table, bool *deep_offered);

#endif
