/* The words around a table that keep its figures honest: what is cut, stale, dropped or missing. */
#ifndef UI_FORMAT_REMARKS_H
#define UI_FORMAT_REMARKS_H

#include "src/model/query.h"
#include "ui/format/text.h"

const char *remarks_title(const struct sample *sample, enum table_id table);
/* "by class, top 4 of 120,304", or "". */
void remarks_extent(char out[static TEXT_BYTES], const struct query *query,
                    const struct sample *sample, enum table_id table, size_t shown);
/* Notes on the table, or why it is empty; or "". `deep_switch` is "D", "--deep" or NULL. */
void remarks_notes(char out[static TEXT_BYTES], const struct query *query,
                   const struct sample *sample, enum table_id table, size_t shown,
                   const char *deep_switch);
/* What a figure covers and how old it is: "slots only, 12s old", or "". `note` may be NULL. */
void remarks_caveat(char out[static TEXT_BYTES], const struct figure_note *note);
/* One deadlock of a snapshot, as a sentence. */
void remarks_deadlock(char out[static TEXT_BYTES], const struct deadlock *deadlock);
/* Adds to a text, with the separator before it unless the text is empty. */
void remarks_add(char out[static TEXT_BYTES], const char *separator, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
