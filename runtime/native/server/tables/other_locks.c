#include "runtime/native/server/tables/other_locks.h"

#include <stdio.h>
#include <sys/socket.h>

#include "runtime/common/other_locks.h"
#include "runtime/native/server/tables/locks.h"
#include "runtime/probe/ranking/rank.h"

static void copy_text(char *into, const struct table *table, const struct row *row, const char *key)
{
    int column = table_find_column(table, key);
    const char *text = column >= 0 ? row_get_text(row, column) : NULL;
    snprintf(into, OTHER_TEXT_BYTES, "%s", text ? text : "");
}

static bool send_row(int fd, const struct table *table, const struct row *row, bool is_holder)
{
    const char *const keys[OTHER_NUMBERS] = {[OTHER_TRIES] = "tries",
                                             [OTHER_COLLISIONS] = "collisions",
                                             [OTHER_WAIT] =
                                                 is_holder ? "caused_wait_ns" : "wait_ns",
                                             [OTHER_MAX] = "max_ns",
                                             [OTHER_HOLDS] = "holds",
                                             [OTHER_HOLD_TIME] = "hold_ns"};
    struct other_lock other = {.is_holder = is_holder, .serial = row->serial};
    for (size_t i = 0; i < OTHER_NUMBERS; i++) {
        int column = table_find_column(table, keys[i]);
        other.numbers[i] = column >= 0 && row_has(row, column) ? row->cells[column].number : 0;
    }
    copy_text(other.lock_class, table, row, is_holder ? "lock_class" : "class");
    copy_text(other.id, table, row, is_holder ? "lock_id" : "id");
    copy_text(other.site, table, row, "site");
    copy_text(other.thread, table, row, "thread");
    for (size_t i = 0; is_holder && i < row->depth && i < OTHER_FRAMES; i++)
        snprintf(other.frames[i], OTHER_TEXT_BYTES, "%s", row->frames[i]);
    return !*other.lock_class || send(fd, &other, sizeof other, MSG_NOSIGNAL) == sizeof other;
}

/* First those that have been waited for, then the static ones. */
static bool send_locks(struct view *view, int fd)
{
    const struct table *table = &view->locks;
    struct row row;
    size_t sent = 0;
    bool is_read = true;
    table->begin(table->context, true);
    for (int contended = 1; contended >= 0; contended--) {
        for (size_t slot = 1; is_read && slot < view->slot_count && sent < MAX_OTHER_LOCKS;
             slot++) {
            const struct region_lock *lock = &view->region->locks[slot];
            bool is_chosen = contended ? lock->history : !lock->history && lock->is_static;
            if (!is_chosen || lock->is_ignored ||
                !table_read(table, LOCKS_FIRST_SLOT + slot, true, &row) || row.destroyed)
                continue;
            rank_name_site(table, &row);
            is_read = send_row(fd, table, &row, false);
            sent++;
        }
    }
    table->end(table->context);
    return is_read;
}

void other_locks_send(struct view *view, int fd)
{
    static const struct request request = {.detail_table = TABLE_HOLDERS};
    const struct table *holders = &view->sampler.holders.table;
    struct timeval patience = {.tv_usec = 200000};
    struct row row;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    view->agent.prepare(view, &request);
    bool is_read = send_locks(view, fd);
    size_t slots = holders->begin(holders->context, true);
    for (size_t slot = 0, sent = 0; is_read && slot < slots && sent < MAX_OTHER_HOLDERS; slot++)
        if (table_read(holders, slot, true, &row) && ++sent)
            is_read = send_row(fd, holders, &row, true);
}
