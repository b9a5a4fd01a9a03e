/*
 * A machine of a test program's own, where it may mount, act as other users and use the sockets'
 * usual folders. It has its own /tmp, processes and loopback, and all of it ends with the program.
 */
#ifndef TESTS_SUPPORT_SANDBOX_H
#define TESTS_SUPPORT_SANDBOX_H

#include <stdbool.h>

/* The first has a name, `nobody`, without which a JVM shares no counters. */
#define USER_UID 65534
#define STRANGER_UID 61002
/* The words that run the rest of a command as one of them. */
#define AS(uid) AS_(uid)
#define AS_(uid) "setpriv", "--reuid", #uid, "--regid", #uid, "--clear-groups"

/*
 * Call these first in main(). The source is then /tmp/source, the working folder, and the build is
 * /tmp/build, where any user can reach them. Without root's powers they do nothing.
 */
void sandbox_enter(void);
/* The same, and whatever is written to the root file system is gone afterwards. */
void sandbox_enter_disposable(void);
/* Skips the test, saying why, unless the program is in a sandbox. */
void sandbox_require(void);

#endif
