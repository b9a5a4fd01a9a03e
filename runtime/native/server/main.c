/*
 * native-server: answers monitors for every process of one `gctop run` that the native agent
 * counts, so that none of them needs a thread or a descriptor. It ends when they all have.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/native/server/processes/descendants.h"
#include "runtime/native/server/processes/registration.h"
#include "runtime/native/server/processes/watched_process.h"
#include "runtime/outside/process/helper.h"

enum { MAX_PROCESSES = 1024, SECOND_LOOK_MS = 100 };

struct process_tree {
    struct launch launch;
    struct registration registration;
    struct watched_process processes[MAX_PROCESSES];
    size_t count;
    int signals;
    int descendant; /* a pidfd of the command, and later of any descendant; -1 if none is known */
    bool found_none;
};

static void remove_process(struct process_tree *tree, size_t index, bool exited)
{
    watched_process_close(&tree->processes[index], exited);
    tree->processes[index] = tree->processes[--tree->count];
}

static void receive(void *context, const struct agent_message *message)
{
    struct process_tree *tree = context;
    for (size_t i = tree->count; i-- > 0;) {
        if (tree->processes[i].pid != message->sender.pid)
            continue;
        if (message->order == LAUNCH_SEND_LOCKS)
            watched_process_send_locks(&tree->processes[i], message->connection);
        else if (message->order == LAUNCH_STEP_BACK)
            watched_process_stop_serving(&tree->processes[i], false);
        else
            remove_process(tree, i, false);
    }
    /* Any other process that registers shows the command to be a wrapper, if it has no locks. */
    for (size_t i = 0; i < tree->count; i++)
        tree->processes[i].has_had_children = true;
    if (message->region_fd >= 0 && tree->count < MAX_PROCESSES)
        tree->count += watched_process_open(&tree->processes[tree->count], message->sender,
                                            &tree->launch, message->region_fd);
    tree->found_none = false;
}

/* Returns the milliseconds until one of them needs another check, or -1. */
static int check_processes(struct process_tree *tree)
{
    int soonest_ms = -1;
    for (size_t i = tree->count; i-- > 0;) {
        struct watched_process *process = &tree->processes[i];
        int next_ms = process->exit_is_known ? -1 : watched_process_check(process);
        if (next_ms < 0)
            remove_process(tree, i, process->exit_is_known);
        else if (soonest_ms < 0 || next_ms < soonest_ms)
            soonest_ms = next_ms;
    }
    return soonest_ms;
}

/* False once we are told to end. */
static bool await_events(struct process_tree *tree, int timeout_ms)
{
    struct pollfd fds[2 + MAX_PROCESSES + MAX_PENDING + 1] = {
        {.fd = tree->signals, .events = POLLIN}, {.fd = tree->descendant, .events = POLLIN}};
    struct pollfd *exits = fds + 2;
    for (size_t i = 0; i < tree->count; i++)
        exits[i] = (struct pollfd){.fd = tree->processes[i].pidfd, .events = POLLIN};
    size_t count = 2 + tree->count + registration_watch(&tree->registration, exits + tree->count);
    poll(fds, count, timeout_ms);
    for (size_t i = 0; i < tree->count; i++)
        tree->processes[i].exit_is_known |= exits[i].revents != 0;
    if (fds[1].revents) {
        close(tree->descendant);
        tree->descendant = -1;
    }
    return !fds[0].revents;
}

/* A process in the middle of an exec shows no environment, so it takes two looks to be sure. */
static bool may_have_more_to_serve(struct process_tree *tree)
{
    if (tree->count || tree->descendant >= 0)
        return true;
    bool last_look = tree->found_none;
    tree->descendant = descendants_find(&tree->launch);
    tree->found_none = tree->descendant < 0;
    return tree->descendant >= 0 || !last_look;
}

int main(void)
{
    static struct process_tree tree = {.descendant = LAUNCH_COMMAND_FD};
    if (!launch_read(&tree.launch)) {
        fputs("native-server: this is a part of `gctop run`, which starts it\n", stderr);
        return 2;
    }
    tree.signals = helper_settle();
    tree.registration = (struct registration){.listener = LAUNCH_LISTENER_FD,
                                              .secret = tree.launch.secret,
                                              .receive = receive,
                                              .context = &tree};
    int timeout_ms;
    do {
        /* A process's message comes before its exit, though we may learn of both at once. */
        registration_drain(&tree.registration);
        timeout_ms = check_processes(&tree);
        if (!may_have_more_to_serve(&tree))
            break;
    } while (await_events(&tree, tree.found_none ? SECOND_LOOK_MS : timeout_ms));
    while (tree.count)
        remove_process(&tree, tree.count - 1, false);
    return 0;
}
