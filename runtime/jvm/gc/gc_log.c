#include "runtime/jvm/gc/gc_log.h"

#include <stdio.h>
#include <string.h>

#include "runtime/jvm/gc/log_line.h"
#include "runtime/jvm/gc/phases.h"

#define SELECTION "gc=info,gc+start=info,gc+phases=info,gc+marking=info,safepoint=info"

#define HUMONGOUS_KEPT_NS (30 * NS_PER_S)
#define OWN_OPERATION "GetThreadListStackTraces"

const char *gc_log_selection(enum family family)
{
    if (family == G1)
        return SELECTION ",gc+ergo+ihop=debug";
    /* The application allocates while ZGC runs, so before less after is not what it reclaimed. */
    return family == ZGC ? SELECTION ",gc+heap=info" : SELECTION;
}

void gc_log_init(struct gc_log *log, struct gc_totals *totals)
{
    memset(log, 0, sizeof *log);
    log->totals = totals;
    log->cycles.totals = totals;
    log->timeline.collector = totals->collector;
    log->newest_id = NO_ID;
    bool concurrent = totals->family != SERIAL && totals->family != PARALLEL;
    collector_knows(totals->collector, KNOWS_COUNT | KNOWS_TIME | KNOWS_PAUSES | KNOWS_RECLAIMED |
                                           (concurrent ? KNOWS_CONCURRENT : 0));
    timeline_resume(&log->timeline);
    if (totals->family == ZGC) {
        gc_totals_add(totals, STALL_NS, 0);
        gc_totals_add(totals, STALLS, 0);
    }
    if (totals->family == G1)
        gc_totals_add(totals, EVACUATION_FAILURES, 0);
}

static uint64_t number_after(const char *text, const char *label, uint64_t unit)
{
    const char *at = strstr(text, label);
    if (!at)
        return GCTOP_UNKNOWN;
    at += strlen(label);
    return log_line_number(&at, unit);
}

static void name_operation(struct gc_log *log, const char *name)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    snprintf(log->operation, sizeof log->operation, "%.*s", (int)strspn(name, letters), name);
}

/* One line tells of a safepoint from JDK 13 on; before that, four did. */
static bool take_safepoint(struct gc_log *log, const char *text)
{
    static const char one_line[] = "Safepoint \"", entering[] = "Entering safepoint region: ";
    uint64_t reaching_ns, total_ns;
    if (starts_with(text, entering)) {
        name_operation(log, text + strlen(entering));
        return true;
    }
    if (starts_with(text, one_line)) {
        name_operation(log, text + strlen(one_line));
        reaching_ns = number_after(text, "Reaching safepoint: ", 1);
        total_ns = number_after(text, "Total: ", 1);
    } else {
        reaching_ns = number_after(text, "Stopping threads took: ", NS_PER_S);
        total_ns = number_after(text, "threads were stopped: ", NS_PER_S);
    }
    if (reaching_ns == GCTOP_UNKNOWN || total_ns == GCTOP_UNKNOWN)
        return starts_with(text, "Application time") || starts_with(text, "Leaving safepoint");
    if (log->own_stops && !log->collected && strcmp(log->operation, OWN_OPERATION) == 0) {
        log->own_stops--;
        gc_totals_add(log->totals, OWN_STOP_NS, total_ns);
    } else {
        gc_totals_safepoint(log->totals, log->collected ? NULL : log->operation, reaching_ns,
                            total_ns);
    }
    log->collected = false;
    *log->operation = '\0';
    timeline_resume(&log->timeline);
    return true;
}

/* Shenandoah gives its reasoning rather than its cause. These are the causes that go with it. */
static void take_trigger(struct gc_log *log, const char *text)
{
    const char *request = strstr(text, "GC request");
    if (request && log_line_parenthesis(request, 0, log->trigger, sizeof log->trigger))
        return;
    snprintf(log->trigger, sizeof log->trigger, "%s",
             strstr(text, "Allocation Failure")      ? "Allocation Failure"
             : strstr(text, "Metadata GC Threshold") ? "Metadata GC Threshold"
                                                     : "Concurrent GC");
}

/* Nor does it say when a cycle ends, but one has when the next begins. */
static struct cycle *shenandoah_cycle(struct gc_log *log, const struct log_line *line)
{
    if (line->id <= log->newest_id)
        return cycles_find(&log->cycles, line->id);
    struct cycle *previous = cycles_find(&log->cycles, log->newest_id);
    if (previous)
        cycles_close(&log->cycles, previous, line->at_ns, false);
    log->newest_id = line->id;
    struct cycle *cycle = cycles_get(&log->cycles, line->id, line->at_ns);
    if (*log->trigger)
        cycle_name(cycle, "concurrent", log->trigger);
    return cycle;
}

static struct cycle *cycle_of(struct gc_log *log, const struct log_line *line)
{
    if (line->id == NO_ID)
        return NULL;
    return log->totals->family == SHENANDOAH ? shenandoah_cycle(log, line)
                                             : cycles_get(&log->cycles, line->id, line->at_ns);
}

