/*
 * Getting into one process, and back into it after an exec: its agent's socket if it has one, and
 * otherwise each way in that its runtime offers, from best to last. The last of all is to read it
 * from outside.
 */
#ifndef SRC_SOURCE_ENTRY_H
#define SRC_SOURCE_ENTRY_H

#include "src/source/state.h"

/* Which ways in may be taken, within what the source's settings allow. */
enum entry_ways { ANY_WAY, NOT_OUTSIDE, ONLY_OUTSIDE };

/*
 * Starts on the feed's process. `lost` is called, from the loop, once no more samples will come:
 * the feed has ended, and its `problem` says why unless the process just exited. False, with that
 * problem set and no call, if there is no way in at all.
 */
bool entry_start(struct feed *feed, enum entry_ways ways, void (*lost)(struct feed *feed));
/* To be called when the feed's connection has ended. */
void entry_recover(struct feed *feed);
/* Connects to an agent that has come since the feed ended, or since it took the view from outside.
 */
void entry_retry(struct feed *feed);
/* Whether a reader runs for it. It may have no entry. */
bool entry_is_outside(const struct feed *feed);
/* To be called before the feed is dropped. It may have no entry. */
void entry_close(struct feed *feed);

#endif
