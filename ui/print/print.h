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
    struct folded *folded;
    int error; /* the errno of a write that failed */
};

struct format {
    const char *name;
    size_t default_limit;
    void (*sample)(struct printer *printer, const struct sample *sample);
    /* Rows of TABLE_TARGETS. NULL in a format that cannot list them. */
    void (*targets)(struct printer *printer, const struct rows *rows);
};

extern const struct format text_format, json_format, csv_format, folded_format;

void print_forget_folded(struct printer *printer);

/* Whether --pane names this table, or the pane that it is in. */
bool print_is_chosen(const struct printer *printer, const struct table *table);
bool print_advice_is_chosen(const struct printer *printer);
/* The parts of the text format. */
void print_text_summary(const struct printer *printer, const struct sample *sample);
void print_text_advice(const struct printer *printer, const struct sample *sample);
/*
 * `moment` goes into the title, and may be "". Of the tables that share `deep_offered`, only the
 * first that lacks --deep says what it adds.
 */
void print_text_table(const struct printer *printer, const struct sample *sample,
                      enum table_id table, const char *moment, bool *deep_offered);

#endif
