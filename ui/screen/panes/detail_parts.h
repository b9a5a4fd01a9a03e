/* The parts that the detail of any row is made of. */
#ifndef UI_SCREEN_PANES_DETAIL_PARTS_H
#define UI_SCREEN_PANES_DETAIL_PARTS_H

#include "ui/screen/core/state.h"

struct subject {
    const struct screen *screen;
    const struct sample *sample;
    const struct table *table;
    const struct row *row;
    const struct detail *detail; /* the agent's, or NULL */
};

/* Its texts, which the title does not have already, and its numbers. */
void detail_write_texts(const struct subject *subject, struct page *page);
void detail_write_numbers(const struct subject *subject, struct page *page);
/* The agent's stack for the detail, or else the row's own. */
void detail_write_stack(const struct subject *subject, struct page *page, const char *title);
void detail_write_agent_fields(const struct subject *subject, struct page *page);
void detail_write_graphs(const struct subject *subject, struct page *page);
/* Rows of another table, which it takes over. */
void detail_write_list(const struct subject *subject, struct page *page, const char *title,
                       enum table_id id, struct rows rows);
int detail_graph_lines(const struct page *page);

#endif
