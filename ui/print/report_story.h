/* The parts of a report that tell how things went, and not just what they came to. */
#ifndef PRINT_REPORT_STORY_H
#define PRINT_REPORT_STORY_H

#include "ui/print/print.h"

/* The first, the peak and the last of each figure that moved. */
void report_print_movements(const struct printer *printer, const struct sample *totals);
/* The top rows of each table that has something to say, at its worst moment if it had one. */
void report_print_tables(const struct printer *printer, const struct sample *totals);

#endif
