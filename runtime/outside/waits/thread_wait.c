#include "runtime/outside/waits/thread_wait.h"

#include <linux/futex.h>
#include <sys/syscall.h>

/* glibc's structures on 64-bit systems. */
enum { MUTEX_OWNER = 8, RWLOCK_PHASE_FUTEX = 8, RWLOCK_WRITER = 24 };
/* The state "locked, with waiters" of the usual futex mutex. */
enum { CONTENDED = 2, WAITS_TO_BELIEVE = 3 };

// clang-format off
#define CALL(name, how, text) {.number = SYS_##name, .kind = WAIT_##how, .what = (text)}
static const struct call_meaning {
    long number;
    enum wait_kind kind;
    const char *what;
} calls[] = {
    CALL(epoll_pwait, IDLE, "events"),
    CALL(io_getevents, IDLE, "events"),
    CALL(io_uring_enter, IDLE, "events"),
    CALL(accept, IDLE, "a connection"),
    CALL(accept4, IDLE, "a connection"),
    CALL(rt_sigtimedwait, IDLE, "a signal"),
    CALL(rt_sigsuspend, IDLE, "a signal"),
    CALL(wait4, IDLE, "a child process"),
    CALL(waitid, IDLE, "a child process"),
    CALL(nanosleep, OTHER, "a timer"),
    CALL(clock_nanosleep, OTHER, "a timer"),
    CALL(ppoll, OTHER, "input or output"),
    CALL(pselect6, OTHER, "input or output"),
    CALL(read, OTHER, "input"),
    CALL(readv, OTHER, "input"),
    CALL(recvfrom, OTHER, "input"),
    CALL(recvmsg, OTHER, "input"),
    CALL(write, OTHER, "output"),
    CALL(writev, OTHER, "output"),
    CALL(sendto, OTHER, "output"),
    CALL(sendmsg, OTHER, "output"),
    CALL(connect, OTHER, "a connection"),
    CALL(pread64, OTHER, "the disk"),
    CALL(pwrite64, OTHER, "the disk"),
    CALL(fsync, OTHER, "the disk"),
    CALL(fdatasync, OTHER, "the disk"),
    CALL(flock, OTHER, "a file lock"),
    CALL(fcntl, OTHER, "a file lock"),
    CALL(semop, OTHER, "a semaphore"),
    CALL(semtimedop, OTHER, "a semaphore"),
#ifdef SYS_poll
    CALL(epoll_wait, IDLE, "events"),
    CALL(pause, IDLE, "a signal"),
    CALL(poll, OTHER, "input or output"),
    CALL(select, OTHER, "input or output"),
#endif
    {.number = -1, .kind = WAIT_OTHER, .what = "a page of memory"},
};
// clang-format on

static void mean(struct thread_wait *wait, enum wait_kind kind, const char *what)
{
    wait->kind = kind;
    wait->what = what;
}

static void mean_lock(struct thread_wait *wait, const char *what, enum lock_layout layout)
{
    uint64_t futex = wait->futex;
    mean(wait, WAIT_LOCK, what);
    if (!futex || layout == LAYOUT_NONE)
        return;
    /* Readers and writers sleep on the two halves of one aligned word. */
    wait->lock_address = layout == LAYOUT_RWLOCK   ? (futex & ~UINT64_C(7)) - RWLOCK_PHASE_FUTEX
                         : layout == LAYOUT_SECOND ? futex - sizeof(uint32_t)
                                                   : futex;
    wait->owner_address = layout == LAYOUT_RWLOCK  ? wait->lock_address + RWLOCK_WRITER
                          : layout == LAYOUT_MUTEX ? wait->lock_address + MUTEX_OWNER
                                                   : 0;
}

/* Many locks keep "held" or "has waiters" in the top bit. A small negative value is a parker's. */
static bool has_lock_bit(uint32_t value)
{
    return value & FUTEX_WAITERS && (int32_t)value < INT16_MIN;
}

/* An event counter passes through the value 2, while a mutex is waited for at no other. */
static bool is_bare_lock(struct place *place, uint32_t value)
{
    if (has_lock_bit(value))
        return true;
    place->has_other_values |= value != CONTENDED;
    place->mutex_values += place->mutex_values < WAITS_TO_BELIEVE;
    return !place->has_other_values && place->mutex_values == WAITS_TO_BELIEVE;
}

static void explain_futex(struct thread_wait *wait, struct place *place, int operation,
                          uint32_t value)
{
    const struct lock_frame *frame = place ? place->frame : NULL;
    bool in_libc = place && place->in_libc;
    bool inherits_priority = operation == FUTEX_LOCK_PI || operation == FUTEX_LOCK_PI2;
    /* This also finds a thread that takes its mutex back on the way out of a condition. */
    bool is_mutex = inherits_priority || (in_libc && operation == FUTEX_WAIT &&
                                          (value == CONTENDED || has_lock_bit(value)));
    if (frame && frame->kind == WAIT_LOCK)
        mean_lock(wait, frame->what, frame->layout);
    else if (frame && !is_mutex)
        mean(wait, frame->kind, frame->what);
    else if (is_mutex || (in_libc && value == CONTENDED))
        mean_lock(wait, "mutex", LAYOUT_MUTEX);
    else if (in_libc)
        mean(wait, WAIT_IDLE, "a condition, semaphore or thread");
    else if (place && is_bare_lock(place, value))
        mean_lock(wait, "futex", LAYOUT_WORD);
    else
        mean(wait, value == 0 || value == UINT32_MAX ? WAIT_IDLE : WAIT_OTHER, "a futex");
}

static void heed_site(struct thread_wait *wait, const struct place *place)
{
    if (place->site->kind != WAIT_LOCK) {
        mean(wait, place->site->kind, place->site->what);
        wait->lock_address = wait->owner_address = 0;
    } else if (wait->kind != WAIT_LOCK) {
        /* A condition is usually the waiter's own, so its address tells nothing. */
        mean_lock(wait, place->site->what, place->in_libc ? LAYOUT_NONE : LAYOUT_WORD);
    }
}

void thread_wait_explain(struct thread_wait *wait, struct place *place)
{
    const uint64_t *arguments = wait->call.arguments;
    const struct lock_frame *frame = place ? place->frame : NULL;
    wait->stack = place ? place->stack : NO_STACK;
    /* A timed wait that a stop or a signal interrupted goes on under this number. */
    if (wait->call.number == SYS_restart_syscall && frame && frame->layout != LAYOUT_NONE)
        wait->call.number = SYS_futex;
    if (wait->call.number == SYS_futex) {
        wait->futex = arguments[0];
        wait->has_timeout = arguments[3];
        explain_futex(wait, place, (int)arguments[1] & FUTEX_CMD_MASK, (uint32_t)arguments[2]);
        if (place && place->site)
            heed_site(wait, place);
        return;
    }
    mean(wait, WAIT_OTHER, "the kernel");
    for (size_t i = 0; i < LENGTH(calls); i++)
        if (calls[i].number == wait->call.number)
            mean(wait, calls[i].kind, calls[i].what);
    if (frame && frame->layout == LAYOUT_NONE && wait->call.number >= 0)
        mean(wait, frame->kind, frame->what);
}
