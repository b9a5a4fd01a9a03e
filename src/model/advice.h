/* Advice as a sample carries it. src/advice/ has the rules that give it. */
#ifndef MODEL_ADVICE_H
#define MODEL_ADVICE_H

#include "src/base/pairs.h"
#include "src/model/row.h"

/* What the agent said of a culprit when it was asked for its detail. */
struct culprit_detail {
    int references;
    int64_t time_ms;
    struct cell stack;
    struct pairs fields;
    struct arena arena;
};

/* Copies both. `stack` may be NULL. */
const struct culprit_detail *culprit_detail_new(int64_t time_ms, const struct stack *stack,
                                                const struct pairs *fields);
const struct culprit_detail *culprit_detail_retain(const struct culprit_detail *detail);

/* A piece owns its texts, none of which is NULL, and retains its culprit and its detail. */
struct advice {
    char *rule;
    char *summary; /* one short line */
    char *evidence, *meaning, *remedy;
    const struct row *culprit;           /* the row that it names, as it was then; or NULL */
    const struct culprit_detail *detail; /* or NULL */
    bool predates_watch;                 /* its evidence goes back to before the first sample */
    bool provisional;   /* if it ends, it was a false alarm, and a report leaves it out */
    bool finds_growth;  /* it is about memory that keeps growing */
    bool offers_memory; /* its remedy gives the program more memory */
    /* In a report: since when it held, and until when if not to the end. Otherwise 0. */
    int64_t first_seen_ms, last_seen_ms;
};

/* The stack of its culprit, from the row or from the detail; or NULL. */
const struct stack *advice_stack(const struct advice *piece);

/* The most urgent first. Zeroed memory is an empty list. */
struct advice_list {
    struct advice *pieces;
    size_t count;
};

/* Appends a copy of the piece, and returns that. */
struct advice *advice_append(struct advice_list *list, const struct advice *piece);
void advice_remove(struct advice_list *list, const char *rule);
/* NULL if that rule has not fired. */
const struct advice *advice_find(const struct advice_list *list, const char *rule);
bool advice_finds_growth(const struct advice_list *list);
struct advice_list advice_copy(const struct advice_list *list);
void advice_clear(struct advice_list *list);

/* NOLINTBEGIN(bugprone-macro-parentheses): `piece` is declared. */
#define FOR_ADVICE(piece, list)                                                                    \
    for (const struct advice *piece = (list)->pieces;                                              \
         piece && piece < (list)->pieces + (list)->count; piece++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
