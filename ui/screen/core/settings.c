#include "ui/screen/core/settings.h"

#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "ui/format/text.h"

#define SEPARATORS " \t,"

struct reading {
    struct settings *settings;
    struct options *options;
    const struct schema *schema;
    FILE *file;
    int line, bad_line;
    struct problem *problem;
};

static int choose(const char *value, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(value, words[i]) == 0)
            return (int)i;
    return -1;
}

static bool read_switch(struct reading *reading, const char *value, bool *on)
{
    static const char *const words[] = {"no", "yes", "off", "on", "false", "true", "0", "1"};
    int choice = choose(value, words, LENGTH(words));
    *on = choice % 2 == 1;
    return choice >= 0 || problem_set(reading->problem, "takes yes or no, not \"%s\"", value);
}

/* It is checked even where the command line overrides it. */
static bool set_option(struct reading *reading, const char *name, const char *value)
{
    struct options overridden = {0};
    return options_set(options_given(reading->options, name) ? &overridden : reading->options, name,
                       value, reading->problem);
}

static bool set_interval(struct reading *reading, char *value)
{
    return set_option(reading, "delay", value);
}

static bool set_group(struct reading *reading, char *value)
{
    return set_option(reading, "group", value);
}

static bool set_sort(struct reading *reading, char *value)
{
    for (char *field, *rest = value; (field = strtok_r(rest, SEPARATORS, &rest));) {
        struct query alone = {0};
        query_sort_by(&alone, field);
        if (!query_is_runtime_specific(&alone) &&
            !query_check(&alone, reading->schema, reading->problem))
            return problem_set(reading->problem, "has no field \"%s\"; gctop(1) lists them", field);
        set_option(reading, "sort", field);
    }
    return true;
}

static bool set_colours(struct reading *reading, char *value)
{
    static const char *const themes[] = {"auto", "dark", "light", "none"};
    int choice = choose(value, themes, LENGTH(themes));
    reading->settings->theme = choice < 0 ? THEME_ANY : (enum theme)choice;
    return choice >= 0 ||
           problem_set(reading->problem, "takes auto, dark, light or none, not \"%s\"", value);
}

static bool set_ascii(struct reading *reading, char *value)
{
    bool on, valid = read_switch(reading, value, &on);
    if (on)
        text_use_ascii();
    return valid;
}

static bool set_mouse(struct reading *reading, char *value)
{
    bool on, valid = read_switch(reading, value, &on);
    reading->settings->no_mouse = !on;
    return valid;
}

static bool set_columns(struct reading *reading, const char *name, char *value)
{
    enum table_id id = table_builtin_named(name);
    if (!id || !table_builtin(id)->default_sort)
        return problem_set(reading->problem,
                           "is no table; try heaps, reasons, phases, locks or threads");
    char *list = reading->settings->columns[table_builtin(id)->family];
    *list = '\0';
    for (char *field, *rest = value; (field = strtok_r(rest, SEPARATORS, &rest));) {
        const struct column *column = table_column_named(table_builtin(id), field);
        size_t length = strlen(list);
        if (!column && !strchr(field, '.'))
            return problem_set(reading->problem, "has no column \"%s\"; gctop(1) lists them",
                               field);
        if ((size_t)snprintf(list + length, SETTING_BYTES - length, " %s ",
                             column ? column->key : field) >= SETTING_BYTES - length)
            return problem_set(reading->problem, "has too many columns");
    }
    return true;
}

static bool apply(struct reading *reading, const char *section, const char *name, char *value)
{
    static const struct {
        const char *name;
        bool (*set)(struct reading *reading, char *value);
    } known[] = {{"interval", set_interval}, {"sort", set_sort},      {"group", set_group},
                 {"colours", set_colours},   {"colors", set_colours}, {"ascii", set_ascii},
                 {"mouse", set_mouse}};
    if (strcasecmp(section, "columns") == 0)
        return set_columns(reading, name, value);
    if (*section)
        return problem_set(reading->problem, "is under [%s], and the only section is [columns]",
                           section);
    for (size_t i = 0; i < LENGTH(known); i++)
        if (strcasecmp(name, known[i].name) == 0)
            return known[i].set(reading, value);
    return problem_set(reading->problem, "is no setting; there are interval, sort, group, colours, "
                                         "ascii, mouse and [columns]");
}

static int on_setting(void *context, const char *section, const char *name, const char *typed)
{
    struct reading *reading = context;
    char *copy = must(strndup(typed, strcspn(typed, "#"))), *value = copy + strspn(copy, "\"'");
    for (size_t end = strlen(value); end && strchr(" \t\"'", value[end - 1]); end--)
        value[end - 1] = '\0';
    if (!reading->bad_line && !apply(reading, section, name, value)) {
        reading->bad_line = reading->line;
        problem_set(reading->problem, "%s %s", name, reading->problem->text);
    }
    free(copy);
    return !reading->bad_line;
}

/* The next byte, with any line ending as a newline, and a no-break space as a space. */
static int next_byte(FILE *file)
{
    int byte = getc(file), second = byte == '\r' || byte == 0xc2 ? getc(file) : EOF;
    if (byte == 0xc2 && second == 0xa0)
        return ' ';
    if (second != '\n' || byte != '\r')
        ungetc(second, file);
    return byte == '\r' ? '\n' : byte;
}

/* inih would take an indented line as more of the one before, and a long one as two. */
static char *next_line(char *line, int size, void *context)
{
    struct reading *reading = context;
    int length = 0, byte = EOF;
    reading->line++;
    while (!reading->bad_line && (byte = next_byte(reading->file)) != EOF && byte != '\n') {
        if (!byte || (length == size - 2 && !strchr("#;", *line))) {
            problem_set(reading->problem,
                        byte ? "it is too long"
                             : "it has a NUL byte: save the file as UTF-8, not UTF-16");
            reading->bad_line = reading->line;
        } else if (length < size - 2 && (length || (byte != ' ' && byte != '\t'))) {
            line[length++] = (char)byte;
        }
    }
    line[length] = '\0';
    return reading->bad_line || (byte == EOF && !length) ? NULL : line;
}

static bool read_file(struct reading *reading, const char *path)
{
    reading->file = fopen(path, "re");
    if (!reading->file)
        return errno == ENOENT || errno == ENOTDIR || errno == EACCES ||
               problem_set(reading->problem, "cannot read %s: %s", path, strerror(errno));
    int line = ini_parse_stream(next_line, reading, on_setting, reading);
    fclose(reading->file);
    if (line && line != reading->bad_line)
        return problem_set(reading->problem, "%s, line %d: expected NAME = VALUE", path, line);
    return !reading->bad_line || problem_set(reading->problem, "%s, line %d: %s", path,
                                             reading->bad_line, reading->problem->text);
}

bool settings_load(struct settings *settings, struct options *options, struct problem *problem)
{
    const char *base = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME"),
               *no_colour = getenv("NO_COLOR");
    char *path = base && *base ? must_format("%s/gctop/config", base)
                               : must_format("%s/.config/gctop/config", home ? home : "");
    struct reading reading = {
        .settings = settings, .options = options, .schema = schema_new(), .problem = problem};
    bool loaded = read_file(&reading, path);
    if (no_colour && *no_colour)
        settings->theme = THEME_NONE;
    schema_release(reading.schema);
    free(path);
    return loaded;
}
