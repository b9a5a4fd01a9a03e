/*
 * SIGINT, SIGTERM and SIGHUP as events of a loop. They also get through while the loop is stuck in
 * a write that nobody reads: that write fails with EINTR within a second.
 */
#ifndef UI_CLI_ENDING_SIGNALS_H
#define UI_CLI_ENDING_SIGNALS_H

#include <uv.h>

void ending_signals_start(uv_loop_t *loop, void (*received)(void *context, int number),
                          void *context);
/* From here on another such signal has its former effect. */
void ending_signals_stop(void);

#endif
