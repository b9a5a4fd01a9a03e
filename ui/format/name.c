#include "ui/format/name.h"

#include <string.h>

#include "src/base/code_name.h"

static int cut_middle(char out[static TEXT_BYTES], const char *name, int width)
{
    char joined[2 * TEXT_BYTES], end[TEXT_BYTES];
    int end_cells = text_fit_end(end, name, (width + 2) / 2);
    snprintf(joined, sizeof joined, "%.*s%s", (int)text_prefix_bytes(name, width - end_cells), name,
             end);
    return text_fit(out, joined, width);
}

int name_fit(char out[static TEXT_BYTES], const char *name, int width)
{
    char shorter[TEXT_BYTES];
    if (width < 4 || text_width(name) <= width)
        return text_fit(out, name, width);
    if (strlen(name) < sizeof shorter)
        name = code_name_shorten(shorter, sizeof shorter, name, width);
    /* With no symbol, the module says more than the offset. */
    if (text_width(name) <= width || strstr(name, "+0x"))
        return text_fit(out, name, width);
    return cut_middle(out, name, width);
}
