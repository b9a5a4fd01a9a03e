#include "src/analysis/tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"
#include "src/base/timestamp.h"
#include "src/model/arrange.h"
#include "src/model/decode.h"
#include "src/model/encode.h"

enum { MAX_MEMORY_ROWS = 10 };

static double known(int64_t figure)
{
    return figure < 0 ? NAN : (double)figure;
}

struct tree *tree_new(bool from_start)
{
    struct tree *tree = must(calloc(1, sizeof *tree));
    tree->from_start = from_start;
    return tree;
}

static void free_member(struct member *member)
{
    contribution_clear(&member->contribution);
    free(member);
}

void tree_free(struct tree *tree)
{
    for (size_t i = 0; i < tree->member_count; i++)
        free_member(tree->members[i]);
    tree_totals_clear(&tree->totals);
    schema_release(tree->typical);
    free((void *)tree->members);
    free(tree);
}

static struct member *find_member(const struct tree *tree, int pid)
{
    for (size_t i = 0; i < tree->member_count; i++)
        if (tree->members[i]->contribution.pid == pid)
            return tree->members[i];
    return NULL;
}

static struct member *member_of(struct tree *tree, int pid)
{
    struct member *member = find_member(tree, pid);
    if (member)
        return member;
    tree->members = (struct member **)must(
        reallocarray((void *)tree->members, tree->member_count + 1, sizeof(struct member *)));
    member = tree->members[tree->member_count++] = must(calloc(1, sizeof *member));
    member->contribution.pid = pid;
    return member;
}

/* Whether all that something of this age has counted belongs in the sum without making it jump. */
static bool counts_from_zero(const struct tree *tree, double age_ns)
{
    return tree->from_start || !tree->began_ns ||
           !(age_ns > timestamp_monotonic_ns() - tree->began_ns);
}

void tree_take(struct tree *tree, int pid, const struct sample *previous,
               const struct sample *sample)
{
    struct contribution *contribution = &member_of(tree, pid)->contribution;
    /* A member's last figures can come after a sum has found it gone, and has forgotten it. */
    if (previous && !contribution->latest)
        tree_totals_add(&tree->totals, contribution, previous, false);
    tree_totals_choose_typical(&tree->totals, sample, &tree->typical);
    if (!tree->began_ns)
        tree->first_uptime_ns = fmax(tree->first_uptime_ns, sample->uptime_ns);
    double age_ns = fmax(row_number(sample_row(sample, TABLE_HOST), COL_AGE_NS), sample->uptime_ns);
    tree_totals_add(&tree->totals, contribution, sample, counts_from_zero(tree, age_ns));
}

static bool is_among(int pid, const struct member_reading *readings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (readings[i].pid == pid)
            return true;
    return false;
}

/* Its parent will be credited with all of its CPU time, most of which has been counted. */
static void forget_ended(struct tree *tree, const struct member_reading *readings, size_t count)
{
    size_t kept = 0;
    /* From the youngest, so that what is owed for a grandchild passes up with its parent. */
    for (size_t i = tree->member_count; i-- > 0;) {
        const struct member *member = tree->members[i];
        struct member *parent = find_member(tree, member->reading.parent);
        if (parent && !is_among(member->contribution.pid, readings, count))
            parent->counted_children_ns += member->reading.cpu_ns + member->reading.reaped_cpu_ns +
                                           member->counted_children_ns;
    }
    for (size_t i = 0; i < tree->member_count; i++) {
        if (is_among(tree->members[i]->contribution.pid, readings, count))
            tree->members[kept++] = tree->members[i];
        else
            free_member(tree->members[i]);
    }
    tree->member_count = kept;
}

/* Children that come and go between two sums show only in their parent's figure for the reaped. */
static void count_cpu(struct tree *tree, struct member *member, const struct member_reading *now)
{
    if (!member->reading.pid && !counts_from_zero(tree, known(now->age_ns)))
        return;
    int64_t reaped_ns = now->reaped_cpu_ns - member->reading.reaped_cpu_ns;
    int64_t counted_ns =
        reaped_ns < member->counted_children_ns ? reaped_ns : member->counted_children_ns;
    member->counted_children_ns -= counted_ns;
    if (now->cpu_ns >= member->reading.cpu_ns && reaped_ns >= 0)
        tree->cpu_ns += now->cpu_ns - member->reading.cpu_ns + reaped_ns - counted_ns;
}

static double private_bytes(const struct member_reading *reading)
{
    return known(reading->anonymous_bytes) + fmax(known(reading->swap_bytes), 0);
}

static const struct sample *present_sample(const struct member *member)
{
    return member->reading.is_answering ? member->contribution.latest : NULL;
}

