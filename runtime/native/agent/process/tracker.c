#include "runtime/native/agent/process/tracker.h"

#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/common/procfs.h"
#include "runtime/native/agent/process/channel.h"
#include "runtime/native/agent/process/exclusions.h"
#include "runtime/native/agent/process/real.h"

enum { GROWTH_SLOTS = 1024, SLOTS_UNDER_A_LIMIT = 1 << 16 };

struct tracker *_Atomic tracker_current;
atomic_bool tracker_stood_down;

static atomic_bool configured;
static struct launch launch;
static size_t lock_slots;
static bool must_populate;
/* Still set in the child of a fork, which has to let go of its parent's. */
static struct region *_Atomic latest_region;
/* What we call may itself be interposed, by something that takes a lock. */
static THREAD_LOCAL bool starting;

static size_t choose_lock_slots(void)
{
    const char *chosen = getenv("GCTOP_MAX_LOCKS");
    size_t locks = chosen ? strtoul(chosen, NULL, 10) : 0;
    if (locks && locks < REGION_LOCKS)
        return locks + 1;
    /* Even unused slots take address space, which the program may need. */
    struct rlimit space;
    bool limited = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
    return 1 + (limited && !locks ? SLOTS_UNDER_A_LIMIT : REGION_LOCKS);
}

static void stand_down(void)
{
    tracker_stood_down = true;
    tracker_current = NULL;
}

static void configure(void)
{
    real_resolve();
    lock_slots = choose_lock_slots();
    if (!launch_read(&launch)) {
        stand_down();
    } else if (exclusions_apply(&launch)) {
        stand_down();
        /* The program that this one replaced may have been served. */
        channel_withdraw(&launch, getpid() == launch.command);
    }
    configured = true;
}

static struct tracker *map_tracker(void)
{
    struct tracker *winner = NULL;
    struct tracker *tracker = mmap(NULL, sizeof *tracker, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (tracker == MAP_FAILED)
        return NULL;
    madvise(tracker, sizeof *tracker, MADV_NOHUGEPAGE);
    madvise(tracker, sizeof *tracker, MADV_DONTDUMP);
    if (madvise(tracker, sizeof *tracker, MADV_WIPEONFORK) == 0 &&
        atomic_compare_exchange_strong(&tracker_current, &winner, tracker))
        return tracker;
    munmap(tracker, sizeof *tracker);
    return winner;
}

/* A memfd lies on no filesystem that could fill up or write it back, and leaves no file behind. */
static int open_region(void)
{
    struct rlimit file_size; /* to pass it raises SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < region_bytes(lock_slots))
        return -1;
    int fd = memfd_create("gctop", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && (ftruncate(fd, (off_t)region_bytes(lock_slots)) != 0 ||
                    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

static bool overcommit_is_strict(void)
{
    char mode[4];
    return procfs_read(mode, sizeof mode, "/proc/sys/vm/overcommit_memory") && *mode == '2';
}

/* Under strict overcommit a page that cannot be had is a SIGBUS, unless it is asked for first. */
static bool make_writable(struct region *region, size_t from_bytes, size_t to_bytes)
{
    from_bytes -= from_bytes % getpagesize();
    char *start = (char *)region + from_bytes;
    return mprotect(start, to_bytes - from_bytes, PROT_READ | PROT_WRITE) == 0 &&
           (!must_populate || madvise(start, to_bytes - from_bytes, MADV_POPULATE_WRITE) == 0);
}

/* The slots stay inaccessible until they are needed, or mlockall would fill them all. */
static struct region *map_region(int fd)
{
    struct region *region = mmap(NULL, region_bytes(lock_slots), PROT_NONE, MAP_SHARED, fd, 0);
    if (region == MAP_FAILED)
        return NULL;
    madvise(region, region_bytes(lock_slots), MADV_DONTDUMP);
    must_populate = overcommit_is_strict();
    if (!make_writable(region, 0, region_bytes(0))) {
        munmap(region, region_bytes(lock_slots));
        return NULL;
    }
    region->started_ns = clock_now_ns();
    region->pid = getpid();
    region->sites_used = OTHER_SITES;
    procfs_title(region->pid, region->title, sizeof region->title);
    strncat(region->libc_version, gnu_get_libc_version(), sizeof region->libc_version - 1);
    return region;
}

/* Threads that get here together each make a region and all but one drop theirs, so none waits. */
static bool give_region(struct tracker *tracker)
{
    int fd = open_region();
    struct region *winner = NULL, *region = fd >= 0 ? map_region(fd) : NULL;
    bool served = true;
    if (region && atomic_compare_exchange_strong(&tracker->region, &winner, region)) {
        served = channel_announce(&launch, fd);
        region = atomic_exchange(&latest_region, region);
    }
    if (region)
        munmap(region, region_bytes(lock_slots));
    if (fd >= 0)
        close(fd);
    return served && tracker->region;
}

/* To take a lock is no cancellation point, though some of our system calls are. */
static void run_guarded(void (*step)(void))
{
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    starting = true;
    step();
    starting = false;
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

static void start_counting(void)
{
    struct tracker *tracker = tracker_current;
    if (!tracker)
        tracker = map_tracker();
    if (!tracker || !give_region(tracker))
        stand_down();
}

struct tracker *tracker_start(void)
{
    if (starting)
        return NULL;
    /* A function in .preinit_array runs before libc has an environment. */
    if (!configured && !environ) {
        real_resolve();
        return NULL;
    }
    if (!configured)
        run_guarded(configure);
    if (!tracker_stood_down)
        run_guarded(start_counting);
    return tracker_stood_down ? NULL : tracker_current;
}

/* __libc_single_threaded would not do: it stays false in the child of a fork. */
void tracker_note_thread(struct region *region)
{
    static THREAD_LOCAL bool met;
    if (!met && gettid() != region->pid)
        count_set(&region->threaded, true);
    met = true;
}

struct region_lock *tracker_claim_lock(struct tracker *tracker)
{
    struct region *region = tracker->region;
    size_t slot = tracker_claim(&region->locks_used, lock_slots);
    size_t writable = count_get(&tracker->writable_slots);
    if (slot && slot >= writable) {
        size_t slots = slot + GROWTH_SLOTS < lock_slots ? slot + GROWTH_SLOTS : lock_slots;
        int saved_errno = errno;
        if (make_writable(region, region_bytes(writable), region_bytes(slots)))
            count_raise(&tracker->writable_slots, slots);
        else
            slot = 0;
        errno = saved_errno;
    }
    return slot ? &region->locks[slot] : NULL;
}

/* The command itself is a target even if it never takes a lock. */
__attribute__((constructor)) static void load(void)
{
    if (!configured)
        run_guarded(configure);
    if (!tracker_stood_down && getpid() == launch.command)
        tracker_get();
}

static void give_way(void)
{
    stand_down();
    channel_withdraw(&launch, true);
}

EXPORT bool gctop_native_give_way(void)
{
    if (!configured)
        run_guarded(configure);
    if (!tracker_stood_down && !launch.alone)
        run_guarded(give_way);
    return !launch.alone || !tracker_get();
}
