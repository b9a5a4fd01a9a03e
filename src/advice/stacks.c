#include "src/advice/stacks.h"

#include <string.h>

#include "src/base/code_name.h"

enum { QUOTED_CALLERS = 3, MAX_WRAPPERS = 2, FRAME_CELLS = 100 };

/* A site may be a shorter spelling of its frame. The stack's depth if it is none of them. */
static size_t site_index(const char *site, const struct stack *stack)
{
    size_t index = 0;
    while (stack && index < stack->depth && !(site && strstr(stack->frames[index], site)))
        index++;
    return index;
}

/* Whether a stack has the function `frame` under another caller than `caller`. */
static bool has_other_caller(const struct stack *stack, const char *frame, const char *caller)
{
    for (size_t i = 0; stack && i + 1 < stack->depth; i++)
        if (code_name_same_function(stack->frames[i], frame) &&
            !code_name_same_function(stack->frames[i + 1], caller) &&
            !code_name_same_function(stack->frames[i + 1], frame))
            return true;
    return false;
}

static bool is_wrapper(const struct rule_context *context, const struct row *row,
                       enum column_id blame, const char *frame, const char *caller)
{
    bool serves_others = false;
    FOR_ROWS (other, rule_rows(context, row->table->id)) {
        if (!has_other_caller(row_stack(other, COL_STACK), frame, caller))
            continue;
        /* Where several callers share the blame, what they have in common is at fault. */
        if (row_number(other, blame) > row_number(row, blame) / 5)
            return false;
        serves_others = true;
    }
    if (row->table->id == TABLE_HOLDERS)
        FOR_ROWS (other, rule_rows(context, TABLE_WAITS))
            serves_others |= has_other_caller(row_stack(other, COL_STACK), frame, caller);
    return serves_others;
}

const char *rule_culprit_frame(const struct rule_context *context, const struct row *row,
                               enum column_id blame)
{
    const struct stack *stack = row_stack(row, COL_STACK);
    const char *frame = row_text(row, COL_SITE);
    size_t first = site_index(frame, stack);
    for (size_t i = first; stack && i + 1 < stack->depth && i < first + MAX_WRAPPERS; i++) {
        if (!is_wrapper(context, row, blame, stack->frames[i], stack->frames[i + 1]))
            break;
        frame = stack->frames[i + 1];
    }
    return frame;
}

void say_frames(struct rule_context *context, enum part part, const char *site,
                const struct stack *stack)
{
    size_t first = site ? site_index(site, stack) : 0;
    if (!site)
        site = stack && stack->depth ? stack->frames[0] : "code that is not known";
    say(context, part, "%s", NAME(site, FRAME_CELLS));
    for (size_t i = first + 1; stack && i < stack->depth && i <= first + QUOTED_CALLERS; i++) {
        /* The templates that start a thread or call a closure say nothing, and there are many. */
        if (strncmp(stack->frames[i], "std::", 5) == 0)
            break;
        say(context, part, i == first + 1 ? ", called from %s" : ", from %s",
            NAME(stack->frames[i], FRAME_CELLS));
    }
}

void say_stack(struct rule_context *context, enum part part, const struct row *row)
{
    say_frames(context, part, row_text(row, COL_SITE), row_stack(row, COL_STACK));
}

const char *rule_callee(const struct row *row)
{
    const struct stack *stack = row_stack(row, COL_STACK);
    size_t index = site_index(row_text(row, COL_SITE), stack);
    if (!index || index == stack->depth)
        return NULL;
    /* A stack that was taken as the lock was released does not tell what the hold was spent on. */
    for (size_t i = 0; i < index; i++)
        if (strcasestr(stack->frames[i], "unlock"))
            return NULL;
    return stack->frames[index - 1];
}
