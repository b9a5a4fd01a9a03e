/* Keeps the detail of a culprit with its advice, so that a history or a recording shows why. */
#ifndef SRC_SOURCE_EVIDENCE_H
#define SRC_SOURCE_EVIDENCE_H

#include "src/model/sample.h"

/* The identity of a culprit whose detail the next poll should ask for, to release; or NULL. */
struct row *evidence_wanted(const struct sample *latest);
/* Gives each piece the sample's detail if that is of its culprit, or else the one that it had. */
void evidence_attach(struct advice_list *advice, const struct sample *sample,
                     const struct sample *previous);

#endif
