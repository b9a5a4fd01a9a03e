#include "runtime/probe/ranking/groups.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/probe/base/utf8.h"

#define NO_MEMBER UINT32_MAX

enum { FIRST_NUMBER = LOCK_INSTANCES, MAX_NUMBERS = LOCK_EXTRA - FIRST_NUMBER + 4 };

struct group {
    uint64_t hash; /* of its name; 0 for a vacant slot */
    uint32_t known;
    uint32_t named_by, first_with_history, waited_for; /* slots of members */
    uint32_t waited_for_count;
    uint64_t numbers[MAX_NUMBERS];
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

static struct group empty_group(uint64_t hash)
{
    return (struct group){.hash = hash, .named_by = NO_MEMBER, .first_with_history = NO_MEMBER};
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
    groups->all[slot] = empty_group(hash);
    *index_place(groups, hash) = slot + 1;
    return &groups->all[slot];
}

static void add_member(struct groups *groups, struct group *group, size_t slot, struct row *lock)
{
    if (group->named_by == NO_MEMBER)
        group->named_by = slot;
    if (lock->history) {
        groups->next_member[slot] = group->first_with_history;
        group->first_with_history = slot;
    }
    if (row_has(lock, LOCK_WAITERS) && lock->cells[LOCK_WAITERS].number) {
        group->waited_for = slot;
        group->waited_for_count++;
    }
    row_number(lock, LOCK_INSTANCES, !lock->destroyed);
    for (size_t i = FIRST_NUMBER; i < groups->table.column_count; i++) {
        uint64_t *total = &group->numbers[i - FIRST_NUMBER];
        int type = groups->table.columns[i].type;
        if (!row_has(lock, i) || !column_is_number(&groups->table.columns[i]))
            continue;
        group->known |= 1u << i;
        if (type != COLUMN_PEAK)
            *total += lock->cells[i].number;
        else if (lock->cells[i].number > *total)
            *total = lock->cells[i].number;
    }
}

static bool read_group(void *context, size_t slot, struct row *row)
{
    const struct groups *groups = context;
    const struct group *group = &groups->all[slot];
    if (group->named_by == NO_MEMBER)
        return false;
    row->serial = group->hash;
    for (size_t i = FIRST_NUMBER; i < groups->table.column_count; i++)
        if (group->known >> i & 1)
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

static void finish_group(void *context, size_t slot, struct row *row)
{
    struct groups *groups = context;
    const struct table *locks = groups->locks;
    const struct group *group = &groups->all[slot];
    struct row member;
    memset(&groups->history, 0, sizeof groups->history);
    for (uint32_t at = group->first_with_history; at != NO_MEMBER; at = groups->next_member[at]) {
        if (table_read(locks, at, false, &member) && member.history) {
            lockstat_fold_history(&groups->history, member.history);
            row->history = &groups->history;
        }
    }
    /* Where threads wait for several of its locks, a group has no one holder. */
    if (group->waited_for_count == 1 && table_read(locks, group->waited_for, true, &member)) {
        if (locks->finish)
            locks->finish(locks->context, group->waited_for, &member);
        if (row_has(&member, LOCK_HOLDER))
            row_format(row, LOCK_HOLDER, "%s", member.cells[LOCK_HOLDER].text);
    }
}

static const char *name_site(void *context, uint64_t site)
{
    const struct table *locks = ((struct groups *)context)->locks;
    return locks->site_name ? locks->site_name(locks->context, site) : NULL;
}

static bool start_over(struct groups *groups, size_t slots)
{
    free(groups->next_member);
    groups->next_member = malloc((slots + 1) * sizeof *groups->next_member);
    if (!groups->next_member || (!groups->capacity && !grow(groups)))
        return false;
    bool vacated = false;
    for (struct group *group = groups->all; group < groups->all + groups->count; group++) {
        vacated |= group->hash && group->named_by == NO_MEMBER;
        *group = empty_group(group->named_by == NO_MEMBER ? 0 : group->hash);
    }
    if (vacated)
        reindex(groups);
    groups->next_vacant = 0;
    return true;
}

bool groups_gather(struct groups *groups, const struct table *locks, size_t slots, size_t key)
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
    if (!start_over(groups, slots))
        return false;

    struct row lock;
    for (size_t slot = 0; slot < slots; slot++) {
        const char *name = table_read(locks, slot, false, &lock) ? group_name(groups, &lock) : NULL;
        if (!name)
            continue;
        struct group *group = find_group(groups, name);
        if (!group)
            return false;
        add_member(groups, group, slot, &lock);
    }
    return true;
}

void groups_free(struct groups *groups)
{
    free(groups->all);
    free(groups->index);
    free(groups->next_member);
    memset(groups, 0, sizeof *groups);
}
