#include "runtime/jvm/threads/thread_table.h"

#include <gctop.h>
#include <inttypes.h>
#include <stdio.h>

#include "runtime/jvm/stacks/frames.h"

enum { DELAY = THREAD_EXTRA };

static const struct column columns[] = {
    THREAD_COLUMNS,
    [DELAY] = {.key = "jvm.safepoint_delay_ns",
               .type = COLUMN_PEAK,
               .label = "DELAYS",
               .unit = "ns",
               .help = "The longest that it was seen to run on after it was asked to stop. "
                       "Measured only while safepoints are slow."},
};

const char *thread_table_lock_id(uint32_t hash, char id[static LOCK_ID_BYTES])
{
    snprintf(id, LOCK_ID_BYTES, LOCK_ID_FORMAT, hash);
    return id;
}

const char *thread_table_waiting_on(const struct thread *thread, char text[static MAX_TEXT_BYTES])
{
    if (!thread->lock_class)
        return NULL;
    snprintf(text, MAX_TEXT_BYTES, "%s " LOCK_ID_FORMAT, thread->lock_class, thread->lock_hash);
    return text;
}

const char *thread_table_state(const struct thread *thread)
{
    static const char *const names[] = {
        [RUNNING] = "running", [IN_NATIVE] = "native",  [BLOCKED] = "blocked",
        [WAITING] = "waiting", [SLEEPING] = "sleeping", [PINNED] = "pinned"};
    /* Java calls a thread runnable while it waits inside the JVM, as for a class's initializer. */
    if (thread->state == RUNNING && !thread->moved)
        return "in JVM";
    return thread->deadlocked ? "deadlocked" : names[thread->state];
}

void thread_table_write_stack(uint32_t stack, struct json_writer *out)
{
    const char *frames[MAX_STACK_DEPTH];
    size_t depth = stack_store_texts(frames_store(), stack, frames);
    if (!depth)
        return;
    json_begin_array(out, "stack");
    for (size_t i = 0; i < depth; i++)
        json_write_text(out, NULL, frames[i]);
    json_end_array(out);
}

static size_t begin(void *context, bool wanted)
{
    (void)wanted;
    return ((const struct thread_sample *)context)->count;
}

static void fill_texts(const struct thread *thread, struct row *row)
{
    char text[MAX_TEXT_BYTES];
    row_format(row, THREAD_ID, "%" PRIu64, thread->id);
    if (thread_table_waiting_on(thread, text))
        row_format(row, THREAD_WAITING_ON, "%s", text);
    if (thread->state == BLOCKED && thread->lock_class) {
        row_text(row, THREAD_LOCK_CLASS, thread->lock_class);
        row_format(row, THREAD_LOCK_ID, LOCK_ID_FORMAT, thread->lock_hash);
    }
    /* Every thread's stack would make a snapshot large; the detail has any one's. */
    if (thread->delay_stack && thread->state == RUNNING) {
        row_text(row, THREAD_SITE, stack_store_site(frames_store(), thread->delay_stack));
        stack_store_fill(frames_store(), thread->delay_stack, row, THREAD_STACK);
    }
}

static bool read_thread(void *context, size_t slot, struct row *row)
{
    const struct thread *thread = &((const struct thread_sample *)context)->threads[slot];
    if (thread->state == UNSEEN)
        return false;
    row->serial = thread->id;
    row_text(row, THREAD_NAME, thread->name);
    row_text(row, THREAD_STATE, thread_table_state(thread));
    row_text(row, THREAD_SITE, thread->site);
    if (thread->cpu_ns != GCTOP_UNKNOWN)
        row_number(row, THREAD_CPU, thread->cpu_ns);
    if (thread->allocated_bytes != GCTOP_UNKNOWN)
        row_number(row, THREAD_ALLOCATED, thread->allocated_bytes);
    row_number(row, THREAD_WAIT, thread->lock_wait_ns);
    if (thread->delay_ns)
        row_number(row, DELAY, thread->delay_ns);
    if (row->wants_text)
        fill_texts(thread, row);
    return true;
}

static void write_detail(void *context, size_t slot, struct json_writer *out)
{
    const struct thread *threads = ((const struct thread_sample *)context)->threads;
    if (threads[slot].holder_slot >= 0) {
        json_begin_object(out, "fields");
        json_write_text(out, "lock held by", threads[threads[slot].holder_slot].name);
        json_end_object(out);
    }
    thread_table_write_stack(threads[slot].stack, out);
}

const struct table *thread_table(const struct thread_sample *sample)
{
    static struct table table = {.columns = columns,
                                 .column_count = LENGTH(columns),
                                 .begin = begin,
                                 .read = read_thread,
                                 .detail = write_detail};
    table.context = (void *)sample;
    return &table;
}
