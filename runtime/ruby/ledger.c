#include "runtime/ruby/ledger.h"

#include "runtime/probe/api/probe.h"
#include "runtime/ruby/causes.h"
#include "runtime/ruby/errand.h"
#include "runtime/ruby/gauges.h"
#include "runtime/ruby/pools.h"
#include "runtime/ruby/vm.h"

/* For Ractors, which run errands side by side. Nothing that can wait for Ruby runs under it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct books {
    bool open, hooked;
    struct reading last;
    struct causes causes;
    uint64_t majors;
    uint64_t started_count, pause_began_ns; /* of the last collection that the hooks saw start */

    /* The collection under way, or the latest. */
    struct collection collection;
    bool listed, major, marked, compacted, compacting;
} books;
static atomic_bool ever_missed, just_missed;
static count_t settled_count;
static int marking, sweeping, compacting;

static int reason_row(bool major, enum cause cause)
{
    return collector_reason(probe_collector(), major ? "major" : "minor", cause_texts[cause].name);
}

static void list_collection(void)
{
    if (!books.listed)
        collector_list(probe_collector(), books.collection);
    books.listed = true;
}

static bool is_timed(void)
{
    return books.collection.time_ns != GCTOP_UNKNOWN;
}

static void count_collection(const struct reading *now)
{
    list_collection();
    bool seen = books.hooked && books.started_count == now->count;
    if (books.hooked && !seen)
        ever_missed = just_missed = true;
    books.major = now->major_count != books.last.major_count;
    books.majors += books.major;
    books.listed = books.marked = books.compacted = false;
    books.collection = (struct collection){.time_ns = seen ? 0 : GCTOP_UNKNOWN,
                                           .pause_ns = seen ? 0 : GCTOP_UNKNOWN,
                                           .reclaimed_bytes = GCTOP_UNKNOWN};
    unsigned causes = causes_of(&books.causes, now, books.major);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (causes >> cause & 1)
            collection_add_reason(&books.collection, reason_row(books.major, cause));
    collector_count(probe_collector(), &books.collection);
    if (seen && books.pause_began_ns)
        collector_pausing(probe_collector(), books.collection.reasons[0], books.pause_began_ns);
}

static bool hooks_keep_time(void)
{
    return books.hooked && !ever_missed;
}

static uint64_t growth_ns(uint64_t now_ms, uint64_t then_ms)
{
    return now_ms > then_ms ? (now_ms - then_ms) * NS_PER_MS : 0;
}

static void take_rubys_time(const struct reading *now)
{
    struct collector *collector = probe_collector();
    const struct reading *last = &books.last;
    if (vm_version() < 303) {
        collector_phase_ran(collector, -1, 0, growth_ns(now->time_ms, last->time_ms));
        return;
    }
    uint64_t count = now->count - last->count;
    collector_phase_ran(collector, marking, count, growth_ns(now->marking_ms, last->marking_ms));
    collector_phase_ran(collector, sweeping, count, growth_ns(now->sweeping_ms, last->sweeping_ms));
}

static void enter_reading(const struct reading *now)
{
    if (now->count > books.last.count)
        count_collection(now);
    if (now->state != GC_MARKING && !books.marked) {
        books.marked = true;
        causes_marked(&books.causes, now);
        count_set(&settled_count, now->count);
        if (books.major)
            pools_survived(now->marked_slots);
    }
    if (books.marked && !is_timed() && !rb_during_gc())
        list_collection();
    if (!hooks_keep_time())
        take_rubys_time(now);
    books.last = *now;
    gauges_publish(now, books.majors, books.marked);
    pools_publish(now);
}

static struct reading update(void)
{
    struct reading now = reading_take();
    pthread_mutex_lock(&mutex);
    if (books.open && now.count >= books.last.count)
        enter_reading(&now);
    pthread_mutex_unlock(&mutex);
    return now;
}

void ledger_update(void)
{
    update();
}

void ledger_sample(void)
{
    struct reading now = update();
    gauges_sample(&now);
}

bool ledger_is_settled(void)
{
    return count_get(&settled_count) == rb_gc_count();
}

/* ObjectSpace.reachable_objects_from and its like call this too, outside a collection. */
static void on_mark(void *unused)
{
    (void)unused;
    if (!rb_during_gc() || !books.open || rb_gc_count() == books.last.count)
        return;
    ledger_update();
    errand_send();
}

