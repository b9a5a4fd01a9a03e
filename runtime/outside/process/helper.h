/* What a helper program that reads other processes sets up for itself. */
#ifndef OUTSIDE_HELPER_H
#define OUTSIDE_HELPER_H

/*
 * Keeps libdw off the network, offers itself first to the OOM killer, raises its limit on
 * descriptors and leaves the working folder. Call it before any thread starts. Returns a
 * descriptor that becomes readable when the program is told to end.
 */
int helper_settle(void);

#endif
