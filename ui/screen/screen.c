#include "ui/screen/screen.h"

#include "ui/text.h"

int screen_run(struct options *options)
{
    (void)options;
    return text_fail(1, "the screen is not built yet; use -b");
}