static void on_compact(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&mutex);
    if (books.open && !books.compacted && !books.listed) {
        int row = reason_row(books.major, CAUSE_COMPACT);
        collection_add_reason(&books.collection, row);
        count_add(&probe_collector()->reasons[row].count, 1);
        books.compacted = books.compacting = true;
    }
    pthread_mutex_unlock(&mutex);
}

void ledger_init(void)
{
    static const struct vm_data_type witness = {"gctop/witness", on_mark, .compact = on_compact};
    struct collector *collector = probe_collector();
    marking = collector_phase(collector, "marking", GCTOP_MARK, true);
    sweeping = collector_phase(collector, "sweeping", GCTOP_SWEEP, true);
    compacting = collector_phase(collector, "compacting", GCTOP_COMPACT, true);
    collector_knows(collector, KNOWS_COUNT | KNOWS_TIME);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        gctop_explain(cause_texts[cause].name, cause_texts[cause].meaning);
    vm_keep(rb_data_typed_object_wrap(0, &books, &witness));
}

static void count_startup(bool major, uint64_t count)
{
    count_add(&probe_collector()->count, count);
    count_add(&probe_collector()->reasons[reason_row(major, CAUSE_STARTUP)].count, count);
}

void ledger_open(bool forked)
{
    struct reading now = reading_take();
    pthread_mutex_lock(&mutex);
    if (forked) {
        gauges_inherited(now.count, now.allocated_objects);
    } else {
        count_startup(true, now.major_count);
        count_startup(false, now.count - now.major_count);
    }
    books = (struct books){
        .open = true,
        .last = now,
        .causes = {books.causes.due, now.oldmalloc_bytes.limit},
        .majors = forked ? 0 : now.major_count,
        .listed = true,
    };
    ever_missed = just_missed = false;
    enter_reading(&now);
    pthread_mutex_unlock(&mutex);
}

void ledger_close(void)
{
    ledger_sample();
    pthread_mutex_lock(&mutex);
    if (books.open)
        list_collection();
    books.open = false;
    pthread_mutex_unlock(&mutex);
}

void ledger_forked(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    books.open = false;
}

void ledger_hooked(bool hooked)
{
    ledger_update();
    pthread_mutex_lock(&mutex);
    books.hooked = hooked;
    /* Its later pauses will not be seen. */
    if (!hooked && is_timed()) {
        list_collection();
        books.collection.time_ns = GCTOP_UNKNOWN;
    }
    pthread_mutex_unlock(&mutex);
}

void ledger_starting(uint64_t pause_began_ns)
{
    pthread_mutex_lock(&mutex);
    books.started_count = rb_gc_count();
    books.pause_began_ns = pause_began_ns;
    /* Its reason is known once the witness is marked. */
    collector_pausing(probe_collector(), -1, pause_began_ns);
    pthread_mutex_unlock(&mutex);
    errand_send();
}

static void enter_pause(const struct pause *pause, bool finished)
{
    struct collector *collector = probe_collector();
    uint64_t pause_ns = pause->marking_ns + pause->sweeping_ns;
    collector_paused(collector, pause_ns);
    if (hooks_keep_time()) {
        collector_phase_ran(collector, marking, pause->marked, pause->marking_ns);
        collector_phase_ran(collector, books.compacting ? compacting : sweeping,
                            books.compacting || (finished && !books.compacted), pause->sweeping_ns);
    }
    if (books.listed || !is_timed())
        return;
    books.collection.time_ns += pause_ns;
    books.collection.pause_ns += pause_ns;
    collector_charge(collector, &books.collection, pause_ns);
    if (finished)
        list_collection();
}

void ledger_paused(const struct pause *pause)
{
    /* Incremental marking may reach the witness only in a later pause. */
    if (pause->marked || rb_gc_count() != books.last.count)
        ledger_update();
    bool finished = reading_state() == GC_IDLE;
    pthread_mutex_lock(&mutex);
    if (books.open)
        enter_pause(pause, finished);
    books.compacting = false;
    books.pause_began_ns = 0;
    collector_pausing(probe_collector(), -1, 0);
    pthread_mutex_unlock(&mutex);
}

bool ledger_ever_missed(void)
{
    return ever_missed;
}

bool ledger_just_missed(void)
{
    return atomic_exchange(&just_missed, false);
}
