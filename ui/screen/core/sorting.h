/* The keys that sort and group tables. */
#ifndef UI_SCREEN_CORE_SORTING_H
#define UI_SCREEN_CORE_SORTING_H

#include "src/runtimes/runtime.h"
#include "ui/screen/core/state.h"

/* Sorts a table by a column, in its usual direction. */
void sorting_set(struct screen *screen, const struct table *table, const struct column *column);
/* The table that a key such as M goes to, if the target has it; or NULL. */
const struct table *sorting_table_of_key(const struct screen *screen, int code);
/* The keys that the watched runtime adds, ending with one that has no key; or NULL. */
const struct shortcut *sorting_shortcuts(const struct screen *screen);
/* Whether the table in focus can be added up in another way. */
bool sorting_can_group(const struct screen *screen);

void act_top_of(struct screen *screen, int code);
void act_next_column(struct screen *screen, int code);
void act_reverse(struct screen *screen, int code);
void act_sort_menu(struct screen *screen, int code);
void act_column_menu(struct screen *screen, int code);
void act_group(struct screen *screen, int code);

#endif
