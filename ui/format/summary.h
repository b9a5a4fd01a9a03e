/* The header's figures, as lists of labelled items with the most telling first. */
#ifndef UI_FORMAT_SUMMARY_H
#define UI_FORMAT_SUMMARY_H

#include "ui/format/figure.h"

struct summary {
    size_t count;
    struct item {
        char label[48], value[256];
        bool alarming;
    } items[40];
};

/* "4242", or for a process in a container "1 (4242 on this host)". */
struct figure summary_pid(const struct sample *sample);
/* Each adds its items. One that has a share of the time starts with it, unlabelled. */
void summary_identity(struct summary *summary, const struct sample *sample);
void summary_host(struct summary *summary, const struct sample *sample);
void summary_gc(struct summary *summary, const struct sample *sample);
void summary_locks(struct summary *summary, const struct sample *sample);
/* Those of the memory pane come last. */
void summary_gauges(struct summary *summary, const struct sample *sample);
/* The host's figures on memory, and the gauges of the memory pane. */
void summary_memory(struct summary *summary, const struct sample *sample);

#endif
