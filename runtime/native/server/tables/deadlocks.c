#include "runtime/native/server/tables/deadlocks.h"

#include <stdlib.h>

#include "runtime/native/server/tables/waiters.h"

/* Some programs use a mutex as a semaphore, and have another thread unlock it at once. */
#define MIN_STUCK_NS (200 * NS_PER_MS)

struct node {
    const struct waiter *waiter; /* NULL unless it is stuck */
    size_t reached_from;
};

static void write_cycle(struct view *view, const struct node *nodes, size_t first,
                        struct json_writer *out)
{
    char thread[64], lock[2 * MAX_TEXT_BYTES];
    const struct waiter *waiter = nodes[first].waiter;
    json_begin_object(out, NULL);
    json_begin_array(out, "cycle");
    do {
        json_begin_object(out, NULL);
        json_write_text(out, "thread", waiters_describe(view, waiter->tid, thread));
        json_write_text(out, "waiting_on", names_lock(&view->names, waiter->lock, lock));
        json_write_text(out, "lock_class", names_lock_class(&view->names, waiter->lock));
        json_write_text(out, "lock_id", names_lock_id(&view->names, waiter->lock, lock));
        json_write_text(out, "site", sites_text(&view->names.sites, waiter->site, ROLE_LOCKING));
        names_write_stack(&view->names, sites_stack(&view->names.sites, waiter->site, ROLE_LOCKING),
                          out);
        json_end_object(out);
        waiter = nodes[waiter->blocker].waiter;
    } while (waiter != nodes[first].waiter);
    json_end_array(out);
    json_end_object(out);
}

void native_deadlocks_write(struct view *view, struct json_writer *out)
{
    size_t end = view->waiter_count + 1, found = 0;
    struct node *nodes = calloc(end, sizeof *nodes);
    for (size_t i = 0; nodes && i < view->waiter_count; i++) {
        const struct waiter *waiter = &view->waiters[i];
        if (waiter->lock && waiter->blocker && waiter->blocker < end &&
            waiter->waited_ns >= MIN_STUCK_NS)
            nodes[waiter->record].waiter = waiter;
    }
    for (size_t start = 1; nodes && start < end; start++) {
        size_t at = start;
        for (; nodes[at].waiter && !nodes[at].reached_from; at = nodes[at].waiter->blocker)
            nodes[at].reached_from = start;
        if (nodes[at].reached_from != start)
            continue;
        if (!found++)
            json_begin_array(out, "deadlocks");
        write_cycle(view, nodes, at, out);
    }
    if (found)
        json_end_array(out);
    free(nodes);
}
