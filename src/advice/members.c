#include "src/advice/members.h"

#include <stdlib.h>

#include "src/advice/rule_context.h"

enum { TITLE_CHARACTERS = 40 };

static const struct row *row_of(const struct sample *sum, const struct member *member)
{
    FOR_ROWS (row, sample_rows(sum, TABLE_MEMBERS))
        if (row_number(row, COL_PID) == member->reading.pid)
            return row;
    return NULL;
}

static void say_memory(struct rule_context *context, const struct outlier *outlier)
{
    bool grows = outlier->oddity == ODD_GROWING;
    say(context, SUMMARY, "%s: %s against %s", grows ? "keeps growing" : "is the largest by far",
        BYTES(outlier->own), BYTES(outlier->usual));
    say(context, EVIDENCE, "has %s of private memory, where %s is usual", BYTES(outlier->own),
        BYTES(outlier->usual));
    say(context, MEANING,
        "They run the same code, so something that only this one has handled is leaking, or is "
        "being kept.");
    say(context, REMEDY, "its Memory pane shows which part holds it, and with --deep which code.");
}

static void say_share(struct rule_context *context, const struct outlier *outlier)
{
    bool busy = outlier->oddity == ODD_BUSY;
    say(context, SUMMARY, "%s: %s against %s", busy ? "is far busier" : "collects far more",
        PERCENT(outlier->own), PERCENT(outlier->usual));
    say(context, EVIDENCE, "%s %s of a core for %s, where %s is usual",
        busy ? "has used" : "has collected with", PERCENT(outlier->own), SECONDS(outlier->over_s),
        PERCENT(outlier->usual));
    say(context, MEANING,
        "Either it has one long job or is stuck in a loop, or the work is not being shared out.");
    say(context, REMEDY, "its %s pane shows what it is doing.", busy ? "Threads" : "GC");
}

static void advise_on_odd(struct advice_list *advice, const struct member *member,
                          const struct sample *sum, size_t others)
{
    const struct outlier *outlier = &member->usage.outlier;
    struct rule_context context = {.piece = {.rule = "odd_member", .culprit = row_of(sum, member)}};
    int pid = member->reading.pid;
    say(&context, SUMMARY, "pid %d (%s) ", pid, NAME(member->reading.title, TITLE_CHARACTERS));
    say(&context, EVIDENCE, "Pid %d (%s) ", pid, member->reading.title);
    say(&context, REMEDY, "Open it, with Enter or `gctop %d`: ", pid);
    if (outlier->oddity == ODD_GROWING || outlier->oddity == ODD_LARGE)
        say_memory(&context, outlier);
    else
        say_share(&context, outlier);
    say(&context, EVIDENCE, " for the %zu other%s of its kind.", outlier->peer_count,
        outlier->peer_count == 1 ? "" : "s");
    if (outlier->oddity == ODD_GROWING)
        say(&context, EVIDENCE, " It has gained %s in the last %s.", BYTES(outlier->grown_bytes),
            SECONDS(outlier->over_s));
    if (others)
        say(&context, EVIDENCE, " The table of members marks %zu more.", others);
    words_fit(context.piece.summary, SUMMARY_CHARACTERS);
    advice_append(advice, &context.piece);
    free(context.piece.summary);
    free(context.piece.evidence);
    free(context.piece.meaning);
    free(context.piece.remedy);
}

static bool is_odder(const struct member *member, const struct member *than)
{
    const struct outlier *own = &member->usage.outlier;
    return own->oddity &&
           (!than || own->oddity < than->usage.outlier.oddity ||
            (own->oddity == than->usage.outlier.oddity && own->own > than->usage.outlier.own));
}

static const struct advice_list *advice_of(const struct member *member)
{
    static const struct advice_list none;
    const struct sample *sample = member->contribution.latest;
    return sample && member->reading.is_answering ? &sample->advice : &none;
}

static void pass_on(struct advice_list *advice, const struct tree *tree,
                    const struct member *member, const struct sample *sum)
{
    FOR_ADVICE (piece, advice_of(member)) {
        size_t sharing = 0;
        if (advice_find(advice, piece->rule))
            continue;
        for (size_t i = 0; i < tree->member_count; i++)
            sharing += advice_find(advice_of(tree->members[i]), piece->rule) != NULL;
        tree_pass_on_advice(advice, piece, row_of(sum, member), sharing - 1);
    }
}

struct advice_list members_advise(const struct tree *tree, const struct sample *sum)
{
    struct advice_list advice = {0};
    const struct member *oddest = NULL;
    size_t odd_count = 0;
    for (size_t i = 0; i < tree->member_count; i++) {
        odd_count += tree->members[i]->usage.outlier.oddity != NOT_ODD;
        oddest = is_odder(tree->members[i], oddest) ? tree->members[i] : oddest;
    }
    if (oddest) {
        advise_on_odd(&advice, oddest, sum, odd_count - 1);
        pass_on(&advice, tree, oddest, sum);
    }
    for (size_t i = 0; i < tree->member_count; i++)
        pass_on(&advice, tree, tree->members[i], sum);
    return advice;
}
