#include "src/runtimes/erlang/memory.h"

#include "src/runtimes/erlang/keys.h"

enum { STEADY_S = 8, LEAKED_TABLES = 500 };

struct grower {
    const struct row *row;
    struct trend trend;
};

static double rise(struct grower grower)
{
    return grower.trend.to - grower.trend.from;
}

/* The row in which a figure has steadily risen the most, and by at least `least`. */
static struct grower top_grower(struct rule_context *context, enum table_id table,
                                enum column_id column, double least)
{
    struct grower top = {0};
    size_t followed = 0;
    FOR_ROWS (row, rule_rows(context, table)) {
        if (!(row_number(row, column) >= least / 16) || followed++ >= MAX_SERIES / 16)
            continue;
        struct grower its = {.row = row,
                             .trend = rule_trend(context, row, column, STEADY_S, least)};
        if (its.trend.steady && rise(its) > rise(top))
            top = its;
    }
    return top;
}

#define QUEUE_MEANING                                                                              \
    "Messages are published to this queue faster than they are consumed and acknowledged."
#define QUEUE_REMEDY                                                                               \
    "Add consumers, or bound the queue with max-length. To see its state: rabbitmqctl "            \
    "list_queues name messages_ready messages_unacknowledged consumers"

static void say_queue_remedy(struct rule_context *context)
{
    say(context, MEANING, QUEUE_MEANING);
    say(context, REMEDY, QUEUE_REMEDY);
}

void say_how_to_find_erlang_leak(struct rule_context *context)
{
    const struct row *process = context->piece.culprit;
    if (beam_is_queue(context, process))
        say(context, REMEDY, QUEUE_MEANING " " QUEUE_REMEDY);
    else
        say(context, REMEDY,
            "Look in the state of %s for a list, map or queue that is never trimmed, and give it a "
            "bound.",
            process ? rule_row_name(process).text
                    : "the largest processes, and in the ETS tables,");
}

/* The one member that holds at least half of what its group has gained, or NULL. */
static const struct row *main_member(const struct rule_context *context, struct grower group)
{
    FOR_ROWS (row, rule_rows(context, TABLE_HEAPS))
        if (row_text_is(row, rule_column(context, INITIAL_CALL), row_text(group.row, COL_ID)) &&
            row_number(row, COL_HEAP_BYTES) >= rise(group) / 2)
            return row;
    return NULL;
}

/* A single process that grows is left to live_growth, which knows what survives its collections. */
void check_erlang_heap_growth(struct rule_context *context)
{
    struct grower group = top_grower(context, TABLE_HEAPS_BY_NAME, COL_HEAP_BYTES, 16 * MIB);
    const struct row *member = group.row ? main_member(context, group) : NULL;
    const char *name = row_text(group.row, COL_ID);
    if (!name || *name == '(' || rule_has_fired(context, "erlang_process_growth") ||
        (member && (!beam_is_queue(context, member) || beam_is_blamed(context, member))))
        return;
    double members = row_number(group.row, COL_MEMBERS);
    struct trend count = beam_history(context->lately, group.row, COL_MEMBERS);
    if (!member && (members < 2 || members > 1.5 * count.from))
        return;
    context->piece.provisional = !member && group.trend.seconds < RAMP_UP_S;
    blame(context, member ? member : group.row);
    if (member)
        say(context, SUMMARY, "%s keeps growing: %s", NAME(row_text(member, COL_NAME), 44),
            BYTES(row_number(member, COL_HEAP_BYTES)));
    else
        say(context, SUMMARY, "%s processes of %s keep growing: %s", COUNT(members), NAME(name, 36),
            BYTES(group.trend.to));
    say(context, EVIDENCE,
        "The heaps of the %s processes that began in %s rose steadily from %s to %s in %s.",
        COUNT(members), name, BYTES(group.trend.from), BYTES(group.trend.to),
        SECONDS(group.trend.seconds));
    if (member) {
        say(context, EVIDENCE, " %s holds %s.", rule_row_name(member).text,
            BYTES(row_number(member, COL_HEAP_BYTES)));
        say_queue_remedy(context);
        return;
    }
    say(context, MEANING,
        "No single one is large, but each keeps more and more. No setting of the collector frees "
        "what is still referred to.");
    say(context, REMEDY,
        "Look in the state of %s for a list, map or queue that is never trimmed, and give it a "
        "bound.",
        name);
}

