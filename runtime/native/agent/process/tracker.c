#include "runtime/native/agent/process/tracker.h"

#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/common/other_locks.h"
#include "runtime/common/procfs.h"
#include "runtime/common/stand_down.h"
#include "runtime/native/agent/process/channel.h"
#include "runtime/native/agent/process/exclusions.h"
#include "runtime/native/agent/process/private_memory.h"
#include "runtime/native/agent/process/real.h"

enum { GROWTH_SLOTS = 1024, SLOTS_UNDER_A_LIMIT = 1 << 16 };

#define NO_MEMORY "there was no memory for its counters; check ulimit -v"

struct capacity {
    size_t slots;
    enum slot_limit limited_by;
};

struct tracker *_Atomic tracker_current;
atomic_bool tracker_stood_down;

static atomic_bool configured, has_read_environment;
static bool is_launched;
static struct launch launch;
static size_t max_locks; /* GCTOP_MAX_LOCKS, or 0 */
static enum allocator allocator;
static bool must_populate, serves_itself;
/* Still set in the child of a fork, which has to let go of its parent's. */
static struct region *_Atomic latest_region;
static size_t latest_bytes;
/* What we call may itself be interposed, by something that takes a lock. */
static THREAD_LOCAL bool starting;

static uint64_t resource_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : 0;
}

/* The region's own count of slots includes the unused first. It is 0 if no region can be made. */
static struct capacity choose_capacity(void)
{
    struct capacity capacity = {.slots = 1 + (max_locks ? max_locks : REGION_LOCKS)};
    /* Even unused slots take address space, which the program may need. */
    if (!max_locks && resource_limit(RLIMIT_AS) != RLIM_INFINITY)
        capacity = (struct capacity){.slots = 1 + SLOTS_UNDER_A_LIMIT,
                                     .limited_by = LIMITED_BY_ADDRESS_SPACE};
    /* A memfd counts as a file, and to pass the limit raises SIGXFSZ. */
    uint64_t file_bytes = resource_limit(RLIMIT_FSIZE);
    if (file_bytes < region_bytes(capacity.slots))
        capacity =
            (struct capacity){.slots = file_bytes < region_bytes(2) ? 0 : region_slots(file_bytes),
                              .limited_by = LIMITED_BY_FILE_SIZE};
    return capacity;
}

/* `reason` is what `gctop PID` will say, or NULL if nobody needs to be told. */
static void stand_down(const char *reason)
{
    tracker_stood_down = true;
    tracker_current = NULL;
    if (reason)
        stand_down_note("native", reason);
}

/* The program may clear or overwrite its environment before its first lock. */
static void read_environment(void)
{
    static char patterns[256];
    if (has_read_environment)
        return;
    const char *chosen = getenv("GCTOP_MAX_LOCKS");
    size_t locks = chosen ? strtoul(chosen, NULL, 10) : 0;
    max_locks = locks < REGION_LOCKS ? locks : 0;
    is_launched = launch_read(&launch);
    if (is_launched)
        launch.patterns =
            memcpy(patterns, launch.patterns, strnlen(launch.patterns, sizeof patterns - 1));
    has_read_environment = true;
}

static void configure(void)
{
    real_require();
    read_environment();
    if (!is_launched)
        stand_down(getenv(LAUNCH_VARIABLE) ? LAUNCH_VARIABLE " was changed"
                                           : LAUNCH_VARIABLE " was removed from its environment");
    else if (exclusions_apply(&launch))
        stand_down(NULL);
    else if (exclusions_checker())
        stand_down(exclusions_checker());
    serves_itself = !tracker_stood_down && exclusions_serves_itself(&launch);
    if (is_launched && (tracker_stood_down || serves_itself))
        channel_forget_predecessor(&launch);
    if (!tracker_stood_down)
        allocator = exclusions_checks_memory() ? ALLOCATOR_CHECKED
                    : real.has_malloc_in_front ? ALLOCATOR_BYPASSES
                                               : ALLOCATOR_HOOKED;
    configured = true;
}

