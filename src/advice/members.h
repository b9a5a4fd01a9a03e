/* Advice on a tree: on the member that is unlike its peers, and that of the members themselves. */
#ifndef SRC_ADVICE_MEMBERS_H
#define SRC_ADVICE_MEMBERS_H

#include "src/analysis/tree.h"

/* A list to clear. `sum` is the tree's latest sample, whose `members` rows the advice names. */
struct advice_list members_advise(const struct tree *tree, const struct sample *sum);

#endif
