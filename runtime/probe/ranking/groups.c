#include "runtime/probe/ranking/groups.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/probe/base/utf8.h"

#define NO_MEMBER UINT32_MAX

enum { FIRST_NUMBER = LOCK_INSTANCES, MAX_NUMBERS = LOCK_EXTRA - FIRST_NUMBER + 4 };

struct group {
    uint64_t hash; /* of its name; 0 for a vacant slot */
    uint32_t known, members;
    uint32_t named_by;   /* the slot of a member */
    uint32_t first_link; /* of the list of its members that have collided */
    uint64_t numbers[MAX_NUMBERS];
};

struct group_link {
    uint32_t slot, next;
};

static const char *group_name(const struct groups *groups, const struct row *lock)
{
    const char *name = row_get_text(lock, groups->key);
    bool for_the_other_grouping = !name && lock->destroyed;
    return name || for_the_other_grouping ? name : NO_OWNER;
}

static uint32_t *index_place(const struct groups *groups, uint64_t hash)
{
    size_t mask = 2 * groups->capacity - 1, at = hash & mask;
    while (groups->index[at] && groups->all[groups->index[at] - 1].hash != hash)
        at = (at + 1) & mask;
    return &groups->index[at];
}

static void reindex(struct groups *groups)
{
    memset(groups->index, 0, 2 * groups->capacity * sizeof *groups->index);
    for (size_t i = 0; i < groups->count; i++)
        if (groups->all[i].hash)
            *index_place(groups, groups->all[i].hash) = i + 1;
}

static bool grow(struct groups *groups)
{
    size_t capacity = groups->capacity ? 2 * groups->capacity : 64;
    struct group *all = realloc(groups->all, capacity * sizeof *all);
    if (all)
        groups->all = all;
    uint32_t *index = all ? realloc(groups->index, 2 * capacity * sizeof *index) : NULL;
    if (!index)
        return false;
    groups->index = index;
    groups->capacity = capacity;
    reindex(groups);
    return true;
}

static struct group *find_group(struct groups *groups, const char *name)
{
    /* Names that differ only in invalid bytes are sent as one name, so they are one group. */
    char sent[MAX_TEXT_BYTES];
    utf8_copy(sent, sizeof sent, name);
    uint64_t hash = text_hash(sent);
    uint32_t found = *index_place(groups, hash);
    if (found)
        return &groups->all[found - 1];
    while (groups->next_vacant < groups->count && groups->all[groups->next_vacant].hash)
        groups->next_vacant++;
    if (groups->next_vacant == groups->capacity && !grow(groups))
        return NULL;
    size_t slot = groups->next_vacant;
    groups->count += slot == groups->count;
    groups->all[slot] = (struct group){.hash = hash, .named_by = NO_MEMBER};
    *index_place(groups, hash) = slot + 1;
    return &groups->all[slot];
}

/* Adds a member's numbers, or with a `sign` of -1 takes them out. A peak is never taken out. */
static void count_member(const struct groups *groups, struct group *group, const struct row *lock,
                         int sign)
{
    group->members += sign;
    group->known |= lock->known | 1u << LOCK_INSTANCES;
    group->numbers[LOCK_INSTANCES - FIRST_NUMBER] += lock->destroyed ? 0 : sign;
    for (size_t i = LOCK_INSTANCES + 1; i < groups->table.column_count; i++) {
        const struct column *column = &groups->table.columns[i];
        uint64_t *total = &group->numbers[i - FIRST_NUMBER];
        if (!row_has(lock, i) || !column_is_number(column))
            continue;
        if (column->type != COLUMN_PEAK)
            *total += lock->cells[i].number * sign;
        else if (lock->cells[i].number > *total)
            *total = lock->cells[i].number;
    }
}

static bool has_waiters(const struct row *lock)
{
    return row_has(lock, LOCK_WAITERS) && lock->cells[LOCK_WAITERS].number;
}

bool groups_change(struct groups *groups, size_t slot, const struct row *before,
                   const struct row *after)
{
    const char *name = after ? group_name(groups, after) : NULL;
    struct group *group = name ? find_group(groups, name) : NULL;
    if (name && !group)
        return false;
    if (before && groups->group_of[slot]) {
        struct group *old = &groups->all[groups->group_of[slot] - 1];
        count_member(groups, old, before, -1);
        if (old != group && old->named_by == slot)
            old->named_by = NO_MEMBER;
    }
    groups->group_of[slot] = group ? group - groups->all + 1 : 0;
    groups->contended[slot / 64] &= ~(UINT64_C(1) << slot % 64);
    if (!group)
        return true;
    count_member(groups, group, after, 1);
    if (group->named_by == NO_MEMBER)
        group->named_by = slot;
    groups->contended[slot / 64] |= (uint64_t)(after->history || has_waiters(after)) << slot % 64;
    return true;
}

static bool read_group(void *context, size_t slot, struct row *row)
{
    const struct groups *groups = context;
    const struct group *group = &groups->all[slot];
    if (!group->members)
        return false;
    row->serial = group->hash;
    for (size_t i = FIRST_NUMBER; i < groups->table.column_count; i++)
        if (group->known >> i & 1 && column_is_number(&groups->table.columns[i]))
            row_number(row, i, group->numbers[i - FIRST_NUMBER]);
    if (!row->wants_text)
        return true;
    struct row member;
    if (!table_read(groups->locks, group->named_by, false, &member) || !group_name(groups, &member))
        return false;
    row_format(row, groups->key, "%s", group_name(groups, &member));
    if (groups->key == LOCK_CLASS && row_has(&member, LOCK_KIND))
        row_format(row, LOCK_KIND, "%s", member.cells[LOCK_KIND].text);
    return true;
}

