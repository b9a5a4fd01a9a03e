#include "runtime/outside/python/waits.h"

static const char gil[] = "the GIL", plain_lock[] = "threading.Lock",
                  reentrant_lock[] = "threading.RLock", semaphore[] = "a semaphore";

/* The search for a Lock's holder reads at most so many stacks in one round. */
enum { MAX_STACKS_FOR_OWNER = 24 };

// clang-format off
#define FRAME(text, how, what) {.pattern = (text), .kind = WAIT_##how, .waiting_on = (what)}
/* Each of these sleeps on a Lock of its own. Below the user's code, the outermost decides. */
static const struct wait_frame known_frames[] = {
    FRAME("Condition.wait (threading.py", IDLE, "a condition"),
    FRAME("Event.wait (threading.py", IDLE, "an event"),
    FRAME("Thread._wait_for_tstate_lock (threading.py", IDLE, "a thread"),
    FRAME("Thread.join (threading.py", IDLE, "a thread"),
    FRAME("_shutdown (threading.py", IDLE, "a thread"),
    FRAME("Barrier.wait (threading.py", OTHER, "a barrier"),
    FRAME("Semaphore.acquire (threading.py", OTHER, semaphore),
    FRAME("Queue.get (queue.py", IDLE, "a job from a queue"),
    FRAME("Queue.put (queue.py", OTHER, "room in a queue"),
    FRAME("Queue.join (queue.py", IDLE, "a queue to empty"),
    FRAME("Future.result (concurrent/", OTHER, "a future"),
    FRAME("QueuePool._do_get (sqlalchemy/", POOL, "an SQLAlchemy connection"),
    FRAME("HTTPConnectionPool._get_conn (urllib3/", POOL, "a urllib3 connection"),
    FRAME("ConnectionPool.getconn (psycopg_pool/", POOL, "a psycopg connection"),
    FRAME("BlockingConnectionPool.get_connection (redis/", POOL, "a Redis connection"),
};
// clang-format on

static const struct wait_frame *find_known(const struct python_frame *frame)
{
    for (size_t i = 0; i < LENGTH(known_frames); i++)
        if (stack_frame_matches(frame->place.text, known_frames[i].pattern))
            return &known_frames[i];
    return NULL;
}

/* A semaphore that counts jobs is neither bounded nor entered by `with`. */
static bool guards_pool(struct python *python, const struct python_stack *stack, size_t frame)
{
    return (frame + 1 < stack->depth && stack->frames[frame + 1].place.enters_with) ||
           python_self_is(python, &stack->frames[frame], "BoundedSemaphore");
}

/* Returns the first frame above those that explain the wait, or 0 if none does. */
static size_t explain_by_frames(struct python *python, const struct python_stack *stack,
                                struct thread_wait *wait)
{
    size_t callers = 0;
    for (size_t i = 0; i < stack->depth && stack->frames[i].place.author != PYTHON_USER; i++) {
        const struct wait_frame *known = find_known(&stack->frames[i]);
        /* A wait for the lock of a queue or a condition is contention, like any other. */
        if (!known && !callers)
            break;
        if (!known)
            continue;
        bool is_pool = known->waiting_on == semaphore && guards_pool(python, stack, i);
        wait->kind = is_pool ? WAIT_POOL : known->kind;
        wait->what = known->waiting_on;
        callers = i + 1;
    }
    return callers;
}

static void mean_lock(struct thread_wait *wait, const char *what, uint64_t address)
{
    wait->kind = WAIT_LOCK;
    wait->what = what;
    wait->lock_address = address;
    wait->owner_address = 0;
}

static pid_t inner_tid(const struct python_waits *waits, pid_t tid)
{
    const struct sampled_thread *thread =
        waits->threads->has_own_pids ? sampled_threads_find(waits->threads, tid) : NULL;
    return thread ? thread->inner_tid : tid;
}

void python_explain_wait(struct python_waits *waits, struct thread_wait *wait)
{
    struct python *python = waits->places.python;
    struct python_stack stack;
    bool has_stack = python_read_stack(&waits->places, inner_tid(waits, wait->tid), &stack);
    size_t callers = 0;
    if (wait->futex - python->gil < python->layout->gil.size) {
        mean_lock(wait, gil, python->gil);
        wait->lock_class = "GIL";
        wait->lock_kind = "global";
        /* It is taken from the holder on request, so no cycle through it can last. */
        wait->has_timeout = true;
    } else if (has_stack && wait->futex && !(callers = explain_by_frames(python, &stack, wait))) {
        struct python_lock lock =
            python_lock_waited_for(python, &stack, wait->futex, wait->call.sp);
        if (lock.object)
            mean_lock(wait, lock.is_reentrant ? reentrant_lock : plain_lock, lock.object);
    }
    if (has_stack)
        wait->stack = python_store_stack(&waits->places, &stack, python_site(&stack, callers));
}

static bool has_block_on(struct python_waits *waits, const struct sampled_thread *thread,
                         uint64_t lock, size_t *stacks_left)
{
    struct remembered_blocks *known = &waits->remembered[thread->tid % REMEMBERED_THREADS];
    bool is_known = thread->is_asleep && thread->has_times && known->tid == thread->tid &&
                    known->runs == thread->times.runs;
    if (!is_known) {
        struct python_stack stack;
        if (!*stacks_left)
            return false;
        --*stacks_left;
        python_read_stack(&waits->places, thread->inner_tid, &stack);
        python_open_blocks(waits->places.python, &stack, &known->blocks);
        known->tid = thread->is_asleep ? thread->tid : 0;
        known->runs = thread->times.runs;
    }
    for (size_t i = 0; i < known->blocks.count; i++)
        if (known->blocks.objects[i] == lock)
            return true;
    return false;
}

static pid_t find_block_owner(struct python_waits *waits, uint64_t lock)
{
    size_t stacks_left = MAX_STACKS_FOR_OWNER;
    FOR_SAMPLED_THREADS (thread, waits->threads) {
        bool waits_for_it = thread->is_asleep && thread->wait.lock_address == lock;
        if (!waits_for_it && has_block_on(waits, thread, lock, &stacks_left))
            return thread->inner_tid;
    }
    return 0;
}

static pid_t find_gil_owner(struct python *python)
{
    struct python_gil state;
    return python_read_gil(python, &state) && state.is_held ? python_find_tid(python, state.holder)
                                                            : 0;
}

pid_t python_find_owner(struct python_waits *waits, const struct thread_wait *wait,
                        uint64_t round_ns)
{
    struct python *python = waits->places.python;
    uint64_t lock = wait->lock_address;
    if (waits->owner.lock != lock || waits->owner.round_ns != round_ns) {
        waits->owner.lock = lock;
        waits->owner.round_ns = round_ns;
        waits->owner.tid = wait->what == gil              ? find_gil_owner(python)
                           : wait->what == reentrant_lock ? python_rlock_owner(python, lock)
                           : wait->what == plain_lock     ? find_block_owner(waits, lock)
                                                          : 0;
    }
    return waits->owner.tid;
}

uint32_t python_running_stack(struct python_waits *waits, pid_t tid)
{
    struct python_stack stack;
    return python_read_stack(&waits->places, inner_tid(waits, tid), &stack)
               ? python_store_stack(&waits->places, &stack, python_site(&stack, 0))
               : NO_STACK;
}
