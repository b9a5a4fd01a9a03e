/* The totals of any number of processes as those of one, in bounded memory: many short jobs, say.
 */
#ifndef SRC_ANALYSIS_FOLD_H
#define SRC_ANALYSIS_FOLD_H

#include "src/model/sample.h"

struct fold;

struct fold *fold_new(void);
/* Takes what period_close gives. */
void fold_add(struct fold *fold, const struct sample *totals);
/* Frees it. Returns their sum, with the costliest as its `members`; or NULL if it had none. */
const struct sample *fold_close(struct fold *fold);

#endif