/* Names the collection if this pause is all of one: "Pause Young (Mixed) (G1 Evacuation Pause)". */
static bool name_after_pause(const struct gc_log *log, struct cycle *cycle, const char *text)
{
    char first[CAUSE_BYTES] = "", second[CAUSE_BYTES];
    bool young = starts_with(text, "Pause Young"), mixed = starts_with(text, "Pause Mixed");
    const char *kind = young                                    ? "young"
                       : mixed                                  ? "mixed"
                       : starts_with(text, "Pause Full")        ? "full"
                       : starts_with(text, "Pause Degenerated") ? "degenerated"
                                                                : NULL;
    if (!kind)
        return false;
    log_line_parenthesis(text, 0, first, sizeof first);
    if (log->totals->family == SHENANDOAH)
        cycle_name(cycle, kind, *log->trigger ? log->trigger : "Allocation Failure");
    else if (young && log->totals->family == G1 &&
             log_line_parenthesis(text, 1, second, sizeof second))
        cycle_name(cycle, strcmp(first, "Mixed") == 0 ? "mixed" : kind, second);
    else
        cycle_name(cycle, kind, *first ? first : text);
    return true;
}

static void begin_pause(struct gc_log *log, const struct log_line *line)
{
    struct cycle *cycle = cycle_of(log, line);
    int reason = -1;
    if (cycle)
        name_after_pause(log, cycle, line->text);
    if (cycle && log->totals->family == CMS && starts_with(line->text, "Pause Initial Mark"))
        cycle_name(cycle, "concurrent", "CMS Initial Mark");
    if (cycle && cycle->kind)
        reason = collector_reason(log->totals->collector, cycle->kind, cycle->cause);
    timeline_pause_began(&log->timeline, line->id, reason, line->at_ns);
}

/* The line that starts or ends a cycle of G1 or ZGC. Returns false for any other. */
static bool take_cycle(struct gc_log *log, const struct log_line *line)
{
    static const struct {
        const char *prefix, *kind;
    } names[] = {
        {"Concurrent Mark Cycle", "concurrent"}, {"Concurrent Undo Cycle", "concurrent"},
        {"Concurrent Cycle", "concurrent"},      {"Garbage Collection (", "concurrent"},
        {"Minor Collection (", "minor"},         {"Major Collection (", "major"},
    };
    size_t i = 0;
    while (i < LENGTH(names) && !starts_with(line->text, names[i].prefix))
        i++;
    struct cycle *cycle = i < LENGTH(names) ? cycle_of(log, line) : NULL;
    if (!cycle)
        return false;
    char cause[CAUSE_BYTES];
    bool has_cause = log_line_parenthesis(line->text, 0, cause, sizeof cause);
    cycle_name(cycle, names[i].kind, has_cause ? cause : line->text);
    cycle->after_bytes = line->after_bytes;
    cycle->aborted = strstr(line->text, "Aborted");
    if (line->duration_ns != GCTOP_UNKNOWN || line->after_bytes != GCTOP_UNKNOWN || cycle->aborted)
        cycles_close(&log->cycles, cycle, line->at_ns, strcmp(cycle->kind, "minor") != 0);
    return true;
}

/* "Reclaimed:  -  -  4M (6%)  38M (59%)": the last column is the end of the cycle. */
static void take_heap_row(struct gc_log *log, const struct log_line *line)
{
    struct cycle *cycle = cycles_find(&log->cycles, line->id);
    uint64_t last_bytes = GCTOP_UNKNOWN;
    if (!cycle || !starts_with(line->text, "Reclaimed:"))
        return;
    for (const char *at = line->text; (at = strchr(at, ' '));) {
        at++;
        uint64_t bytes = log_line_size(&at);
        last_bytes = bytes == GCTOP_UNKNOWN ? last_bytes : bytes;
    }
    if (last_bytes != GCTOP_UNKNOWN)
        cycle_reclaimed(cycle, last_bytes);
}

/* "Request concurrent cycle initiation ... allocation request: 700016B ... humongous allocation" */
static void take_marking_request(struct gc_log *log, const struct log_line *line)
{
    uint64_t bytes = number_after(line->text, "allocation request: ", 1);
    if (bytes == GCTOP_UNKNOWN || !strstr(line->text, "humongous allocation"))
        return;
    if (bytes >= gc_totals_figure(log->totals, HUMONGOUS_BYTES) ||
        line->at_ns - log->humongous_at_ns > HUMONGOUS_KEPT_NS) {
        gctop_gauge_set(log->totals->figures[HUMONGOUS_BYTES], bytes);
        log->humongous_at_ns = line->at_ns;
    }
}

static bool ends_concurrent_cycle(enum family family, const struct cycle *cycle, const char *text)
{
    if (family == CMS)
        return starts_with(text, "Concurrent Reset");
    return family == SHENANDOAH && ((cycle->moved && starts_with(text, "Concurrent cleanup")) ||
                                    strstr(text, "Final Roots"));
}

