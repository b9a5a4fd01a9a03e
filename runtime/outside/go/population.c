#include "runtime/outside/go/population.h"

#include <stdlib.h>

enum { MAX_MEMBERS = 1 << 22, BUDGET = 150 };
/* Above this many, a goroutine that is at the same depth for the same reason keeps its place. */
enum { MANY = 4096 };
#define BURST_NS (400 * NS_PER_MS)

/* One entry of the runtime's list, as it was last read. */
struct go_member {
    uint32_t signature;
    uint16_t place;
    uint8_t state;
};

static bool has_place(uint8_t state)
{
    return state == GO_WAITING || state == GO_IN_SYSTEM_CALL;
}

static uint32_t signature_of(const struct goroutine *goroutine)
{
    return (uint32_t)(goroutine->id * 0x9e3779b1 ^ goroutine->sp << 8 ^ goroutine->wait_reason);
}

static const char *reason_of(const struct go_layout *layout, const struct goroutine *goroutine)
{
    return goroutine->state == GO_IN_SYSTEM_CALL ? "a system call"
           : goroutine->wait_reason < GO_MAX_WAIT_REASONS
               ? layout->wait_reasons[goroutine->wait_reason]
               : NULL;
}

static void recount(struct go_population *population, struct go_member *member,
                    const struct goroutine *goroutine)
{
    population->in_state[member->state]--;
    population->at_place[member->place].count -= has_place(member->state);
    *member = (struct go_member){.signature = signature_of(goroutine),
                                 .place = goroutine->place,
                                 .state = goroutine->is_runtime ? GO_UNUSED : goroutine->state};
    population->in_state[member->state]++;
    if (has_place(member->state)) {
        population->at_place[member->place].count++;
        population->at_place[member->place].reason =
            reason_of(population->stacks->program->layout, goroutine);
    }
}

/* Visits up to a batch, from `first` and before `end`. Returns how many. */
static size_t visit(struct go_population *population, uint64_t list, size_t first, size_t end)
{
    uint64_t addresses[GO_BATCH], began_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct goroutine goroutines[GO_BATCH];
    struct go_member *members = population->members + first;
    size_t count = end - first < GO_BATCH ? end - first : GO_BATCH;
    remote_read(population->stacks->program->remote, list + first * sizeof *addresses, addresses,
                count * sizeof *addresses);
    for (size_t i = 0; i < count; i++)
        goroutines[i].address = addresses[i];
    goroutines_read(population->stacks, goroutines, count);
    for (size_t i = 0; i < count && population->count > MANY; i++) {
        if (goroutines[i].wants_place && members[i].place &&
            members[i].signature == signature_of(&goroutines[i])) {
            goroutines[i].wants_place = false;
            goroutines[i].place = members[i].place;
        }
    }
    goroutines_find_places(population->stacks, goroutines, count);
    for (size_t i = 0; i < count; i++)
        recount(population, &members[i], &goroutines[i]);
    cost_budget_spend(&population->budget, clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns);
    return count;
}

static bool make_room(struct go_population *population, size_t count)
{
    if (count <= population->capacity)
        return true;
    size_t capacity = count + count / 2;
    struct go_member *members = reallocarray(population->members, capacity, sizeof *members);
    if (!members)
        return false;
    memset(members + population->capacity, 0, (capacity - population->capacity) * sizeof *members);
    population->members = members;
    population->capacity = capacity;
    return true;
}

static bool may_spend(struct go_population *population)
{
    return !cost_budget_wait_ns(&population->budget, clock_now_ns());
}

void go_population_refresh(struct go_population *population)
{
    uint64_t list, length, now_ns = clock_now_ns();
    /* The list only grows, and its pointer changes first: so the length is read first. */
    const struct go_field fields[] = {GO_FIELD(GO_GOROUTINES, 8, 8, &length),
                                      GO_FIELD(GO_GOROUTINES, 0, 8, &list)};
    if (!go_program_read(population->stacks->program, fields, LENGTH(fields)) ||
        length > MAX_MEMBERS || !make_room(population, length)) {
        population->is_whole = false;
        return;
    }
    size_t known = population->count, revisited = 0;
    if (!known)
        population->round_began_ns = population->previous_round_began_ns = now_ns;
    while (population->count < length && may_spend(population))
        population->count += visit(population, list, population->count, length);
    population->is_whole = population->count >= length;
    while (revisited < known && may_spend(population)) {
        if (population->cursor >= known) {
            population->cursor = 0;
            population->previous_round_began_ns = population->round_began_ns;
            population->round_began_ns = now_ns;
        }
        size_t end = population->cursor + known - revisited;
        size_t count = visit(population, list, population->cursor, end < known ? end : known);
        population->cursor += count;
        revisited += count;
    }
    population->age_ns = revisited < known ? now_ns - population->previous_round_began_ns : 0;
}

/* A goroutine that waits to receive is usually a worker with nothing to do. */
static enum wait_kind kind_of(const char *reason)
{
    static const char *const idle[] = {"chan receive", "select", "select (no cases)",
                                       "sync.Cond.Wait"};
    for (size_t i = 0; reason && i < LENGTH(idle); i++)
        if (strcmp(reason, idle[i]) == 0)
            return WAIT_IDLE;
    return WAIT_OTHER;
}

void go_population_add_waits(const struct go_population *population, struct wait_table *waits,
                             uint64_t elapsed_ns)
{
    for (size_t i = 0; i < population->stacks->place_count; i++) {
        const struct go_place *place = &population->stacks->places[i];
        uint64_t count = population->at_place[i].count;
        const char *reason = i ? population->at_place[i].reason : "(no stack)";
        if (count && !(place->frame && place->frame->kind == WAIT_LOCK))
            wait_table_add(waits, &(struct wait_sample){
                                      .stack = place->stack,
                                      .kind = place->frame ? place->frame->kind : kind_of(reason),
                                      .waiting_on = place->frame ? place->frame->what : reason,
                                      .threads = count,
                                      .wait_ns = count * elapsed_ns});
    }
}

void go_population_init(struct go_population *population, struct go_stacks *stacks)
{
    population->stacks = stacks;
    population->budget = (struct cost_budget){.one_part_in = BUDGET, .burst_ns = BURST_NS};
}

void go_population_free(struct go_population *population)
{
    free(population->members);
}