static void copy_holder(const struct table *locks, size_t slot, struct row *row)
{
    struct row member;
    if (!table_read(locks, slot, true, &member))
        return;
    if (locks->finish)
        locks->finish(locks->context, slot, &member);
    if (row_has(&member, LOCK_HOLDER))
        row_format(row, LOCK_HOLDER, "%s", member.cells[LOCK_HOLDER].text);
}

static void finish_group(void *context, size_t slot, struct row *row)
{
    struct groups *groups = context;
    size_t waited_for = 0, waited_for_count = 0;
    struct row member;
    memset(&groups->history, 0, sizeof groups->history);
    for (uint32_t at = groups->all[slot].first_link; at != NO_MEMBER; at = groups->links[at].next) {
        if (!table_read(groups->locks, groups->links[at].slot, false, &member))
            continue;
        if (member.history) {
            lockstat_fold_history(&groups->history, member.history);
            row->history = &groups->history;
        }
        if (has_waiters(&member)) {
            waited_for = groups->links[at].slot;
            waited_for_count++;
        }
    }
    /* Where threads wait for several of its locks, a group has no one holder. */
    if (waited_for_count == 1)
        copy_holder(groups->locks, waited_for, row);
}

static const char *name_site(void *context, uint64_t site)
{
    const struct table *locks = ((struct groups *)context)->locks;
    return locks->site_name ? locks->site_name(locks->context, site) : NULL;
}

static bool make_room(struct groups *groups, size_t slots)
{
    if (slots <= groups->slots)
        return true;
    slots = (slots + 63) / 64 * 64;
    uint32_t *group_of = realloc(groups->group_of, slots * sizeof *group_of);
    if (group_of)
        groups->group_of = group_of;
    uint64_t *contended = group_of ? realloc(groups->contended, slots / 8) : NULL;
    if (!contended)
        return false;
    memset(group_of + groups->slots, 0, (slots - groups->slots) * sizeof *group_of);
    memset(contended + groups->slots / 64, 0, (slots - groups->slots) / 8);
    groups->contended = contended;
    groups->slots = slots;
    return true;
}

bool groups_begin(struct groups *groups, const struct table *locks, size_t slots, size_t key)
{
    size_t most_columns = FIRST_NUMBER + MAX_NUMBERS;
    groups->locks = locks;
    groups->key = key;
    groups->table = (struct table){
        .columns = locks->columns,
        .column_count = locks->column_count < most_columns ? locks->column_count : most_columns,
        .context = groups,
        .read = read_group,
        .finish = finish_group,
        .site_name = name_site,
        .omitted = locks->omitted,
        .omits_hist = locks->omits_hist,
    };
    return make_room(groups, slots) && (groups->capacity || grow(groups));
}

bool groups_gather(struct groups *groups, const struct table *locks, size_t slots, size_t key)
{
    if (!groups_begin(groups, locks, slots, key))
        return false;
    for (struct group *group = groups->all; group < groups->all + groups->count; group++)
        *group = (struct group){.hash = group->hash, .named_by = NO_MEMBER};
    struct row lock;
    for (size_t slot = 0; slot < groups->slots; slot++) {
        bool filled = slot < slots && table_read(locks, slot, false, &lock);
        if (!groups_change(groups, slot, NULL, filled ? &lock : NULL))
            return false;
    }
    return true;
}

/* Vacates the groups that have no members, and names those whose naming member has left. */
static void tidy_groups(struct groups *groups)
{
    bool vacated = false, nameless = false;
    for (struct group *group = groups->all; group < groups->all + groups->count; group++) {
        vacated |= group->hash && !group->members;
        nameless |= group->members && group->named_by == NO_MEMBER;
        group->hash = group->members ? group->hash : 0;
        group->first_link = NO_MEMBER;
    }
    if (vacated) {
        reindex(groups);
        groups->next_vacant = 0;
    }
    for (size_t slot = 0; nameless && slot < groups->slots; slot++)
        if (groups->group_of[slot] && groups->all[groups->group_of[slot] - 1].named_by == NO_MEMBER)
            groups->all[groups->group_of[slot] - 1].named_by = slot;
}

bool groups_finish(struct groups *groups)
{
    size_t count = 0;
    tidy_groups(groups);
    for (size_t word = 0; word < groups->slots / 64; word++)
        count += __builtin_popcountll(groups->contended[word]);
    free(groups->links);
    if (!(groups->links = malloc((count + 1) * sizeof *groups->links)))
        return false;
    for (size_t word = 0; word < groups->slots / 64; word++) {
        for (uint64_t left = groups->contended[word]; left; left &= left - 1) {
            uint32_t slot = word * 64 + __builtin_ctzll(left);
            struct group *group = &groups->all[groups->group_of[slot] - 1];
            groups->links[--count] = (struct group_link){.slot = slot, .next = group->first_link};
            group->first_link = count;
        }
    }
    return true;
}

void groups_free(struct groups *groups)
{
    free(groups->all);
    free(groups->index);
    free(groups->group_of);
    free(groups->contended);
    free(groups->links);
    memset(groups, 0, sizeof *groups);
}
