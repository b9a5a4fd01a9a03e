#include "runtime/jvm/counters/perf_counters.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/probe/base/count.h"

const char *const family_names[FAMILY_COUNT] = {NULL, "Serial", "Parallel",   "ConcMarkSweep",
                                                "G1", "Z",      "Shenandoah", "Epsilon"};

struct prologue {
    unsigned char magic[4], byte_order, major_version, minor_version, accessible;
    uint32_t used, overflow;
    int64_t modified;
    uint32_t first_entry, entry_count;
};

struct entry {
    uint32_t length, name_offset, vector_length;
    char type, flags, units, variability;
    uint32_t data_offset;
};

// clang-format off
#define AT(member) offsetof(struct counters, member)
#define COLLECTOR(n) \
    {"sun.gc.collector." #n ".name", AT(collectors[n].name)}, \
    {"sun.gc.collector." #n ".invocations", AT(collectors[n].invocations)}, \
    {"sun.gc.collector." #n ".time", AT(collectors[n].time)}, \
    {"sun.gc.collector." #n ".lastEntryTime", AT(collectors[n].entered)}, \
    {"sun.gc.collector." #n ".lastExitTime", AT(collectors[n].left)}
#define SPACE(name, offset) \
    {"sun.gc." name ".used", (offset) + offsetof(struct space_counters, used)}, \
    {"sun.gc." name ".capacity", (offset) + offsetof(struct space_counters, capacity)}, \
    {"sun.gc." name ".maxCapacity", (offset) + offsetof(struct space_counters, limit)}

static const struct {
    const char *name;
    size_t offset;
} wanted[] = {
    COLLECTOR(0), COLLECTOR(1), COLLECTOR(2),
    SPACE("generation.0.space.0", AT(spaces[0][0])),
    SPACE("generation.0.space.1", AT(spaces[0][1])),
    SPACE("generation.0.space.2", AT(spaces[0][2])),
    SPACE("generation.1.space.0", AT(spaces[1][0])),
    SPACE("metaspace", AT(metaspace)),
    {"sun.gc.generation.0.maxCapacity", AT(generation_limits[0])},
    {"sun.gc.generation.1.maxCapacity", AT(generation_limits[1])},
    {"sun.gc.cause", AT(cause)},
    {"sun.gc.lastCause", AT(last_cause)},
    {"sun.gc.policy.name", AT(policy)},
    {"sun.gc.policy.fullFollowsScavenge", AT(full_follows)},
    {"sun.os.hrt.ticks", AT(sampler_clock)},
    {"sun.rt.safepoints", AT(safepoints)},
    {"sun.rt.safepointSyncTime", AT(reaching_time)},
    {"sun.rt.safepointTime", AT(safepoint_time)},
    {"sun.rt.createVmBeginTime", AT(created_ms)},
    {"sun.rt.jvmCapabilities", AT(capabilities)},
    {"java.cls.loadedClasses", AT(classes_loaded[0])},
    {"java.cls.sharedLoadedClasses", AT(classes_loaded[1])},
    {"java.cls.unloadedClasses", AT(classes_unloaded[0])},
    {"java.cls.sharedUnloadedClasses", AT(classes_unloaded[1])},
    {"java.threads.live", AT(threads)},
    {"java.property.java.version", AT(version)},
    {"java.rt.vmArgs", AT(arguments)},
    {"java.rt.vmFlags", AT(flags)},
};
// clang-format on

static bool read_prologue(struct prologue *prologue, const char *memory, size_t size)
{
    if (!memory || size < sizeof *prologue)
        return false;
    memcpy(prologue, memory, sizeof *prologue);
    return memcmp(prologue->magic, "\xca\xfe\xc0\xc0", 4) == 0 && prologue->major_version == 2 &&
           prologue->byte_order == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
}

bool counters_are_ready(const char *memory, size_t size)
{
    struct prologue prologue;
    return read_prologue(&prologue, memory, size) && prologue.accessible;
}

static void note_entry(struct counters *counters, const char *start, const struct entry *entry)
{
    bool is_text = entry->type == 'B' && entry->vector_length;
    bool is_number = entry->type == 'J' && !entry->vector_length;
    size_t data_bytes = is_text ? entry->vector_length : sizeof(int64_t);
    if (!(is_text || is_number) || entry->name_offset >= entry->length ||
        entry->data_offset + data_bytes > entry->length)
        return;
    const char *name = start + entry->name_offset, *data = start + entry->data_offset;
    if (!memchr(name, '\0', entry->length - entry->name_offset) ||
        (is_number && (uintptr_t)data % sizeof(int64_t)))
        return;
    for (size_t i = 0; i < LENGTH(wanted); i++)
        if (strcmp(name, wanted[i].name) == 0)
            *(struct counter *)((char *)counters + wanted[i].offset) =
                (struct counter){.data = data, .text_bytes = entry->vector_length};
}

bool counters_find(struct counters *counters, const char *memory, size_t size)
{
    struct prologue prologue;
    struct entry entry;
    *counters = (struct counters){0};
    if (!read_prologue(&prologue, memory, size))
        return false;
    size_t at = prologue.first_entry;
    for (uint32_t i = 0; i < prologue.entry_count && at + sizeof entry <= size; i++) {
        memcpy(&entry, memory + at, sizeof entry);
        if (entry.length < sizeof entry || entry.length > size - at)
            break;
        note_entry(counters, memory + at, &entry);
        at += entry.length;
    }
    return true;
}

uint64_t counter_number(struct counter counter)
{
    if (!counter.data || counter.text_bytes)
        return 0;
    int64_t value = *(const volatile int64_t *)(const void *)counter.data;
    return value > 0 ? (uint64_t)value : 0;
}

char *counter_text(struct counter counter, char *text, size_t size)
{
    const volatile char *data = counter.data;
    size_t length = 0;
    while (length + 1 < size && length < counter.text_bytes && (text[length] = data[length]))
        length++;
    text[length] = '\0';
    return text;
}

const char *counter_cause(struct counter counter, char cause[static CAUSE_BYTES])
{
    /* The JVM may be overwriting it, and half a cause would get a row of its own. */
    char again[CAUSE_BYTES];
    counter_text(counter, cause, CAUSE_BYTES);
    bool settled = strcmp(cause, counter_text(counter, again, sizeof again)) == 0;
    return settled && *cause && strcmp(cause, "No GC") != 0 ? cause : NULL;
}

int counters_running(const struct counters *counters)
{
    for (int i = COLLECTORS - 1; i >= 0; i--)
        if (counter_number(counters->collectors[i].entered) >
            counter_number(counters->collectors[i].left))
            return i;
    return -1;
}

uint64_t counters_survived_bytes(const struct counters *counters)
{
    return counter_number(counters->spaces[YOUNG][1].used) +
           counter_number(counters->spaces[YOUNG][2].used) +
           counter_number(counters->spaces[OLD][0].used);
}

enum family counters_family(const struct counters *counters)
{
    char policy[32], old[32], cycle[32];
    counter_text(counters->policy, policy, sizeof policy);
    counter_text(counters->collectors[OLD].name, old, sizeof old);
    counter_text(counters->collectors[CYCLE_PAUSES].name, cycle, sizeof cycle);
    return strstr(old, "Shenandoah")        ? SHENANDOAH
           : *cycle == 'Z'                  ? ZGC
           : strstr(policy, "GarbageFirst") ? G1
           : strstr(policy, "CMS")          ? CMS
           : strstr(policy, "ParScav")      ? PARALLEL
           : strstr(policy, "MSC")          ? SERIAL
                                            : FAMILY_UNKNOWN;
}

int counters_release(const struct counters *counters)
{
    char version[8];
    counter_text(counters->version, version, sizeof version);
    return (int)strtol(strncmp(version, "1.", 2) == 0 ? version + 2 : version, NULL, 10);
}

uint64_t counters_created_ns(const struct counters *counters)
{
    uint64_t created_ns = counter_number(counters->created_ms) * NS_PER_MS;
    uint64_t age_ns = clock_read_ns(CLOCK_REALTIME) - created_ns, now_ns = clock_now_ns();
    /* The calendar may have been set since. */
    return created_ns && age_ns < now_ns ? now_ns - age_ns : 0;
}
