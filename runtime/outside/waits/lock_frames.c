#include "runtime/outside/waits/lock_frames.h"

// clang-format off
#define LOCK(frame, name, how) {.pattern = (frame), .kind = WAIT_LOCK, .what = (name), .layout = LAYOUT_##how}
#define IDLE(frame, name) {.pattern = (frame), .kind = WAIT_IDLE, .what = (name)}
#define OTHER(frame, name) {.pattern = (frame), .kind = WAIT_OTHER, .what = (name)}

/* Of those on a stack below the user's own code, the outermost decides. */
static const struct lock_frame frames[] = {
    /* glibc */
    LOCK("pthread_mutex_", "mutex", MUTEX),
    LOCK("mtx_", "mutex", MUTEX),
    LOCK("pthread_rwlock_", "read-write lock", RWLOCK),
    LOCK("__lll_lock_wait_private ", "lock inside libc", WORD),
    IDLE("pthread_cond_", "a condition"),
    IDLE("cnd_", "a condition"),
    IDLE("sem_", "a semaphore"),
    IDLE("pthread_join ", "a thread"),
    OTHER("pthread_barrier_wait ", "a barrier"),

    /* C++ */
    OTHER("std::__atomic_futex_unsigned", "a future"),
    IDLE("std::thread::join ", "a thread"),
    IDLE("std::__detail::__platform_wait ", "an atomic"),
    LOCK("absl::Mutex::Lock", "absl::Mutex", NONE),
    LOCK("absl::Mutex::ReaderLock", "absl::Mutex", NONE),

    /* Rust, whose paths to these have moved between versions */
    LOCK("*::Mutex::lock_contended ", "Rust Mutex", WORD),
    LOCK("*::RwLock::read_contended ", "Rust RwLock", WORD),
    LOCK("*::RwLock::write_contended ", "Rust RwLock", SECOND),
    LOCK("parking_lot::raw_mutex::RawMutex::lock_slow ", "parking_lot Mutex", NONE),
    LOCK("parking_lot::raw_rwlock::RawRwLock::lock_", "parking_lot RwLock", NONE),
    IDLE("*::Condvar::wait", "a condition"),
    IDLE("*::Parker::park", "a wake-up"),
    IDLE("std::thread::park", "a wake-up"),
    IDLE("std::thread::functions::park", "a wake-up"),

    /* GLib */
    LOCK("g_mutex_lock", "GMutex", WORD),
    IDLE("g_cond_wait", "a condition"),

    /* PostgreSQL sleeps on a semaphore or a latch of the process's own. */
    LOCK("LWLockAcquire", "LWLock", NONE),
    LOCK("LWLockWaitForVar ", "LWLock", NONE),
    LOCK("s_lock ", "spin lock", NONE),
    OTHER("pg_usleep ", "a timer"),
    OTHER("perform_spin_delay ", "a timer"),
    IDLE("WaitEventSetWait ", "a latch or a client"),
    IDLE("WaitLatch", "a latch"),
    LOCK("ProcSleep ", "heavyweight lock", NONE),
    LOCK("WaitOnLock ", "heavyweight lock", NONE),
    LOCK("LockAcquire", "heavyweight lock", NONE),
    LOCK("LockTuple ", "row lock", NONE),
    LOCK("XactLockTableWait ", "row lock", NONE),

    /* MariaDB and MySQL */
    LOCK("MDL_wait::timed_wait ", "metadata lock", NONE),
    LOCK("MDL_context::acquire_lock", "metadata lock", NONE),
    LOCK("thr_multi_lock ", "table lock", NONE),
    LOCK("lock_wait ", "row lock", NONE),
    /* A stripped InnoDB has no names: its row locks are conditions, and its latches bare futexes. */
    {.pattern = "handler::", .kind = WAIT_LOCK, .what = "storage engine lock", .is_site = true},

    /* Redis and Valkey */
    {.pattern = "IOThreadMain ", .kind = WAIT_IDLE, .what = "a job", .is_site = true},
};
// clang-format on

const struct lock_frame *lock_frames_find(const char *frame)
{
    for (size_t i = 0; i < LENGTH(frames); i++)
        if (stack_frame_matches(frame, frames[i].pattern))
            return &frames[i];
    return NULL;
}