static void take_readings(struct tree *tree, const struct member_reading *readings, size_t count)
{
    struct usage_history **histories =
        (struct usage_history **)must(calloc(count + 1, sizeof(struct usage_history *)));
    forget_ended(tree, readings, count);
    for (size_t i = 0; i < count; i++) {
        struct member *member = member_of(tree, readings[i].pid);
        count_cpu(tree, member, &readings[i]);
        member->reading = readings[i];
        const struct row *gc = sample_row(present_sample(member), TABLE_GC);
        outliers_note(&member->usage, readings[i].title, known(readings[i].age_ns) / 1e9,
                      (struct usage_point){.at_s = timestamp_monotonic_ns() / 1e9,
                                           .private_bytes = private_bytes(&readings[i]),
                                           .cpu_s = known(readings[i].cpu_ns) / 1e9,
                                           .gc_s = row_number(gc, COL_TIME_NS) / 1e9});
        histories[i] = &member->usage;
    }
    outliers_judge(histories, count);
    free((void *)histories);
}

static const char *status_of(const struct member *member)
{
    static const char *const oddities[] = {[ODD_GROWING] = "ODD: keeps growing",
                                           [ODD_LARGE] = "ODD: much larger",
                                           [ODD_COLLECTING] = "ODD: much more GC",
                                           [ODD_BUSY] = "ODD: much busier"};
    const struct sample *sample = present_sample(member);
    if (member->usage.outlier.oddity)
        return oddities[member->usage.outlier.oddity];
    return sample && sample->advice.count ? sample->advice.pieces[0].rule : member->reading.state;
}

void tree_describe_member(struct row *row, const struct sample *sample)
{
    row_set_text(row, COL_RUNTIME, sample->schema->runtime);
    row_set_number(row, COL_HEAP_BYTES, sample_sum(sample, TABLE_HEAPS, COL_HEAP_BYTES));
    row_set_number(row, COL_GC_TIME_NS, row_number(sample_row(sample, TABLE_GC), COL_TIME_NS));
    row_set_number(row, COL_WAIT_NS, sample_sum(sample, TABLE_LOCKS, COL_WAIT_NS));
}

static struct row *member_row(const struct member *member)
{
    const struct member_reading *reading = &member->reading;
    const struct sample *sample = present_sample(member);
    struct row *row = row_new(table_builtin(TABLE_MEMBERS));
    row_set_number(row, COL_PID, reading->pid);
    row_set_number(row, COL_PPID, reading->parent);
    row_set_text(row, COL_NAME, reading->title);
    row_set_text(row, COL_STATUS, status_of(member));
    row_set_number(row, COL_AGE_NS, floor(known(reading->age_ns) / 1e9) * 1e9);
    row_set_number(row, COL_CPU_NS, known(reading->cpu_ns));
    row_set_number(row, COL_RSS_BYTES, known(reading->rss_bytes));
    row_set_number(row, COL_PRIVATE_BYTES, private_bytes(reading));
    if (sample)
        tree_describe_member(row, sample);
    return row;
}

static struct row *memory_row(const struct member_reading *reading)
{
    char id[16], name[sizeof reading->title + 32];
    struct row *row = row_new(table_builtin(TABLE_MEMORY));
    snprintf(id, sizeof id, "%d", reading->pid);
    snprintf(name, sizeof name, "%d %s", reading->pid, reading->title);
    row_set_text(row, COL_ID, id);
    row_set_text(row, COL_NAME, name);
    row_set_number(row, COL_RESIDENT_BYTES, known(reading->share_bytes));
    return row;
}

/* The rows still add up to the whole. */
static void join_smallest(struct rows *memory)
{
    const struct table *table = table_builtin(TABLE_MEMORY);
    if (memory->count <= MAX_MEMORY_ROWS)
        return;
    struct rows largest = arrange_rows(memory, "", table_column(table, COL_RESIDENT_BYTES), false);
    struct row *rest = row_new(table);
    char name[48];
    snprintf(name, sizeof name, "%zu smaller processes", largest.count - (MAX_MEMORY_ROWS - 1));
    row_set_text(rest, COL_ID, "others");
    row_set_text(rest, COL_NAME, name);
    for (size_t i = MAX_MEMORY_ROWS - 1; i < largest.count; i++)
        row_add(rest, largest.at[i]);
    rows_cut(&largest, MAX_MEMORY_ROWS - 1);
    rows_take(&largest, rest);
    rows_clear(memory);
    *memory = largest;
}

