/* One page for a ticket. */
#ifndef PRINT_REPORT_H
#define PRINT_REPORT_H

#include "ui/format/text.h"
#include "ui/print/print.h"

/* `totals` is as period_close gives it. */
void report_print(const struct printer *printer, const struct sample *totals);
/* "ruby 3.3.6  pid 4242  puma", and "4.2s, from its start to TIME". */
void report_identity(char out[static TEXT_BYTES], const struct sample *totals);
void report_period(char out[static TEXT_BYTES], const struct sample *totals);

#endif
