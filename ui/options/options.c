#include "ui/options/options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "src/runtimes/runtimes.h"
#include "ui/format/text.h"

static bool read_count(const char *text, long most, long *count)
{
    char *end;
    *count = strtol(text, &end, 10);
    return end > text && !*end && *count >= 1 && *count <= most;
}

static const char *set_count(struct options *options, const char *value)
{
    return read_count(value, INT32_MAX, &options->source.count) ? NULL : "a whole number from 1 up";
}

static const char *set_delay(struct options *options, const char *value)
{
    char *end;
    double seconds = strtod(value, &end);
    if (end == value || (*end && strcmp(end, "s") != 0) || !(seconds >= 0.01 && seconds <= 86400))
        return "seconds from 0.01 to 86400, such as 0.5";
    options->source.interval_ms = (unsigned)(seconds * 1000 + 0.5);
    return NULL;
}

static const struct format *const formats[] = {&text_format, &json_format, &csv_format,
                                               &folded_format};

static const char *format_choice(size_t index)
{
    return index < LENGTH(formats) ? formats[index]->name : NULL;
}

static const char *agent_choice(size_t index)
{
    static const char *const others[] = {OUTSIDE_AGENT, "none"};
    for (const struct runtime *const *runtime = runtimes; *runtime; runtime++)
        if ((*runtime)->agent && !index--)
            return (*runtime)->name;
    return index < LENGTH(others) ? others[index] : NULL;
}

static const char *pane_choice(size_t index)
{
    static const char *const others[] = {"overview", "summary", "advice"};
    for (enum table_id id = TABLE_NONE + 1; id < TABLE_TARGETS; id++)
        if (table_builtin(id)->family == id && !index--)
            return table_builtin(id)->name;
    return index < LENGTH(others) ? others[index] : NULL;
}

static const char *group_choice(size_t index)
{
    static char name[64];
    for (enum table_id id = TABLE_NONE + 1; id < TABLE_TARGETS; id++) {
        const struct table *table = table_builtin(id);
        if (!table->grouping || index--)
            continue;
        snprintf(name, sizeof name, "%s.%s", table_builtin(table->family)->name, table->grouping);
        return table->family == TABLE_LOCKS ? table->grouping : name;
    }
    return NULL;
}

static const char *set_format(struct options *options, const char *value)
{
    for (size_t i = 0; i < LENGTH(formats); i++) {
        if (strcasecmp(value, formats[i]->name) == 0) {
            options->format = formats[i];
            return NULL;
        }
    }
    return "text, json, csv or folded";
}

/* An agent can declare tables of its own, so the name is checked against its hello. */
static const char *set_pane(struct options *options, const char *value)
{
    size_t room = sizeof options->query.pane;
    const char *pane = strcasecmp(value, "overview") == 0 ? "" : value;
    return *value && (size_t)snprintf(options->query.pane, room, "%s", pane) < room
               ? NULL
               : "the name of a pane or a table, such as heaps, gc, locks, threads or advice";
}

static const char *set_sort(struct options *options, const char *value)
{
    query_sort_by(&options->query, value);
    return *value ? NULL : "a field, such as heap_bytes or locks.wait_ns";
}

static const char *set_group(struct options *options, const char *value)
{
    return query_group_by(&options->query, value)
               ? NULL
               : "class, instance or owner for locks; or heaps.name, heaps.parent, "
                 "heaps.application, stores.name or stores.owner";
}

static const char *set_filter(struct options *options, const char *value)
{
    size_t room = sizeof options->query.filter;
    return (size_t)snprintf(options->query.filter, room, "%s", value) < room ? NULL
                                                                             : "at most 255 bytes";
}

static const char *set_limit(struct options *options, const char *value)
{
    long limit;
    if (!read_count(value, MAX_LIMIT, &limit))
        return "a whole number from 1 to 10000";
    query_limit(&options->query, limit);
    return NULL;
}

static const char *set_processes(struct options *options, const char *value)
{
    long count;
    options->processes = value;
    return read_count(value, 2000000, &count) && count >= 8 ? NULL
                                                            : "a whole number from 8 to 2000000";
}

static const char *set_max_size(struct options *options, const char *value)
{
    static const char units[] = "kmgt";
    char *end;
    double bytes = strtod(value, &end);
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
        end += 1 + (end[1] == 'i');
    }
    if ((*end && strcasecmp(end, "b") != 0) || !(bytes >= 16384 && bytes < 1e18))
        return "a size of at least 16K, such as 100M or 2G";
    options->max_bytes = (int64_t)bytes;
    return NULL;
}