/* A memfd lies on no filesystem that could fill up or write it back, and leaves no file behind. */
static int open_region(size_t slots)
{
    char name[64];
    snprintf(name, sizeof name, LAUNCH_NAME_FORMAT, launch.name);
    int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && (ftruncate(fd, (off_t)region_bytes(slots)) != 0 ||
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
static struct region *map_region(int fd, struct capacity capacity)
{
    struct region *region = mmap(NULL, region_bytes(capacity.slots), PROT_NONE, MAP_SHARED, fd, 0);
    if (region == MAP_FAILED)
        return NULL;
    madvise(region, region_bytes(capacity.slots), MADV_DONTDUMP);
    must_populate = overcommit_is_strict();
    if (!make_writable(region, 0, region_bytes(0))) {
        munmap(region, region_bytes(capacity.slots));
        return NULL;
    }
    region->started_ns = clock_now_ns();
    region->limited_by = capacity.limited_by;
    region->lock_slots = capacity.slots;
    region->sampling.allocator = allocator;
    region->serves_itself = serves_itself;
    region->pid = getpid();
    region->sites_used = OTHER_SITES;
    procfs_title(region->pid, region->title, sizeof region->title);
    strncat(region->libc_version, gnu_get_libc_version(), sizeof region->libc_version - 1);
    return region;
}

static void let_go_of_parent_region(struct region *region, size_t slots)
{
    struct region *inherited = atomic_exchange(&latest_region, region);
    if (inherited)
        munmap(inherited, latest_bytes);
    latest_bytes = region_bytes(slots);
}

/*
 * Threads that get here together each make a region and all but one drop theirs, so none waits.
 * Returns why there is none, or NULL.
 */
static const char *give_region(struct tracker *tracker)
{
    struct capacity capacity = choose_capacity();
    if (!capacity.slots)
        return "its limit on file size (ulimit -f) is below the 24 MB that the counters need";
    int fd = open_region(capacity.slots);
    tracker->pid = getpid();
    struct region *winner = NULL, *region = fd >= 0 ? map_region(fd, capacity) : NULL;
    const char *why = NULL;
    if (region && atomic_compare_exchange_strong(&tracker->region, &winner, region)) {
        let_go_of_parent_region(region, capacity.slots);
        if (!channel_announce(&launch, fd))
            why = "it could not reach native-server, which was killed or is in another network "
                  "namespace, or it had no descriptor left (ulimit -n)";
    } else if (region) {
        munmap(region, region_bytes(capacity.slots));
    } else if (!tracker->region) {
        why = fd < 0 ? "it could not make a memfd; check ulimit -n and the seccomp filter"
                     : NO_MEMORY;
    }
    if (fd >= 0)
        close(fd);
    return why;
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
    static void *_Atomic mapped;
    struct tracker *tracker = private_memory_once(&mapped, sizeof *tracker);
    tracker_current = tracker;
    const char *why = tracker ? give_region(tracker) : NO_MEMORY;
    if (why)
        stand_down(why);
}

struct tracker *tracker_start(void)
{
    if (starting)
        return NULL;
    /* A function in .preinit_array runs before libc has an environment. */
    if (!configured && !environ) {
        real_require();
        return NULL;
    }
    if (tracker_is_wanted())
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
    size_t lock_slots = region->lock_slots, slot = tracker_claim(&region->locks_used, lock_slots);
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

bool tracker_is_wanted(void)
{
    if (!configured)
        run_guarded(configure);
    return !tracker_stood_down;
}

/* The command is a target even if it never takes a lock. Any other process waits for its first. */
__attribute__((constructor)) static void load(void)
{
    int saved_errno = errno;
    read_environment();
    errno = saved_errno;
    if (getpid() == launch.command)
        tracker_get();
}

static void give_way(void)
{
    stand_down(NULL);
    channel_withdraw(&launch, LAUNCH_WITHDRAW);
}

EXPORT bool gctop_native_give_way(void)
{
    if (tracker_is_wanted() && !launch.alone)
        run_guarded(give_way);
    return !launch.alone || !tracker_get();
}

static void step_back(void)
{
    struct tracker *tracker = tracker_if_started();
    serves_itself = true;
    if (tracker && !atomic_exchange(&tracker->region->serves_itself, true))
        channel_withdraw(&launch, LAUNCH_STEP_BACK);
}

bool gctop_native_share(void)
{
    if (tracker_is_wanted() && !launch.alone)
        run_guarded(step_back);
    return !launch.alone || !tracker_get();
}

bool tracker_serves_itself(void)
{
    return serves_itself;
}

const struct launch *tracker_launch(void)
{
    return &launch;
}
