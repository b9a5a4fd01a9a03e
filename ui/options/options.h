/* The command line. One table of options feeds the parser and --help. */
#ifndef UI_OPTIONS_OPTIONS_H
#define UI_OPTIONS_OPTIONS_H

#include <stdint.h>
#include <stdio.h>

#include "src/source/source.h"
#include "ui/print/print.h"

enum { EXIT_USAGE = 2 };

struct options {
    char **arguments; /* all of them, from the one that is passed over */
    char **operands;
    int operand_count;
    /* With the command after `--`, the first operand as its target, and `query`. */
    struct source_settings source;
    struct query query;
    const struct format *format;
    unsigned tables; /* as in struct printer */
    const char *output, *listen, *monitor, *processes;
    int64_t max_bytes;
    bool batch, overwrite, help, version;
    uint64_t given; /* a bit for each option */
};

/* `allowed` lists long names, as " delay sort ". `argv[0]` is passed over. */
bool options_parse(struct options *options, int argc, char **argv, const char *allowed,
                   struct problem *problem);
bool options_given(const struct options *options, const char *name);
/* Sets one by its long name, as the settings file does. */
bool options_set(struct options *options, const char *name, const char *value,
                 struct problem *problem);
void options_describe(FILE *out, const char *allowed);

#endif