static const char *set_tree(struct options *options, const char *value)
{
    (void)value;
    options->source.tree = TREE_ALWAYS;
    return NULL;
}

static const char *set_no_tree(struct options *options, const char *value)
{
    (void)value;
    options->source.tree = TREE_NEVER;
    return NULL;
}

static const char *set_ascii(struct options *options, const char *value)
{
    (void)options, (void)value;
    text_use_ascii();
    return NULL;
}

#define FIELD_OF(member) offsetof(struct options, member)

const struct option_row option_rows[] = {
    {.name = "batch",
     .letter = 'b',
     .help = "print samples instead of showing the screen",
     .field = FIELD_OF(batch)},
    {.name = "count",
     .letter = 'n',
     .argument = "COUNT",
     .help = "stop after this many samples",
     .apply = set_count},
    {.name = "delay",
     .letter = 'd',
     .argument = "SECONDS",
     .help = "time between samples (1)",
     .apply = set_delay},
    {.name = "format",
     .argument = "FORMAT",
     .help = "text, json, csv or folded",
     .apply = set_format,
     .choice = format_choice},
    {.name = "pane",
     .argument = "PANE",
     .help = "print only heaps, gc, locks, threads, ...",
     .apply = set_pane,
     .choice = pane_choice},
    {.name = "output",
     .letter = 'o',
     .argument = "FILE",
     .help = "write to this file",
     .field = FIELD_OF(output)},
    {.name = "overwrite",
     .help = "replace a recording instead of adding to it",
     .field = FIELD_OF(overwrite)},
    {.name = "max-size",
     .argument = "SIZE",
     .help = "keep FILE and FILE.1 within this size together",
     .apply = set_max_size},
    {.name = "sort",
     .argument = "[TABLE.]FIELD",
     .help = "sort by this field, largest first",
     .apply = set_sort},
    {.name = "group",
     .argument = "GROUPING",
     .help = "locks by class, instance or owner (class)",
     .apply = set_group,
     .choice = group_choice},
    {.name = "filter", .argument = "TEXT", .help = "only rows with this text", .apply = set_filter},
    {.name = "limit",
     .argument = "ROWS",
     .help = "at most this many rows of a table",
     .apply = set_limit},
    {.name = "tree",
     .help = "follow the target's descendants too, and add them up",
     .apply = set_tree},
    {.name = "no-tree", .help = "do not add up a parent and its workers", .apply = set_no_tree},
    {.name = "deep",
     .help = "switch on probes that cost the target something",
     .field = FIELD_OF(query.deep)},
    {.name = "passive",
     .help = "export only what is counted with no probe switched on",
     .field = FIELD_OF(query.passive)},
    {.name = "listen",
     .argument = "[ADDR:]PORT",
     .help = "where to serve the metrics (127.0.0.1:9479)",
     .field = FIELD_OF(listen)},
    {.name = "agent",
     .argument = "AGENT",
     .help = "use this agent alone; outside loads none",
     .field = FIELD_OF(source.agent),
     .choice = agent_choice},
    {.name = "cookie-file",
     .argument = "FILE",
     .help = "read the cookie of a distributed node from this file",
     .field = FIELD_OF(source.cookie_file)},
    {.name = "no-inject",
     .help = "never load an agent into a running process",
     .field = FIELD_OF(source.no_inject)},
    {.name = "processes",
     .argument = "COUNT",
     .help = "how many processes the demo runs",
     .apply = set_processes},
    {.name = "ascii", .help = "draw with ASCII characters only", .apply = set_ascii},
    {.name = "monitor", .argument = "SOCKET", .field = FIELD_OF(monitor)},
    {.name = "help", .letter = 'h', .help = "show this help", .field = FIELD_OF(help)},
    {.name = "version", .letter = 'V', .help = "show the version", .field = FIELD_OF(version)},
    {0},
};

enum { OPTION_COUNT = LENGTH(option_rows) - 1, FIRST_LONG_CODE = 256 };

static size_t row_named(const char *name)
{
    size_t i = 0;
    while (i < OPTION_COUNT && strcmp(option_rows[i].name, name) != 0)
        i++;
    return i;
}

