#include "runtime/outside/go/locks.h"

/* Each waiter is a system call, so a long queue is read in part, and stands for the rest. */
enum { MAX_QUEUE = 32, MAX_PER_ROOT = 128, MAX_PER_ROUND = 512, MAX_PER_POLL = 4096 };
enum { MAX_WAITER_BYTES = 128, MAX_TABLE_BYTES = GO_SEMAPHORE_ROOTS * 64 };
/* After a longer gap, as when nobody watched, a round stands for no time. */
#define LONGEST_GAP_NS (5 * NS_PER_S)

_Static_assert((int)MAX_PER_ROOT <= (int)GO_BATCH, "a root's waiters are read together");

/* The waiters of one root: a tree by semaphore, with a queue at each node. */
struct root {
    struct goroutine goroutines[MAX_PER_ROOT];
    uint64_t semaphores[MAX_PER_ROOT];
    bool is_cut[MAX_PER_ROOT]; /* its queue, or the tree, had more than was read */
    size_t count, cut_count;
};

static void mark_cut(struct root *root, size_t first)
{
    for (size_t i = first; i < root->count; i++) {
        root->cut_count += !root->is_cut[i];
        root->is_cut[i] = true;
    }
}

/* Returns the children of the queue's head in `children`. */
static void read_queue(const struct go_program *program, struct root *root, uint64_t waiter,
                       uint64_t children[static 2])
{
    const struct go_layout *layout = program->layout;
    unsigned char copy[MAX_WAITER_BYTES];
    struct bytes fields = {.start = copy, .size = layout->waiter_next + sizeof waiter};
    size_t first = root->count;
    children[0] = children[1] = 0;
    for (; waiter && root->count < MAX_PER_ROOT && root->count - first < MAX_QUEUE;
         waiter = bytes_u64(fields, layout->waiter_next)) {
        if (fields.size > sizeof copy || !remote_read(program->remote, waiter, copy, fields.size))
            return;
        uint64_t semaphore = bytes_u64(fields, layout->waiter_address);
        if (root->count == first) {
            children[0] = bytes_u64(fields, layout->waiter_left);
            children[1] = bytes_u64(fields, layout->waiter_right);
        } else if (semaphore != root->semaphores[first]) {
            /* It was woken as we read, and now serves another wait. */
            break;
        }
        root->is_cut[root->count] = false;
        root->semaphores[root->count] = semaphore;
        root->goroutines[root->count++].address = bytes_u64(fields, layout->waiter_g);
    }
    if (waiter)
        mark_cut(root, first);
}

static void read_tree(const struct go_program *program, struct root *root, uint64_t tree)
{
    uint64_t pending[MAX_PER_ROOT + 2] = {tree};
    size_t depth = 1;
    root->count = root->cut_count = 0;
    while (depth && root->count < MAX_PER_ROOT) {
        uint64_t children[2];
        read_queue(program, root, pending[--depth], children);
        for (size_t i = 0; i < 2; i++)
            if (children[i])
                pending[depth++] = children[i];
    }
    if (depth)
        mark_cut(root, 0);
}

/* A wait is new if its goroutine was not waiting in the previous round. */
static bool note_waiter(struct go_locks *locks, uint64_t id)
{
    uint64_t word = id % GO_WAITER_BITS / 64, bit = UINT64_C(1) << id % 64;
    locks->waiting[0][word] |= bit;
    return !(locks->waiting[1][word] & bit);
}

