#include "src/model/advice.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

const struct culprit_detail *culprit_detail_new(int64_t time_ms, const struct stack *stack,
                                                const struct pairs *fields)
{
    struct culprit_detail *detail = must(malloc(sizeof *detail));
    *detail = (struct culprit_detail){.references = 1, .time_ms = time_ms};
    if (stack)
        detail->stack = cell_of_stack(stack->frames, stack->depth);
    detail->fields = pairs_copy(fields, &detail->arena);
    return detail;
}

const struct culprit_detail *culprit_detail_retain(const struct culprit_detail *detail)
{
    if (detail)
        ((struct culprit_detail *)detail)->references++;
    return detail;
}

static void release_detail(const struct culprit_detail *shared)
{
    struct culprit_detail *detail = (struct culprit_detail *)shared;
    if (!detail || --detail->references)
        return;
    cell_free(detail->stack);
    arena_free(&detail->arena);
    free(detail);
}

const struct stack *advice_stack(const struct advice *piece)
{
    if (row_has(piece->culprit, COL_STACK) || !piece->detail)
        return row_stack(piece->culprit, COL_STACK);
    return piece->detail->stack.type ? piece->detail->stack.stack : NULL;
}

static char *copy_text(const char *text)
{
    return must(strdup(text ? text : ""));
}

struct advice *advice_append(struct advice_list *list, const struct advice *piece)
{
    struct advice copy = *piece;
    copy.rule = copy_text(piece->rule);
    copy.summary = copy_text(piece->summary);
    copy.evidence = copy_text(piece->evidence);
    copy.meaning = copy_text(piece->meaning);
    copy.remedy = copy_text(piece->remedy);
    row_retain(copy.culprit);
    culprit_detail_retain(copy.detail);
    list->pieces = must(reallocarray(list->pieces, list->count + 1, sizeof copy));
    list->pieces[list->count] = copy;
    return &list->pieces[list->count++];
}

static void free_piece(struct advice *piece)
{
    free(piece->rule);
    free(piece->summary);
    free(piece->evidence);
    free(piece->meaning);
    free(piece->remedy);
    row_release(piece->culprit);
    release_detail(piece->detail);
}

void advice_remove(struct advice_list *list, const char *rule)
{
    struct advice *piece = (struct advice *)advice_find(list, rule);
    if (!piece)
        return;
    free_piece(piece);
    memmove(piece, piece + 1, (size_t)(list->pieces + --list->count - piece) * sizeof *piece);
}

const struct advice *advice_find(const struct advice_list *list, const char *rule)
{
    FOR_ADVICE (piece, list)
        if (strcmp(piece->rule, rule) == 0)
            return piece;
    return NULL;
}

bool advice_finds_growth(const struct advice_list *list)
{
    FOR_ADVICE (piece, list)
        if (piece->finds_growth)
            return true;
    return false;
}

struct advice_list advice_copy(const struct advice_list *list)
{
    struct advice_list copy = {0};
    FOR_ADVICE (piece, list)
        advice_append(&copy, piece);
    return copy;
}

void advice_clear(struct advice_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free_piece(&list->pieces[i]);
    free(list->pieces);
    *list = (struct advice_list){0};
}