/* Tables that share a name are one suspect. Where each has a name of its own, their owner is. */
static struct grower growing_tables(struct rule_context *context)
{
    static const enum table_id groupings[] = {TABLE_STORES_BY_NAME, TABLE_STORES_BY_OWNER};
    struct grower by_size[2], by_count[2];
    for (size_t i = 0; i < LENGTH(groupings); i++) {
        by_size[i] = top_grower(context, groupings[i], COL_SIZE_BYTES, 8 * MIB);
        by_count[i] = top_grower(context, groupings[i], COL_MEMBERS, LEAKED_TABLES);
    }
    const struct grower *both = by_size[0].row || by_size[1].row ? by_size : by_count;
    return both[rise(both[0]) < rise(both[1]) / 2];
}

void check_erlang_ets_growth(struct rule_context *context)
{
    struct grower group = growing_tables(context);
    if (!group.row)
        return;
    struct trend size = beam_history(context->lately, group.row, COL_SIZE_BYTES);
    struct trend count = beam_history(context->lately, group.row, COL_MEMBERS);
    bool by_name = group.row->table->id == TABLE_STORES_BY_NAME,
         multiply = count.to >= count.from + 10;
    const char *id = row_text(group.row, COL_ID), *link = by_name ? "named" : "owned by";
    const char *owner = by_name ? row_text(group.row, COL_OWNER) : id;
    blame(context, group.row);
    context->piece.provisional = !multiply && group.trend.seconds < RAMP_UP_S;
    if (count.to > 1 || !by_name)
        say(context, SUMMARY, "ETS tables %s %s keep growing: %s in %s", link, NAME(id, 32),
            BYTES(size.to), COUNT(count.to));
    else
        say(context, SUMMARY, "ETS table %s keeps growing: %s", NAME(id, 40), BYTES(size.to));
    say(context, EVIDENCE, "ETS memory in tables %s %s rose from %s to %s in %s, with %s entries.",
        link, id, BYTES(size.from), BYTES(size.to), SECONDS(size.seconds),
        COUNT(row_number(group.row, COL_ENTRIES)));
    if (multiply)
        say(context, EVIDENCE, " Their number rose from %s to %s.", COUNT(count.from),
            COUNT(count.to));
    say(context, EVIDENCE, by_name ? " The owner is %s." : " The largest is %s.",
        NAME(by_name ? owner : beam_text(context, group.row, LARGEST_STORE), 60));
    say(context, MEANING,
        "ETS is not collected: an entry stays until it is deleted, and a table until it is deleted "
        "or its owner ends.");
    say(context, REMEDY,
        multiply ? "In %s, call ets:delete/1 on each table that is done with, or reuse one."
                 : "Have %s delete old entries, or give the table a bound.",
        NAME(owner, 60));
}

/* The process, the group of processes or the ETS tables that hold the most, if that is `least`. */
static const struct row *binary_holder(const struct rule_context *context, double least,
                                       double *bytes)
{
    static const struct {
        enum table_id table;
        enum beam_key key;
    } places[] = {{.table = TABLE_HEAPS, .key = VHEAP_BYTES},
                  {.table = TABLE_HEAPS_BY_NAME, .key = VHEAP_BYTES},
                  {.table = TABLE_STORES_BY_NAME, .key = STORE_BINARY_BYTES}};
    const struct row *holder = NULL;
    *bytes = least;
    for (size_t i = 0; i < LENGTH(places); i++) {
        /* A group has at least what its member has, and says less. */
        double margin = places[i].table == TABLE_HEAPS_BY_NAME && holder ? 2 : 1;
        FOR_ROWS (row, rule_rows(context, places[i].table)) {
            if (beam_number(context, row, places[i].key) > *bytes * margin) {
                *bytes = beam_number(context, row, places[i].key);
                holder = row;
                margin = 1;
            }
        }
    }
    return holder;
}

