/* Lightweight processes with mailboxes, and the scheduler threads that run them. */
#ifndef EXAMPLE_PROCESS_H
#define EXAMPLE_PROCESS_H

#include "runtime/example/heap.h"

enum { SCHEDULERS = 4 };

struct process {
    unsigned id;
    void (*behave)(struct process *self, uint64_t message);
    struct heap heap;

    gctop_mutex mailbox_lock; /* guards the rest */
    struct message *first, *last;
    uint64_t waiting;
    bool scheduled;
    struct process *next_to_run;
};

/* Declares our columns. Before gctop_serve, and before any process is made. */
void process_declare(void);
/* A process runs on the scheduler that its id selects. */
void process_init(struct process *process, unsigned id, const char *name,
                  void (*behave)(struct process *self, uint64_t message));
/* A full mailbox drops the message. */
void process_send(struct process *to, uint64_t message);
void process_start_schedulers(void);
void process_stop_schedulers(void);

#endif
