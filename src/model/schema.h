/* An agent's hello, typed, with the tables that follow from it. decode.h makes one. */
#ifndef MODEL_SCHEMA_H
#define MODEL_SCHEMA_H

#include <sys/types.h>

#include "src/base/pairs.h"
#include "src/model/selection.h"

enum { PROTOCOL_VERSION = 1 };

struct schema {
    int references;
    /* A text that the hello lacks is "", and a number NAN. */
    const char *runtime, *version, *name, *instance;
    double pid, ppid;
    bool is_tree; /* the sum of a process and its descendants, whose root `pid` is */
    const char *view, *view_note;
    const char *explicit_reason; /* of the collections that the program asks for */
    /* Whom a pause stops: all of the program, or only the process that is being collected. */
    enum { PAUSES_UNDECLARED, PAUSES_PROGRAM, PAUSES_ONE_HEAP } pause_scope;
    struct pairs settings, glossary;

    /* By id. TABLE_NONE, TABLE_TARGETS and the unused places of agents' tables are NULL. */
    const struct table *tables[MAX_TABLES];
    bool offered[MAX_TABLES]; /* a poll may select it */
    size_t max_selections;

    /* For a recording: what its polls selected, and whether it began with the process. */
    struct selections *recorded; /* NULL for a live target */
    size_t recorded_hello;       /* which of its hellos this is */
    bool from_start;

    const char *hello; /* the line itself, for recordings and for the JSON output */
    struct arena arena;
};

/* That of an agent that declares nothing. */
struct schema *schema_new(void);
const struct schema *schema_retain(const struct schema *schema);
void schema_release(const struct schema *schema);

/* Built in or the agent's own, in any letter case; or NULL. */
const struct table *schema_table_named(const struct schema *schema, const char *name);
/* The pid that the hello gives, or 0. */
pid_t schema_pid(const struct schema *schema);
/* Whether two hellos are from one run of one process. */
bool schema_is_same_run(const struct schema *a, const struct schema *b);

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared. */
#define FOR_TABLES(name, schema)                                                                   \
    for (const struct table *name = schema_next_table(schema, TABLE_NONE); name;                   \
         name = schema_next_table(schema, name->id))
/* NOLINTEND(bugprone-macro-parentheses) */
const struct table *schema_next_table(const struct schema *schema, enum table_id after);

#endif