static void charge(struct go_locks *locks, const struct goroutine *goroutine, uint64_t semaphore,
                   uint64_t waiters, uint64_t wait_ns)
{
    /* The table also has WaitGroups, and goroutines that have moved on since it was read. */
    const struct go_place *place = &locks->stacks->places[goroutine->place];
    if (!place->frame || place->frame->kind != WAIT_LOCK ||
        semaphore <= place->frame->semaphore_offset)
        return;
    struct thread_wait wait = {.stack = place->stack,
                               .what = place->frame->what,
                               .lock_address = semaphore - place->frame->semaphore_offset};
    struct sampled_lock *lock =
        sampled_locks_find(&locks->locks, &wait, note_waiter(locks, goroutine->id));
    char name[2 * MAX_TEXT_BYTES];
    if (!lock)
        return;
    lock->waiters += waiters;
    sampled_locks_charge(&locks->locks, lock, place->stack, wait_ns);
    wait_table_add(locks->waits, &(struct wait_sample){.stack = place->stack,
                                                       .kind = WAIT_LOCK,
                                                       .waiting_on = sampled_lock_name(lock, name),
                                                       .lock_class = lock->lock_class,
                                                       .lock_id = lock->id,
                                                       .threads = waiters,
                                                       .wait_ns = wait_ns});
}

/* Returns how many waiters it read. */
static size_t sample_root(struct go_locks *locks, struct bytes entry, uint64_t elapsed_ns,
                          bool for_poll)
{
    const struct go_program *program = locks->stacks->program;
    uint64_t tree = bytes_u64(entry, program->layout->semaphore_tree);
    uint64_t waiters = bytes_u32(entry, program->layout->semaphore_waiters);
    struct root root;
    if (!tree)
        return 0;
    read_tree(program, &root, tree);
    goroutines_read(locks->stacks, root.goroutines, root.count);
    goroutines_find_places(locks->stacks, root.goroutines, root.count);
    uint64_t unread = waiters > root.count ? waiters - root.count : 0;
    for (size_t i = 0, cut = root.cut_count; i < root.count; i++) {
        uint64_t share = root.is_cut[i] && cut ? unread / cut-- : 0;
        unread -= share;
        charge(locks, &root.goroutines[i], root.semaphores[i], for_poll ? 1 + share : 0,
               (1 + share) * elapsed_ns);
    }
    return root.count;
}

static uint64_t take_elapsed(uint64_t *since_ns, uint64_t now_ns)
{
    uint64_t elapsed_ns = *since_ns ? now_ns - *since_ns : 0;
    *since_ns = now_ns;
    return elapsed_ns < LONGEST_GAP_NS ? elapsed_ns : 0;
}

void go_locks_sample(struct go_locks *locks, bool for_poll)
{
    const struct go_program *program = locks->stacks->program;
    unsigned char copy[MAX_TABLE_BYTES];
    uint64_t now_ns = clock_now_ns();
    for (size_t i = 0; for_poll && i < locks->locks.count; i++)
        locks->locks.all[i]->waiters = 0;
    if (program->layout->semaphores_bytes != sizeof copy ||
        !remote_read(program->remote, program->globals[GO_SEMAPHORES], copy, sizeof copy))
        return;
    locks->counted_ns += take_elapsed(&locks->sampled_ns, now_ns);
    memcpy(locks->waiting[1], locks->waiting[0], sizeof *locks->waiting);
    memset(locks->waiting[0], 0, sizeof *locks->waiting);
    size_t most = for_poll ? MAX_PER_POLL : MAX_PER_ROUND;
    for (size_t i = 0, read = 0; i < GO_SEMAPHORE_ROOTS && read < most; i++) {
        size_t root = locks->next_root++ % GO_SEMAPHORE_ROOTS;
        read +=
            sample_root(locks, bytes_from(BYTES_OF(copy), root * sizeof copy / GO_SEMAPHORE_ROOTS),
                        take_elapsed(&locks->visited_ns[root], now_ns), for_poll);
    }
}

void go_locks_init(struct go_locks *locks, struct go_stacks *stacks, struct address_space *space,
                   struct wait_table *waits)
{
    locks->stacks = stacks;
    locks->waits = waits;
    sampled_locks_init(&locks->locks, space, stacks->store);
}

void go_locks_free(struct go_locks *locks)
{
    sampled_locks_free(&locks->locks);
}