/* The service is as old as its root, and shares that one's cgroup. */
static struct row *shared_host_figures(const struct row *root)
{
    static const enum column_id shared[] = {
        COL_AGE_NS,       COL_MEMORY_BYTES, COL_MEMORY_LIMIT_BYTES,     COL_CPU_LIMIT_PERCENT,
        COL_THROTTLED_NS, COL_OOM_KILLS,    COL_MEMORY_PRESSURE_PERCENT};
    struct row *host = row_new(table_builtin(TABLE_HOST));
    for (size_t i = 0; i < LENGTH(shared); i++)
        row_set(host, shared[i], cell_copy(row_cell(root, shared[i])));
    return host;
}

static void fill_members(const struct tree *tree, struct row *host, struct sample *sum)
{
    double rss_bytes = tree->member_count ? 0 : NAN, swap_bytes = rss_bytes;
    for (size_t i = 0; i < tree->member_count; i++) {
        const struct member_reading *reading = &tree->members[i]->reading;
        rows_take(&sum->tables[TABLE_MEMBERS].rows, member_row(tree->members[i]));
        /* One that is on its way out has no memory. */
        if (reading->rss_bytes < 0)
            continue;
        rows_take(&sum->tables[TABLE_MEMORY].rows, memory_row(reading));
        rss_bytes += known(reading->share_bytes);
        swap_bytes += known(reading->swap_bytes);
    }
    join_smallest(&sum->tables[TABLE_MEMORY].rows);
    row_set_number(host, COL_RSS_BYTES, rss_bytes);
    row_set_number(host, COL_SWAP_BYTES, swap_bytes);
    row_set_number(host, COL_CPU_NS, (double)tree->cpu_ns);
    row_set_number(host, COL_MONOTONIC_NS, timestamp_monotonic_ns());
    rows_take(&sum->tables[TABLE_HOST].rows, host);
    sum->tables[TABLE_MEMBERS].sent = true;
    sum->tables[TABLE_MEMORY].about.note =
        isnan(rss_bytes) && tree->member_count
            ? "the kernel hides which pages the members share; run gctop as root"
            : "each member's share: a page that several map counts once";
}

/* Deep probes are offered if any member offers them, and are on if any has them on. */
static void merge_deep(struct sample *sum, const struct sample *sample)
{
    bool on = sum->deep.on || sample->deep.on,
         permanent = sum->deep.permanent || sample->deep.permanent;
    if (sample->deep.offered && (!sum->deep.offered || sample->deep.permanent))
        sum->deep = sample->deep;
    sum->deep.on = on;
    sum->deep.permanent = permanent;
}

void tree_sum(struct tree *tree, const struct member_reading *readings, size_t count,
              const struct row *root, struct sample *sum)
{
    take_readings(tree, readings, count);
    if (!tree->began_ns)
        tree->began_ns = timestamp_monotonic_ns();
    sum->uptime_ns = tree->first_uptime_ns + timestamp_monotonic_ns() - tree->began_ns;
    const struct contribution **running = (const struct contribution **)must(
        calloc(tree->member_count + 1, sizeof(struct contribution *)));
    size_t running_count = 0;
    for (size_t i = 0; i < tree->member_count; i++) {
        if (!present_sample(tree->members[i]))
            continue;
        running[running_count++] = &tree->members[i]->contribution;
        merge_deep(sum, present_sample(tree->members[i]));
    }
    tree_totals_fill(&tree->totals, running, running_count, sum);
    fill_members(tree, shared_host_figures(root), sum);
    free((void *)running);
}

struct sample *tree_complete(const struct sample *sum, const struct sample *previous)
{
    struct problem ignored;
    const struct rows *memory = sample_rows(sum, TABLE_MEMORY);
    char *line = encode_snapshot(sum);
    char *stamped = encode_stamped(line, strlen(line), sum->time_ms, sample_row(sum, TABLE_HOST),
                                   memory->count ? memory : NULL);
    struct sample *sample =
        decode_sample(sum->schema, stamped, strlen(stamped), previous, &ignored);
    free(stamped);
    free(line);
    return sample;
}

void tree_pass_on_advice(struct advice_list *list, const struct advice *piece,
                         const struct row *member, size_t others)
{
    char who[64];
    int length = snprintf(who, sizeof who, "pid %.0f", row_number(member, COL_PID));
    if (others)
        snprintf(who + length, sizeof who - length, " and %zu more", others);
    struct advice passed = *piece;
    passed.summary = must_format("%s: %s", who, piece->summary);
    passed.evidence = must_format("In pid %.0f (%s): %s", row_number(member, COL_PID),
                                  row_text(member, COL_NAME), piece->evidence);
    passed.culprit = member;
    advice_append(list, &passed);
    free(passed.summary);
    free(passed.evidence);
}
