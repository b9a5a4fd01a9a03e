/* Naming the code at fault, from a row that has a `site` and a `stack`. */
#ifndef ADVICE_STACKS_H
#define ADVICE_STACKS_H

#include "src/advice/rule_context.h"

/*
 * The frame to name in a summary: the site, or its caller if the site is one of the program's own
 * wrappers. A wrapper also stands, under another caller, in stacks that are not at fault: in those
 * of waiting threads, or in rows of this table that have far less of `blame` than this row.
 */
const char *rule_culprit_frame(const struct rule_context *context, const struct row *row,
                               enum column_id blame);
/* Says "SITE, called from A, from B". */
void say_stack(struct rule_context *context, enum part part, const struct row *row);
void say_frames(struct rule_context *context, enum part part, const char *site,
                const struct stack *stack);
/* The frame that the site has called, such as a read or a sleep; or NULL. */
const char *rule_callee(const struct row *row);

#endif
