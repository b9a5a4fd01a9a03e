/*
 * The kernel checks for CAP_SYS_PTRACE at each read of a thread's `syscall` file, if the process
 * has changed its uid. This child keeps that right, so that its parent can give it up. All that it
 * does is to return that one line, for a thread of that one process. It ends with its socket.
 */
#ifndef OUTSIDE_CALL_READER_H
#define OUTSIDE_CALL_READER_H

#include "runtime/outside/process/thread_files.h"

/* Forks, so call it before any thread starts. Returns the socket, or -1. */
int call_reader_start(int task_folder);
bool call_reader_ask(int socket, pid_t tid, char line[static THREAD_FILE_BYTES]);

#endif
