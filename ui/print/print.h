/* The batch formats. */
#ifndef PRINT_PRINT_H
#define PRINT_PRINT_H

#include <stdio.h>

#include "src/model/query.h"

/* Among a printer's tables, the advice. */
enum { PRINT_ADVICE = 1 << TABLE_COUNT };

struct printer {
    FILE *out;
    const struct query *query;
    /* A bit for each table wanted, by its family; 0 for the format's own choice. */
    unsigned tables;
    int width;
    struct schema *headed; /* whose columns a CSV file has */
    int error;             /* the errno of a write that failed */
};

struct format {
    const char *name;
    size_t default_limit;
    void (*sample)(struct printer *printer, const struct sample *sample);
    /* Rows of TABLE_TARGETS. */
    void (*targets)(struct printer *printer, const json_t *rows);
};

extern const struct format text_format, json_format, csv_format;

/* The object that JSON prints for a sample. A new reference. */
json_t *print_json_object(const struct printer *printer, const struct sample *sample);
void print_json_line(FILE *out, const json_t *value);
/* The parts of the text format. */
void print_text_summary(const struct printer *printer, const struct sample *sample);
void print_text_advice(const struct printer *printer, const struct sample *sample);
/* Of the tables that share `deep_offered`, only the first that lacks --deep says what it adds. */
void print_text_table(const struct printer *printer, const struct sample *sample,
                      enum table_id table, bool *deep_offered);

#endif