bool options_allow(const char *allowed, const struct option_row *row)
{
    char word[32];
    snprintf(word, sizeof word, " %s ", row->name);
    return !allowed || strstr(allowed, word) || strstr(" help version ", word);
}

bool options_given(const struct options *options, const char *name)
{
    return options->given >> row_named(name) & 1;
}

bool options_set(struct options *options, const char *name, const char *value,
                 struct problem *problem)
{
    const struct option_row *row = &option_rows[row_named(name)];
    const char *wanted = row->apply ? row->apply(options, value) : NULL;
    if (!row->apply && row->argument)
        memcpy((char *)options + row->field, &value, sizeof value);
    else if (!row->apply)
        *((bool *)options + row->field) = true;
    return !wanted || problem_set(problem, "takes %s, not \"%.80s\"", wanted, value);
}

static bool take_option(struct options *options, int code, const char *word, const char *allowed,
                        struct problem *problem)
{
    char letter[3] = {'-', (char)optopt};
    if (code == ':')
        return problem_set(problem, "%s needs a value", word);
    if (code == '?')
        return problem_set(problem, "unknown option %s",
                           optopt && optopt < FIRST_LONG_CODE ? letter : word);
    size_t i = 0;
    while (code != option_rows[i].letter && code != FIRST_LONG_CODE + (int)i)
        i++;
    if (!options_allow(allowed, &option_rows[i]))
        return problem_set(problem, "--%s does not apply to this command", option_rows[i].name);
    options->given |= UINT64_C(1) << i;
    letter[1] = option_rows[i].letter;
    return options_set(options, option_rows[i].name, optarg, problem) ||
           problem_set(problem, "%s%s %s", code < FIRST_LONG_CODE ? letter : "--",
                       code < FIRST_LONG_CODE ? "" : option_rows[i].name, problem->text);
}

/* An agent's own table may have them too. */
static bool has_stacks(const char *pane)
{
    enum table_id table = table_builtin_named(pane);
    return table ? table_column(table_builtin(table), COL_STACK) != NULL : *pane;
}

bool options_parse(struct options *options, int argc, char **argv, const char *allowed,
                   struct problem *problem)
{
    struct option longs[OPTION_COUNT + 1] = {0};
    char shorts[2 * OPTION_COUNT + 3] = "+:", *next = shorts + 2;
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        longs[i] = (struct option){.name = option_rows[i].name,
                                   .has_arg = option_rows[i].argument != NULL,
                                   .val = FIRST_LONG_CODE + (int)i};
        if (option_rows[i].letter)
            next +=
                sprintf(next, "%c%s", option_rows[i].letter, option_rows[i].argument ? ":" : "");
    }
    *options = (struct options){.source = {.query = &options->query, .interval_ms = 1000},
                                .format = &text_format};
    query_init(&options->query, 0);

    /* After a command's first word, the options are the command's. */
    bool takes_command = strstr(allowed, " monitor ");
    int before_dashes = 1;
    while (before_dashes < argc && strcmp(argv[before_dashes], "--") != 0)
        before_dashes++;
    optind = 0;
    for (int code;
         (code = getopt_long(before_dashes, argv, shorts + !takes_command, longs, NULL)) != -1;)
        if (!take_option(options, code, argv[optind - 1], allowed, problem))
            return false;

    options->arguments = argv;
    options->operands = argv + optind;
    options->operand_count = before_dashes - optind;
    if (takes_command && options->operand_count) {
        options->source.command = options->operands;
        options->operand_count = 0;
    } else if (before_dashes < argc) {
        options->source.command = argv + before_dashes + 1;
    }
    options->source.target = options->operand_count ? options->operands[0] : NULL;
    if (!options_given(options, "limit"))
        query_limit(&options->query, options->format->default_limit);
    if (options->format == &folded_format && !has_stacks(options->query.pane))
        return problem_set(problem, "--format folded needs --pane holders, waits or allocations");
    if (options->source.command && !options->source.command[0])
        return problem_set(problem, "a command must follow --");
    return true;
}

void options_describe(FILE *out, const char *allowed)
{
    for (const struct option_row *row = option_rows; row->name; row++) {
        char letter[4] = {row->letter ? '-' : '\0', row->letter, ','}, spelling[48];
        snprintf(spelling, sizeof spelling, "--%s %s", row->name,
                 row->argument ? row->argument : "");
        if (row->help && options_allow(allowed, row))
            fprintf(out, "  %3s %-21s %s\n", letter, spelling, row->help);
    }
}
