#include "runtime/ruby/locks/queue_watch.h"

#include "runtime/probe/base/count.h"
#include "runtime/ruby/vm/api.h"

enum { QUEUE_PLACES = 251, ITEMS_A_THREAD = 4, LEAST_RETURNS = 2, HALVE_AT_MOVES = 1024 };

/* Objects are only compared, never used, so it does no harm if one has moved or died. */
static struct queue_counts {
    count_t queue, moves, returns;
} queues[QUEUE_PLACES];

/* What this thread last took from a queue, or put into one, as with a SizedQueue for a semaphore.
 */
static _Thread_local struct move {
    VALUE queue, item;
    bool taken;
} moves[ITEMS_A_THREAD];
static _Thread_local unsigned next_move;

static struct queue_counts *counts_of(VALUE queue)
{
    return &queues[queue / 8 % QUEUE_PLACES];
}

static bool undoes_a_move(struct move move)
{
    for (struct move *earlier = moves; earlier < moves + ITEMS_A_THREAD; earlier++) {
        if (earlier->queue == move.queue && earlier->item == move.item &&
            earlier->taken != move.taken) {
            earlier->queue = VM_FALSE;
            return true;
        }
    }
    moves[next_move++ % ITEMS_A_THREAD] = move;
    return false;
}

/* Where two queues share a place, a pool keeps it while it is in use. */
static void note_move(struct move move)
{
    struct queue_counts *counts = counts_of(move.queue);
    bool is_return = undoes_a_move(move);
    if (count_get(&counts->queue) != move.queue) {
        if (!is_return)
            return;
        count_set(&counts->moves, 0);
        count_set(&counts->returns, 0);
        count_set(&counts->queue, move.queue);
    }
    count_add_alone(&counts->returns, is_return);
    count_add_alone(&counts->moves, 1);
    if (count_get(&counts->moves) >= HALVE_AT_MOVES) {
        count_set(&counts->moves, count_get(&counts->moves) / 2);
        count_set(&counts->returns, count_get(&counts->returns) / 2);
    }
}

/* In a pool every second move is a return. A worker that sometimes retries a job makes far fewer.
 */
bool queue_watch_is_pool(uint64_t queue)
{
    const struct queue_counts *counts = counts_of(queue);
    uint64_t returns = count_get(&counts->returns);
    return count_get(&counts->queue) == queue && returns >= LEAST_RETURNS &&
           returns * 5 >= count_get(&counts->moves) * 2;
}

static VALUE take(int argc, const VALUE *argv, VALUE self)
{
    VALUE item = rb_call_super_kw(argc, argv, rb_keyword_given_p());
    note_move((struct move){.queue = self, .item = item, .taken = true});
    return item;
}

static VALUE put(int argc, const VALUE *argv, VALUE self)
{
    VALUE result = rb_call_super_kw(argc, argv, rb_keyword_given_p());
    if (argc)
        note_move((struct move){.queue = self, .item = argv[0]});
    return result;
}

void queue_watch_follow(bool deep)
{
    static const struct vm_wrapper wrappers[] = {{.name = "pop", .method = take},
                                                 {.name = "shift", .method = take},
                                                 {.name = "deq", .method = take},
                                                 {.name = "push", .method = put},
                                                 {.name = "<<", .method = put},
                                                 {.name = "enq", .method = put},
                                                 {.name = NULL}};
    static VALUE queue_module, sized_module;
    static bool defined;
    if (deep == defined)
        return;
    if (!queue_module) {
        VALUE queue = vm_class("Queue"), sized_queue = vm_class("SizedQueue");
        if (!queue || !sized_queue)
            return;
        queue_module = vm_prepend(queue, "QueueWatch");
        sized_module = vm_prepend(sized_queue, "SizedQueueWatch");
    }
    defined = deep;
    vm_define_wrappers(queue_module, wrappers, deep);
    vm_define_wrappers(sized_module, wrappers, deep);
}
