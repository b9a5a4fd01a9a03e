/* The command line. One table of options feeds the parser, --help and completion. */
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
    const char *output, *listen, *monitor, *processes;
    int64_t max_bytes;
    bool batch, overwrite, help, version;
    uint64_t given; /* a bit for each option */
};

struct option_row {
    const char *name;
    char letter;
    const char *argument, *help; /* one with no help is for gctop's own use */
    /* Returns NULL, or what the value should have been. Without it, `field` is set. */
    const char *(*apply)(struct options *options, const char *value);
    size_t field;
    /* Optional: the values to offer, by index, and then NULL. */
    const char *(*choice)(size_t index);
};

/* It ends with a row that has no name. */
extern const struct option_row option_rows[];

/* `allowed` lists long names, as " delay sort ". `argv[0]` is passed over. */
bool options_parse(struct options *options, int argc, char **argv, const char *allowed,
                   struct problem *problem);
bool options_allow(const char *allowed, const struct option_row *row);
bool options_given(const struct options *options, const char *name);
/* Sets one by its long name, as the settings file does. */
bool options_set(struct options *options, const char *name, const char *value,
                 struct problem *problem);
void options_describe(FILE *out, const char *allowed);

#endif
