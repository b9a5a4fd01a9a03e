#include "runtime/probe/profiles/wait_table.h"

#include "runtime/probe/base/slab.h"
#include "runtime/probe/base/utf8.h"

enum { ID, KIND, WAITING_ON, NAME, CLASS, INSTANCE, SITE, STACK, THREADS, WAIT };

static const struct column columns[] = {
    [ID] = {.key = "id"},
    [KIND] = {.key = "kind"},
    [WAITING_ON] = {.key = "waiting_on"},
    [NAME] = {.key = "name"},
    [CLASS] = {.key = "lock_class"},
    [INSTANCE] = {.key = "lock_id"},
    [SITE] = {.key = "site"},
    [STACK] = {.key = "stack", .type = COLUMN_STACK},
    [THREADS] = {.key = "threads", .type = COLUMN_GAUGE},
    [WAIT] = {.key = "wait_ns", .type = COLUMN_COUNTER},
};

static const char *const kind_names[] = {
    [WAIT_OTHER] = "other", [WAIT_LOCK] = "lock", [WAIT_POOL] = "pool", [WAIT_IDLE] = "idle"};

struct place {
    struct keyed_row keyed;
    uint32_t stack;
    enum wait_kind kind;
    const struct wait_frame *decided_by;
    uint64_t name_hash; /* of its id without the suffix */
    uint32_t suffix;    /* 0 for the first row of that name */
    uint64_t wait_ns;
    /* The latest two rounds that saw it, by their parity: one of them may be under way. */
    struct {
        uint64_t round, threads;
    } seen[2];
    char waiting_on[MAX_TEXT_BYTES], lock_class[MAX_TEXT_BYTES], lock_id[MAX_TEXT_BYTES];
    char thread[64];
};

static bool evict(void *row, void *others)
{
    ((struct place *)others)->wait_ns += ((struct place *)row)->wait_ns;
    return true;
}

static const struct wait_frame *telling_frame(const struct wait_table *waits, uint32_t stack)
{
    const char *frames[MAX_STACK_DEPTH], *site = stack_store_site(waits->stacks, stack);
    size_t depth = waits->frames ? stack_store_texts(waits->stacks, stack, frames) : 0;
    for (size_t i = 0; i < depth; i++) {
        for (const struct wait_frame *known = waits->frames; known->pattern; known++)
            if (stack_frame_matches(frames[i], known->pattern))
                return known;
        if (frames[i] == site && !stack_store_site_is_library(waits->stacks, stack))
            break;
    }
    return NULL;
}

static const char *place_name(const struct wait_table *waits, const struct place *place)
{
    return place->stack         ? stack_store_site(waits->stacks, place->stack)
           : *place->waiting_on ? place->waiting_on
                                : "(unknown)";
}

static void set_text(char *field, size_t size, const char *text)
{
    utf8_copy(field, size, text ? text : "");
}

static void set_up_place(struct wait_table *waits, struct place *place,
                         const struct wait_sample *sample)
{
    place->stack = sample->stack;
    place->decided_by = sample->kind == WAIT_OTHER ? telling_frame(waits, sample->stack) : NULL;
    place->kind = place->decided_by ? place->decided_by->kind : sample->kind;
    set_text(place->waiting_on, sizeof place->waiting_on, sample->waiting_on);
    place->name_hash = text_hash(place_name(waits, place));
    for (size_t slot = 1; slot < waits->rows.count; slot++) {
        const struct place *other = keyed_rows_at(&waits->rows, slot);
        if (other != place && other->name_hash == place->name_hash &&
            other->suffix >= place->suffix)
            place->suffix = other->suffix + 1;
    }
}