/* Follows a cycle through one of its phases, and closes it if that was the last. */
static void advance(struct gc_log *log, struct cycle *cycle, const struct log_line *line,
                    bool encloses)
{
    if (line->after_bytes != GCTOP_UNKNOWN && !encloses) {
        bool shrank = line->before_bytes > line->after_bytes;
        cycle_reclaimed(cycle, shrank ? line->before_bytes - line->after_bytes : 0);
        cycle->after_bytes = line->after_bytes;
    }
    cycle->moved |= starts_with(line->text, "Pause Final Update");
    const char *failure = strstr(line->text, "(Evacuation Failure");
    if (failure)
        gc_totals_add(log->totals,
                      starts_with(failure, "(Evacuation Failure: Pinned)") ? PINNED_COLLECTIONS
                                                                           : EVACUATION_FAILURES,
                      1);
    /* G1 follows a marking of the whole heap with mixed collections, which take its garbage. */
    bool only_young = strstr(line->text, "Young") && !strstr(line->text, "Mixed)");
    cycle->precedes_mixed = strstr(line->text, "Mixed");
    if (name_after_pause(log, cycle, line->text) ||
        ends_concurrent_cycle(log->totals->family, cycle, line->text))
        cycles_close(&log->cycles, cycle, line->at_ns, !only_young);
}

/* Counts a line that has a time, and returns whether its name is known. */
static bool take_phase(struct gc_log *log, const struct log_line *line)
{
    const char *text = line->text, *remarks = strstr(text, " (");
    char name[sizeof log->totals->collector->phases[0].name];
    enum gctop_group group;
    bool known = phases_group(text, &group);
    snprintf(name, sizeof name, "%.*s%s%.*s", line->generation != 0, &line->generation,
             line->generation ? ": " : "", (int)(remarks ? (size_t)(remarks - text) : strlen(text)),
             text);
    /* These only sum up the phases within them. */
    if ((line->tag == TAG_MARKING && strcmp(name, "Concurrent Mark") == 0) ||
        starts_with(text, "Young Generation") || starts_with(text, "Old Generation"))
        return true;

    struct timeline *timeline = &log->timeline;
    bool pause = starts_with(text, "Pause");
    if (!pause && !starts_with(text, "Concurrent") && timeline_is_pausing(timeline, line->id)) {
        timeline_part(timeline, name, group, line->duration_ns);
        return known;
    }
    uint64_t own_ns =
        pause
            ? timeline_pause_ended(timeline, line->id, name, group, line->at_ns, line->duration_ns)
            : timeline_concurrent(timeline, name, group, line->at_ns, line->duration_ns);
    log->collected |= pause;
    struct cycle *cycle = cycle_of(log, line);
    if (cycle) {
        *(pause ? &cycle->pause_ns : &cycle->concurrent_ns) += own_ns;
        /* A pause with another inside it repeats what that one reclaimed. */
        advance(log, cycle, line, pause && own_ns < line->duration_ns);
    }
    return known;
}

static bool take_stall(struct gc_log *log, const struct log_line *line)
{
    if (!starts_with(line->text, "Allocation Stall (") &&
        !starts_with(line->text, "Relocation Stall ("))
        return false;
    /* With a cycle's number, it was one of the collector's own threads that waited. */
    if (line->id == NO_ID && line->duration_ns != GCTOP_UNKNOWN) {
        gc_totals_add(log->totals, STALLS, 1);
        gc_totals_add(log->totals, STALL_NS, line->duration_ns);
    }
    return true;
}

/* Returns whether the line is known. */
static bool take_line(struct gc_log *log, const struct log_line *line)
{
    if (line->tag == TAG_SAFEPOINT)
        return take_safepoint(log, line->text);
    if (take_stall(log, line) || take_cycle(log, line))
        return true;
    if (line->tag == TAG_HEAP)
        take_heap_row(log, line);
    else if (line->tag == TAG_MARKING_POLICY)
        take_marking_request(log, line);
    else if (starts_with(line->text, "Trigger"))
        take_trigger(log, line->text);
    else if (line->duration_ns != GCTOP_UNKNOWN)
        return take_phase(log, line);
    else if (line->tag == TAG_START && starts_with(line->text, "Pause"))
        begin_pause(log, line);
    else if (starts_with(line->text, "To-space exhausted"))
        gc_totals_add(log->totals, EVACUATION_FAILURES, 1);
    else
        return phases_is_ignored(line->text);
    return true;
}

void gc_log_feed(struct gc_log *log, const char *bytes, size_t size)
{
    for (const char *end = bytes + size; bytes < end; bytes++) {
        if (*bytes != '\n') {
            if (log->line_length < MAX_LINE_BYTES - 1)
                log->line[log->line_length++] = *bytes;
            continue;
        }
        struct log_line line;
        log->line[log->line_length] = '\0';
        log->line_length = 0;
        if (!log_line_parse(&line, log->line) || !take_line(log, &line))
            gc_totals_add(log->totals, UNKNOWN_LINES, 1);
    }
}

void gc_log_finish(struct gc_log *log)
{
    for (struct cycle *cycle = log->cycles.all; cycle < log->cycles.all + MAX_CYCLES; cycle++)
        if (cycle->open && (cycle->pause_ns || cycle->concurrent_ns))
            cycles_close(&log->cycles, cycle, 0, false);
}
