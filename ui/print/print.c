#include "ui/print/print.h"

#include <string.h>

/* "gc" is the pane of reasons, phases and recent collections. The table `gc` is "summary". */
bool print_is_chosen(const struct printer *printer, const struct table *table)
{
    const char *pane = printer->query->pane;
    if (strcasecmp(pane, "gc") == 0)
        return table->id < TABLE_AGENT && table->pane && strcmp(table->pane, "gc") == 0;
    return strcasecmp(pane, table->id == TABLE_GC ? "summary" : table->name) == 0;
}

bool print_advice_is_chosen(const struct printer *printer)
{
    return strcasecmp(printer->query->pane, "advice") == 0;
}
