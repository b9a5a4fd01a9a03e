#include "runtime/outside/go/goroutines.h"

enum { MAX_G_BYTES = 384, MAX_STACK_BYTES = 16 << 10, COPIES_BYTES = 256 << 10 };
/* The runtime's numbers for a goroutine's status, and the bit that the collector adds to them. */
enum { RUNNABLE = 1, RUNNING = 2, SYSCALL = 3, WAITING = 4, COPYING = 8, PREEMPTED = 9 };
enum { BEING_SCANNED = 0x1000 };

static enum go_state state_of(uint32_t status)
{
    switch (status & ~BEING_SCANNED) {
    case RUNNABLE:
    case PREEMPTED:
        return GO_READY;
    case RUNNING:
    case COPYING:
        return GO_RUNNING;
    case SYSCALL:
        return GO_IN_SYSTEM_CALL;
    case WAITING:
        return GO_WAITING;
    default:
        return GO_UNUSED;
    }
}

static void decode(struct go_stacks *stacks, struct bytes g, struct goroutine *goroutine)
{
    const struct go_layout *layout = stacks->program->layout;
    enum go_state state = state_of(bytes_u32(g, layout->g_status));
    *goroutine = (struct goroutine){
        .address = goroutine->address,
        .state = state,
        .wait_reason = bytes_number(g, layout->g_wait_reason, 1),
        .is_runtime = state && go_stacks_is_runtime(stacks, bytes_u64(g, layout->g_start_pc)),
        .id = bytes_u64(g, layout->g_id),
        .sp = bytes_u64(g, layout->g_sp),
        .pc = bytes_u64(g, layout->g_pc),
        .stack_top = bytes_u64(g, layout->g_stack_top)};
    goroutine->wants_place = (state == GO_WAITING || state == GO_IN_SYSTEM_CALL) &&
                             !goroutine->is_runtime && goroutine->sp < goroutine->stack_top;
}

void goroutines_read(struct go_stacks *stacks, struct goroutine *goroutines, size_t count)
{
    unsigned char copies[GO_BATCH][MAX_G_BYTES];
    struct remote_span spans[GO_BATCH];
    /* Of the fields that are used, this one comes last. */
    size_t size = stacks->program->layout->g_start_pc + sizeof(uint64_t);
    size = size < MAX_G_BYTES ? size : MAX_G_BYTES;
    for (size_t i = 0; i < count; i++)
        spans[i] =
            (struct remote_span){.address = goroutines[i].address, .into = copies[i], .size = size};
    remote_read_many(stacks->program->remote, spans, count);
    for (size_t i = 0; i < count; i++)
        decode(stacks, (struct bytes){.start = copies[i], .size = size}, &goroutines[i]);
}

/* Takes as many as their stacks have room for, and returns how many that was. */
static size_t find_some_places(struct go_stacks *stacks, struct goroutine *goroutines, size_t count)
{
    unsigned char copies[COPIES_BYTES];
    struct remote_span spans[GO_BATCH];
    size_t taken = 0, wanted = 0;
    for (size_t used = 0; taken < count && used + MAX_STACK_BYTES <= sizeof copies; taken++) {
        const struct goroutine *goroutine = &goroutines[taken];
        uint64_t size = goroutine->stack_top - goroutine->sp;
        if (!goroutine->wants_place)
            continue;
        spans[wanted] =
            (struct remote_span){.address = goroutine->sp,
                                 .into = copies + used,
                                 .size = size < MAX_STACK_BYTES ? size : MAX_STACK_BYTES};
        used += spans[wanted++].size;
    }
    remote_read_many(stacks->program->remote, spans, wanted);
    for (size_t i = 0, next = 0; i < taken && next < wanted; i++) {
        if (!goroutines[i].wants_place)
            continue;
        const struct remote_span *span = &spans[next++];
        struct bytes copy = {.start = span->into, .size = span->size};
        goroutines[i].place = span->read ? go_stacks_place(stacks, goroutines[i].pc, copy) : 0;
    }
    return taken;
}

void goroutines_find_places(struct go_stacks *stacks, struct goroutine *goroutines, size_t count)
{
    for (size_t done = 0; done < count;)
        done += find_some_places(stacks, goroutines + done, count - done);
}
