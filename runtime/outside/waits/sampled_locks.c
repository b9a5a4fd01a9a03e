#include "runtime/outside/waits/sampled_locks.h"

#include <stdio.h>
#include <stdlib.h>

/* A site's text is interned, so its address stands for it. */
static uint64_t site_of(const struct sampled_locks *locks, uint32_t stack)
{
    return (uintptr_t)stack_store_site(locks->stacks, stack);
}

static uint16_t *find_entry(struct sampled_locks *locks, uint64_t key)
{
    size_t at = (key * UINT64_C(0x9e3779b97f4a7c15) >> 32) % LENGTH(locks->index);
    while (locks->index[at] && locks->all[locks->index[at] - 1]->key != key)
        at = (at + 1) % LENGTH(locks->index);
    return &locks->index[at];
}

/* The top bit is set, as in no address. */
static uint64_t key_of_site(const struct sampled_locks *locks, const struct thread_wait *wait)
{
    return text_hash(wait->lock_class ? wait->lock_class : wait->what) ^
           site_of(locks, wait->stack);
}

static void name_lock(struct sampled_locks *locks, struct sampled_lock *lock,
                      const struct thread_wait *wait)
{
    uint64_t address = wait->lock_address;
    const struct code_module *module = address_space_code(locks->space, address);
    const char *site = stack_store_site(locks->stacks, wait->stack);
    struct symbol variable;
    if (module && !symbols_covers(module->symbols, address - module->bias))
        module = NULL;
    bool named = module && symbols_find(module->symbols, address - module->bias, &variable);
    snprintf(lock->lock_class, sizeof lock->lock_class, "%s",
             wait->lock_class ? wait->lock_class
             : named          ? variable.name
             : site           ? site
                              : wait->what);
    if (lock->key == address)
        code_name_address(module, address, lock->id, sizeof lock->id);
    else
        snprintf(lock->id, sizeof lock->id, "%s", address ? "(others)" : wait->what);
}

struct sampled_lock *sampled_locks_find(struct sampled_locks *locks, const struct thread_wait *wait,
                                        bool is_new)
{
    struct thread_wait shared = *wait;
    uint64_t key = wait->lock_address ? wait->lock_address : key_of_site(locks, wait);
    uint16_t *entry = find_entry(locks, key);
    if (!*entry && wait->lock_address && locks->count >= MAX_SINGLE_LOCKS) {
        /* Rows must differ in class or id, so this one is named by its site alone. */
        shared.lock_class = stack_store_site(locks->stacks, wait->stack);
        shared.lock_class = shared.lock_class ? shared.lock_class : "(other sites)";
        entry = find_entry(locks, key = key_of_site(locks, &shared));
    }
    if (!*entry) {
        struct sampled_lock *lock =
            locks->count < MAX_SAMPLED_LOCKS ? calloc(1, sizeof *lock) : NULL;
        if (!lock) {
            locks->dropped += is_new;
            return NULL;
        }
        lock->key = key;
        lock->type = wait->what;
        lock->kind = wait->lock_kind;
        name_lock(locks, lock, &shared);
        locks->all[locks->count] = lock;
        *entry = ++locks->count;
    }
    struct sampled_lock *lock = locks->all[*entry - 1];
    lock->waits_seen += is_new;
    if (is_new && wait->stack != NO_STACK)
        lockstat_charge_site(&lock->history, site_of(locks, wait->stack), 1, 0);
    return lock;
}

void sampled_locks_charge(struct sampled_locks *locks, struct sampled_lock *lock, uint32_t stack,
                          uint64_t wait_ns)
{
    lock->wait_ns += wait_ns;
    if (stack != NO_STACK)
        lockstat_charge_site(&lock->history, site_of(locks, stack), 0, wait_ns);
}

const char *sampled_lock_name(const struct sampled_lock *lock, char text[static 2 * MAX_TEXT_BYTES])
{
    snprintf(text, 2 * MAX_TEXT_BYTES, "%s %s", lock->lock_class, lock->id);
    return text;
}

static size_t begin(void *context, bool wanted)
{
    (void)wanted;
    return ((const struct sampled_locks *)context)->count;
}

static bool read_lock(void *context, size_t slot, struct row *row)
{
    const struct sampled_lock *lock = ((const struct sampled_locks *)context)->all[slot];
    if (!lock->wait_ns)
        return false;
    row->serial = lock->key;
    row->history = &lock->history;
    row_text(row, LOCK_ID, lock->id);
    row_text(row, LOCK_CLASS, lock->lock_class);
    row_text(row, LOCK_KIND, lock->kind);
    row_text(row, LOCK_HOLDER, *lock->holder ? lock->holder : NULL);
    row_number(row, LOCK_WAIT, lock->wait_ns);
    row_number(row, LOCK_WAITERS, lock->waiters);
    return true;
}

static void write_detail(void *context, size_t slot, struct json_writer *out)
{
    json_begin_object(out, "fields");
    json_write_text(out, "type", ((const struct sampled_locks *)context)->all[slot]->type);
    json_end_object(out);
}

static const char *name_site(void *context, uint64_t site)
{
    (void)context;
    return (const char *)(uintptr_t)site;
}

static void describe(void *context, struct about *about)
{
    about->dropped += ((const struct sampled_locks *)context)->dropped;
}

void sampled_locks_init(struct sampled_locks *locks, struct address_space *space,
                        const struct stack_store *stacks)
{
    static const struct column columns[] = {LOCK_COLUMNS};
    locks->space = space;
    locks->stacks = stacks;
    locks->table = (struct table){.columns = columns,
                                  .column_count = LENGTH(columns),
                                  .context = locks,
                                  .begin = begin,
                                  .read = read_lock,
                                  .detail = write_detail,
                                  .site_name = name_site,
                                  .describe = describe,
                                  .omits_hist = true};
}

void sampled_locks_free(struct sampled_locks *locks)
{
    while (locks->count)
        free(locks->all[--locks->count]);
}
