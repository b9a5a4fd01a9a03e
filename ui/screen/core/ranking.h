/* Which of a table's rows the screen shows, and in what order. */
#ifndef UI_SCREEN_CORE_RANKING_H
#define UI_SCREEN_CORE_RANKING_H

#include "ui/screen/core/watch.h"

/* A rate is ranked by its mean over so many samples, so that rows do not jump. */
enum { RANKED_SAMPLES = 5 };

/* Arranges a table's rows for drawing, and returns its grid. */
struct grid *ranking_arrange(struct watch *watch, const struct query *query, enum table_id table);

#endif
