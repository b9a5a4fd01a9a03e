/* Every pane. Each is one file, which ends in its descriptor. */
#ifndef UI_SCREEN_PANES_PANES_H
#define UI_SCREEN_PANES_PANES_H

#include "ui/screen/core/state.h"

extern const struct pane overview_pane, heaps_pane, gc_pane, locks_pane, threads_pane, advice_pane,
    output_pane, memory_pane, members_pane;
/* These have no tab: they cover the pane that is open. */
extern const struct pane help_pane, sort_menu_pane, column_menu_pane, detail_pane;

#endif
