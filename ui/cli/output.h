/* Where a command prints: standard output, or the file of -o, which is kept until it is needed. */
#ifndef UI_CLI_OUTPUT_H
#define UI_CLI_OUTPUT_H

#include "ui/options/options.h"

/* Checks that the file can be written, and changes nothing in it. False, with a message printed. */
bool output_prepare(struct printer *printer, struct options *options);
/* Before the first print: empties the file. False, with the printer's `error` set. */
bool output_begin(struct printer *printer, const struct options *options);
/* Prints what the printer's `error` means, and returns 1. */
int output_fail(const struct printer *printer, const struct options *options);
/* Flushes and closes it. Returns the status, or 1 with a message if something was not written. */
int output_close(struct printer *printer, const struct options *options, int status);

#endif
