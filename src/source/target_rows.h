/* The rows of the picker and of `gctop list`. Making them reads no process's memory. */
#ifndef SRC_SOURCE_TARGET_ROWS_H
#define SRC_SOURCE_TARGET_ROWS_H

#include "src/source/state.h"

/* To clear: the source's feeds, and for the whole machine also the programs that have no agent. */
struct rows target_rows(const struct source *source);
/* Those rows filtered and sorted, with workers under their parent at a `depth`. To clear. */
struct rows target_rows_arrange(const struct rows *targets, const struct query *query);

#endif
