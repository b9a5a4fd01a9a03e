/*
 * Getting into one process, and back into it after an exec: its agent's socket if it has one, and
 * otherwise each way in that its runtime offers, from best to last.
 */
#ifndef SRC_SOURCE_ENTRY_H
#define SRC_SOURCE_ENTRY_H

#include "src/source/state.h"

/*
 * Starts on the feed's process. `lost` is called, from the loop, once no more samples will come:
 * the feed has ended, and its `problem` says why unless the process just exited. False, with that
 * problem set and no call, if there is no way in at all.
 */
bool entry_start(struct feed *feed, void (*lost)(struct feed *feed));
/* To be called when the feed's connection has ended. */
void entry_recover(struct feed *feed);
/* Connects again if the feed has ended and its process now has an agent. */
void entry_retry(struct feed *feed);
/* To be called before the feed is dropped. It may have no entry. */
void entry_close(struct feed *feed);

#endif
