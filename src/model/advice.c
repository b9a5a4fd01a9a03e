#include "src/model/advice.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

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
