/*
 * Another process, read through /proc and process_vm_readv. Nothing here stops, signals, traces or
 * writes to it. Its memory is untrusted and changes as it is read. For one thread at a time.
 */
#ifndef OUTSIDE_REMOTE_H
#define OUTSIDE_REMOTE_H

#include "runtime/outside/process/thread_files.h"

/* `read` is set to whether all of it arrived. If not, `into` is zeroed. */
struct remote_span {
    uint64_t address;
    void *into;
    size_t size;
    bool read;
};

struct remote {
    pid_t pid;
    /* Opened at the start, so they outlast a loss of privileges. Each is -1 if it was refused. */
    int memory, maps, root, executable;
    int refusal; /* 0, or the errno value with which the kernel refused its memory */
    /* In place of a process, for tests and fuzzers: these bytes, at this address. */
    struct {
        uint64_t address;
        const void *bytes;
        size_t size;
    } image;

    bool reads_file; /* process_vm_readv has failed, and `memory` serves instead */
    struct thread_files calls, times;
    int call_reader; /* the socket of a privileged reader, or -1 */
};

/* The system call in which a thread sleeps. */
struct thread_call {
    long number; /* -1 if it is in none, as when it waits for a page */
    uint64_t arguments[6], sp, pc;
};

struct thread_times {
    uint64_t cpu_ns;
    uint64_t runs; /* how often it has been put on a CPU; while this stands, so does its stack */
};

/* False if there is no such process. One that we may not read opens, with `refusal` set. */
bool remote_open(struct remote *remote, pid_t pid);
void remote_open_image(struct remote *remote, uint64_t address, const void *bytes, size_t size);
void remote_close(struct remote *remote);
/* Whether the program that was opened has exited, or has been replaced by an exec. */
bool remote_is_gone(const struct remote *remote);

/* All or nothing: on failure `into` is zeroed. */
bool remote_read(struct remote *remote, uint64_t address, void *into, size_t size);
/* Eight bytes, or 0 if they cannot be read. */
uint64_t remote_word(struct remote *remote, uint64_t address);
/* As far as the first page that is not mapped. Returns how many bytes. */
size_t remote_read_some(struct remote *remote, uint64_t address, void *into, size_t size);
/* In as few system calls as it can. Returns whether every span was read. */
bool remote_read_many(struct remote *remote, struct remote_span *spans, size_t count);

/* False if the thread is running or ready to, has ended, or may not be read. */
bool remote_thread_call(struct remote *remote, pid_t tid, struct thread_call *call);
/* False if the thread has ended. */
bool remote_thread_times(struct remote *remote, pid_t tid, struct thread_times *times);

#endif
