/* Two periods side by side. */
#ifndef PRINT_DIFF_H
#define PRINT_DIFF_H

#include "ui/print/print.h"

struct diff_side {
    const char *path;
    const struct sample *totals;
};

void diff_print_text(const struct printer *printer, const struct diff_side sides[2]);
void diff_print_json(const struct printer *printer, const struct diff_side sides[2]);

#endif
