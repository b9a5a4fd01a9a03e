#include "runtime/jvm/memory/class_loads.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "runtime/jvm/memory/live_objects.h"
#include "runtime/jvm/stacks/jvmti_stack.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/jvmti_env.h"

enum { REMEMBERED_NAMES = 16384 };

/* An allocations table that counts classes instead of bytes. */
static struct allocation_table classes;
static struct live_objects objects;
static const struct gc_totals *totals;
static _Atomic uint32_t seen_names[REMEMBERED_NAMES];
static bool counting;

/* Generated classes differ by a serial number or a hash: "Script12_a7" becomes "Script*_a*". */
static void generalize(char *name)
{
    char *out = name;
    for (const char *at = name; *at;) {
        bool numbered = isdigit((unsigned char)*at) &&
                        !(strchr(at, '.') && isalpha((unsigned char)at[strspn(at, "0123456789")]));
        char kept = *at++;
        while (numbered && (isxdigit((unsigned char)*at) || *at == 'x'))
            at++;
        *out++ = (char)(numbered ? '*' : kept);
    }
    *out = '\0';
}

/* A program's ordinary classes are loaded once each, and would only fill the table. */
static bool has_been_seen(const char *name)
{
    uint64_t hash = text_hash(name);
    return atomic_exchange(&seen_names[hash % REMEMBERED_NAMES], hash >> 32) == hash >> 32;
}

/* The event also comes for each loader that asks another for a class that exists already. */
static bool is_new(jvmtiEnv *jvmti, JNIEnv *jni, jclass type)
{
    static _Thread_local uint32_t previous;
    jint status;
    if ((*jvmti)->GetClassStatus(jvmti, type, &status) || status & JVMTI_CLASS_STATUS_PREPARED)
        return false;
    uint32_t before = previous;
    previous = java_identity(jni, type);
    return previous != before;
}

static void JNICALL on_load(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass type)
{
    char name[NAME_BYTES], loader_name[NAME_BYTES], both[MAX_TEXT_BYTES + 16];
    jobject loader;
    (void)thread;
    if ((*jvmti)->GetClassLoader(jvmti, type, &loader) || !loader || !is_new(jvmti, jni, type))
        return;
    jvmti_stack_class_name(type, name, sizeof name);
    jvmti_stack_class_name((*jni)->GetObjectClass(jni, loader), loader_name, sizeof loader_name);
    generalize(name);
    const char *package_end = strrchr(loader_name, '.');
    snprintf(both, sizeof both, "%s from %s", name, package_end ? package_end + 1 : loader_name);
    if (has_been_seen(both))
        live_objects_add(&objects, jni, type,
                         allocation_table_add(&classes, both, jvmti_stack_to_site(jni), 1, 1), 1);
}

void class_loads_switch(JNIEnv *jni, bool on)
{
    if (on != counting) {
        jvmti_env_callbacks()->ClassLoad = on_load;
        counting = jvmti_env_enable(JVMTI_EVENT_CLASS_LOAD, on) && on;
    }
    if (counting) {
        allocation_table_start(&classes, true);
        live_objects_check(&objects, jni, count_get(&totals->marked_ns));
        live_objects_count(&objects, jni, UINT64_MAX);
    } else {
        allocation_table_stop(&classes);
        live_objects_clear(&objects, jni);
    }
}

static void rename_column(struct column *columns, const char *key, struct column column)
{
    columns[table_find_column(&classes.table, key)] = column;
}

const struct table *class_loads_init(const struct gc_totals *the_totals)
{
    static struct column columns[MAX_COLUMNS];
    static struct table table;
    totals = the_totals;
    objects.table = &classes;
    objects.least_weight = 1;
    allocation_table_init(&classes, frames_store());
    table = classes.table;
    memcpy(columns, table.columns, table.column_count * sizeof *columns);
    rename_column(
        columns, "type",
        (struct column){
            .key = "jvm.class",
            .label = "CLASS",
            .priority = 1,
            .help = "The class's name, with * for a number in it, and the class of its loader."});
    rename_column(
        columns, "live_bytes",
        (struct column){.key = "jvm.classes",
                        .type = COLUMN_GAUGE,
                        .label = "LOADED",
                        .unit = "count",
                        .priority = 1,
                        .help = "How many of those defined under deep probes are still loaded."});
    rename_column(
        columns, "allocated_bytes",
        (struct column){.key = "jvm.definitions",
                        .type = COLUMN_COUNTER,
                        .label = "DEFINED",
                        .unit = "count",
                        .help = "How often such a class was defined, the first time aside."});
    table.columns = columns;
    table.default_sort = "jvm.classes";
    table.name = "jvm_classes";
    table.title = "Classes defined repeatedly";
    table.pane = "memory";
    return &table;
}