static void explain_binaries(struct rule_context *context, const struct row *holder)
{
    if (beam_is_queue(context, holder)) {
        say_queue_remedy(context);
        return;
    }
    bool in_ets = holder && holder->table->family == TABLE_STORES;
    say(context, MEANING,
        "A binary is freed only when no table holds it and every process that saw it has "
        "collected. A small part of one keeps all of it alive.");
    say(context, REMEDY,
        "In %s, bound what is kept. Keep parts of large binaries through binary:copy/1%s.",
        holder ? rule_row_name(holder).text : "the processes or ETS tables that hold them",
        in_ets ? "" : ", and hibernate when idle");
}

void check_erlang_binary_memory(struct rule_context *context)
{
    struct trend trend =
        rule_trend(context, rule_gauge(context, BINARY_MEMORY), COL_VALUE, 4, 64 * MIB);
    double total = row_number(rule_gauge(context, TOTAL_MEMORY), COL_VALUE), bytes;
    if (!trend.steady || !(trend.to >= total / 3))
        return;
    const struct row *holder = binary_holder(context, trend.to / 10, &bytes);
    if (beam_is_blamed(context, holder))
        return;
    blame(context, holder);
    say(context, SUMMARY, "shared binaries keep growing: %s", BYTES(trend.to));
    say(context, EVIDENCE,
        "Binary memory rose steadily from %s to %s in %s, and is %s of the node's.",
        BYTES(trend.from), BYTES(trend.to), SECONDS(trend.seconds), PERCENT(trend.to / total));
    if (holder) {
        say(context, SUMMARY, ", in %s", rule_short_name(holder).text);
        say(context, EVIDENCE, " %s of them are held by %s%s.", BYTES(fmin(bytes, trend.to)),
            holder->table->family == TABLE_STORES      ? "ETS tables named "
            : holder->table->id == TABLE_HEAPS_BY_NAME ? "the processes that began in "
                                                       : "",
            rule_row_name(holder).text);
    }
    explain_binaries(context, holder);
}

/* The letter of an allocator in the VM's +M flags. */
static char flag_letter(const struct row *allocator)
{
    static const struct {
        const char *name;
        char letter;
    } letters[] = {{.name = "binary_alloc", .letter = 'B'},
                   {.name = "eheap_alloc", .letter = 'H'},
                   {.name = "ets_alloc", .letter = 'E'},
                   {.name = "fix_alloc", .letter = 'F'},
                   {.name = "driver_alloc", .letter = 'R'}};
    for (size_t i = 0; i < LENGTH(letters); i++)
        if (row_text_is(allocator, COL_ID, letters[i].name))
            return letters[i].letter;
    return 'u';
}

/* A carrier's unused part need never have been touched, so the resident size must show it too. */
void check_erlang_fragmentation(struct rule_context *context)
{
    struct trend unused =
        beam_history(context->lately, rule_gauge(context, UNUSED_MEMORY), COL_VALUE);
    double used = row_number(rule_gauge(context, TOTAL_MEMORY), COL_VALUE);
    double resident = row_number(sample_row(context->sample, TABLE_HOST), COL_RSS_BYTES);
    double least = fmax(128 * MIB, used);
    const struct row *allocator = beam_largest(context, ALLOCATOR_UNUSED);
    if (!(allocator && unused.seconds >= 5 && unused.from >= least && unused.to >= least &&
          resident - used >= least))
        return;
    blame(context, allocator);
    say(context, SUMMARY, "fragmented carriers: %s unused, mostly in %s", BYTES(unused.to),
        NAME(row_text(allocator, COL_ID), 20));
    say(context, EVIDENCE,
        "The VM uses %s, but %s are resident. %s, for %s, has %s in use and %s unused.",
        BYTES(used), BYTES(resident), NAME(row_text(allocator, COL_ID), 20),
        NAME(row_text(allocator, COL_NAME), 40),
        BYTES(beam_number(context, allocator, ALLOCATOR_BLOCKS)),
        BYTES(beam_number(context, allocator, ALLOCATOR_UNUSED)));
    say(context, MEANING,
        "A carrier goes back to the system only when it is empty, so a few long-lived blocks keep "
        "what a peak has left. The VM does reuse this memory.");
    say(context, REMEDY,
        "Copy what is kept for long once the peak is over, or restart with smaller carriers: "
        "+M%clmbcs 512 +M%cas aobf",
        flag_letter(allocator), flag_letter(allocator));
}
