#include "runtime/example/process.h"

#include <err.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MESSAGES_A_TURN = 8, MAILBOX_LIMIT = 50000 };

struct message {
    struct message *next;
    uint64_t value, sent_ns;
};

static struct scheduler {
    pthread_t thread;
    gctop_mutex lock;
    pthread_cond_t wakeup;
    struct process *first, *last;
    bool stopping;
} schedulers[SCHEDULERS];

static int mailbox_column, messages_column, delay_column;

static atomic_uint runnable;

static void report_runnable(void *gauge)
{
    gctop_gauge_set(gauge, runnable);
}

void process_declare(void)
{
    static const struct gctop_field mailbox = {.key = "example.mailbox",
                                               .label = "MSGQ",
                                               .help = "Messages waiting in its mailbox",
                                               .priority = 2};
    static const struct gctop_field messages = {.key = "example.messages",
                                                .label = "MSGS",
                                                .help = "Messages that it has handled",
                                                .counter = true,
                                                .priority = 5};
    static const struct gctop_field delay = {.key = "example.delay_ns",
                                             .label = "DELAY",
                                             .help = "How long its latest timed message waited",
                                             .unit = GCTOP_NS,
                                             .priority = 2};
    static const struct gctop_field run_queue = {.key = "example.runnable",
                                                 .label = "run queue",
                                                 .help = "Processes waiting for a scheduler"};
    mailbox_column = gctop_heap_column(&mailbox);
    messages_column = gctop_heap_column(&messages);
    delay_column = gctop_heap_column(&delay);
    gctop_on_poll(report_runnable, gctop_gauge_add(&run_queue));
    gctop_offer_deep("allocation sites, and how long messages wait", "two clock reads a message");
    for (size_t i = 0; i < SCHEDULERS; i++) {
        char id[8];
        snprintf(id, sizeof id, "%zu", i + 1);
        gctop_mutex_init(&schedulers[i].lock, "run_queue", id, NULL);
        pthread_cond_init(&schedulers[i].wakeup, NULL);
    }
}

void process_init(struct process *process, unsigned id, const char *name,
                  void (*behave)(struct process *self, uint64_t message))
{
    char id_text[16], owner[64];
    snprintf(id_text, sizeof id_text, "%u", id);
    snprintf(owner, sizeof owner, "%s %u", name, id);
    *process = (struct process){.id = id, .behave = behave};
    heap_init(&process->heap, id_text, name);
    gctop_heap_set(process->heap.probe, mailbox_column, 0);
    gctop_heap_set(process->heap.probe, messages_column, 0);
    gctop_mutex_init(&process->mailbox_lock, "mailbox", id_text, owner);
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void schedule(struct process *process)
{
    struct scheduler *scheduler = &schedulers[process->id % SCHEDULERS];
    runnable++;
    gctop_mutex_lock(&scheduler->lock);
    process->next_to_run = NULL;
    *(scheduler->first ? &scheduler->last->next_to_run : &scheduler->first) = process;
    scheduler->last = process;
    pthread_cond_signal(&scheduler->wakeup);
    gctop_mutex_unlock(&scheduler->lock);
}

void process_send(struct process *to, uint64_t value)
{
    struct message *message = malloc(sizeof *message);
    if (!message)
        err(1, "sending");
    *message = (struct message){.value = value, .sent_ns = gctop_deep() ? now_ns() : 0};
    gctop_mutex_lock(&to->mailbox_lock);
    bool wake = !to->scheduled;
    if (to->waiting < MAILBOX_LIMIT) {
        *(to->first ? &to->last->next : &to->first) = message;
        to->last = message;
        gctop_heap_set(to->heap.probe, mailbox_column, ++to->waiting);
    } else {
        free(message);
    }
    to->scheduled = true;
    gctop_mutex_unlock(&to->mailbox_lock);
    if (wake)
        schedule(to);
}

static struct message *receive(struct process *process)
{
    gctop_mutex_lock(&process->mailbox_lock);
    struct message *message = process->first;
    if (message) {
        process->first = message->next;
        gctop_heap_set(process->heap.probe, mailbox_column, --process->waiting);
    }
    process->scheduled = message;
    gctop_mutex_unlock(&process->mailbox_lock);
    return message;
}

static void run_turn(struct process *process)
{
    for (int handled = 0; handled < MESSAGES_A_TURN; handled++) {
        struct message *message = receive(process);
        if (!message)
            return;
        if (message->sent_ns)
            gctop_heap_set(process->heap.probe, delay_column, now_ns() - message->sent_ns);
        process->behave(process, message->value);
        process->heap.scratch = 0;
        heap_report(&process->heap);
        gctop_heap_count(process->heap.probe, messages_column, 1);
        free(message);
    }
    schedule(process);
}

static void *run_scheduler(void *context)
{
    struct scheduler *scheduler = context;
    char name[16];
    snprintf(name, sizeof name, "scheduler %d", (int)(scheduler - schedulers) + 1);
    pthread_setname_np(pthread_self(), name);
    for (;;) {
        gctop_mutex_lock(&scheduler->lock);
        while (!scheduler->first && !scheduler->stopping)
            pthread_cond_wait(&scheduler->wakeup, &scheduler->lock.mutex);
        struct process *process = scheduler->stopping ? NULL : scheduler->first;
        if (process)
            scheduler->first = process->next_to_run;
        gctop_mutex_unlock(&scheduler->lock);
        if (!process)
            return NULL;
        runnable--;
        run_turn(process);
    }
}

void process_start_schedulers(void)
{
    for (size_t i = 0; i < SCHEDULERS; i++)
        if (pthread_create(&schedulers[i].thread, NULL, run_scheduler, &schedulers[i]) != 0)
            errx(1, "cannot start a scheduler");
}

void process_stop_schedulers(void)
{
    for (size_t i = 0; i < SCHEDULERS; i++) {
        gctop_mutex_lock(&schedulers[i].lock);
        schedulers[i].stopping = true;
        pthread_cond_signal(&schedulers[i].wakeup);
        gctop_mutex_unlock(&schedulers[i].lock);
        pthread_join(schedulers[i].thread, NULL);
    }
}