static void count_sample(struct place *place, uint64_t round, const struct wait_sample *sample)
{
    if (place->seen[round % 2].round != round)
        place->seen[round % 2].threads = 0;
    place->seen[round % 2].round = round;
    place->seen[round % 2].threads += sample->threads;
    if (place->kind != WAIT_IDLE)
        place->wait_ns += sample->wait_ns;
    if (!place->keyed.key)
        return;
    set_text(place->waiting_on, sizeof place->waiting_on, sample->waiting_on);
    set_text(place->lock_class, sizeof place->lock_class, sample->lock_class);
    set_text(place->lock_id, sizeof place->lock_id, sample->lock_id);
    set_text(place->thread, sizeof place->thread, sample->thread);
}

enum wait_kind wait_table_add(struct wait_table *waits, const struct wait_sample *sample)
{
    uint64_t where =
        sample->stack || !sample->waiting_on ? sample->stack : text_hash(sample->waiting_on);
    bool is_new;
    slab_lock();
    struct place *place =
        keyed_rows_use(&waits->rows, hash_combine(where, sample->kind), clock_now_ns(), &is_new);
    if (is_new)
        set_up_place(waits, place, sample);
    if (place)
        count_sample(place, waits->round + 1, sample);
    enum wait_kind kind = place && place->keyed.key ? place->kind : sample->kind;
    slab_unlock();
    return kind;
}

void wait_table_end_round(struct wait_table *waits)
{
    slab_lock();
    waits->round++;
    slab_unlock();
}

static size_t begin(void *context, bool wanted)
{
    (void)wanted;
    slab_lock();
    size_t count = ((struct wait_table *)context)->rows.count;
    slab_unlock();
    return count;
}

static void copy_if_set(struct row *row, size_t column, const char *text)
{
    if (*text)
        row_format(row, column, "%s", text);
}

static void fill_texts(const struct wait_table *waits, const struct place *place, struct row *row)
{
    const char *name = place->keyed.key ? place_name(waits, place) : "(other places)";
    if (place->suffix)
        row_format(row, ID, "%.240s #%u", name, place->suffix + 1);
    else
        row_format(row, ID, "%s", name);
    row_text(row, KIND, kind_names[place->kind]);
    copy_if_set(row, WAITING_ON, place->waiting_on);
    if (place->decided_by && place->decided_by->waiting_on)
        row_text(row, WAITING_ON, place->decided_by->waiting_on);
    copy_if_set(row, NAME, place->thread);
    copy_if_set(row, CLASS, place->lock_class);
    copy_if_set(row, INSTANCE, place->lock_id);
    row_text(row, SITE, stack_store_site(waits->stacks, place->stack));
    stack_store_fill(waits->stacks, place->stack, row, STACK);
}

static bool read_place(void *context, size_t slot, struct row *row)
{
    const struct wait_table *waits = context;
    slab_lock();
    const struct place *place = keyed_rows_at(&waits->rows, slot);
    uint64_t round = waits->round;
    uint64_t threads =
        place && place->seen[round % 2].round == round ? place->seen[round % 2].threads : 0;
    bool shown = place && (threads || place->wait_ns);
    if (shown) {
        row->serial = place->keyed.key | 1;
        row_number(row, THREADS, threads);
        if (place->kind != WAIT_IDLE)
            row_number(row, WAIT, place->wait_ns);
        if (row->wants_text)
            fill_texts(waits, place, row);
    }
    slab_unlock();
    return shown;
}

static void describe(void *context, struct about *about)
{
    const struct wait_table *waits = context;
    slab_lock();
    about->dropped += waits->rows.dropped;
    slab_unlock();
    stack_store_describe(waits->stacks, about);
}

void wait_table_init(struct wait_table *waits, const struct stack_store *stacks,
                     const struct wait_frame *frames)
{
    *waits = (struct wait_table){
        .table = {.columns = columns,
                  .column_count = LENGTH(columns),
                  .default_sort = "threads",
                  .context = waits,
                  .begin = begin,
                  .read = read_place,
                  .describe = describe},
        .stacks = stacks,
        .frames = frames,
        .rows = {.row_bytes = sizeof(struct place), .evict = evict},
    };
}

void wait_table_clear(struct wait_table *waits)
{
    slab_lock();
    keyed_rows_free(&waits->rows);
    slab_unlock();
}
