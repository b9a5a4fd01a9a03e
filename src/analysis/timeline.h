/* How the main figures moved over a period, and each table at its worst moment. */
#ifndef ANALYSIS_TIMELINE_H
#define ANALYSIS_TIMELINE_H

#include "src/model/sample.h"

/* `timeline` is zeroed at first. */
void timeline_add(struct timeline *timeline, const struct sample *sample);
/* The figure of that name, or NULL. */
const struct timeline_figure *timeline_find(const struct timeline *timeline, const char *name);
/* Whether a figure changed by enough to be worth a line in a report. */
bool timeline_has_moved(const struct timeline_figure *figure);
/* How bad a table is in a sample, by the largest figures of its usual order; 0 for not at all. */
double timeline_severity(const struct sample *sample, enum table_id table);

#endif
