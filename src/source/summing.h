/* The feed that adds up a tree: one sample an interval, once the members have answered. */
#ifndef SRC_SOURCE_SUMMING_H
#define SRC_SOURCE_SUMMING_H

#include "src/source/state.h"

/* Adds that feed, as the source's `sum`. Every other feed is a member, as is each descendant. */
void summing_start(struct source *source, pid_t root);
/* To be called before the members are polled. */
void summing_begin_round(struct source *source);
/* Gives a last sample. */
void summing_finish(struct source *source);
void summing_stop(struct source *source);

#endif
