#include "tests/support/jvm.h"

#include <stdlib.h>
#include <string.h>

const char *jvm_java(void)
{
    static char path[4096] = "java";
    if (getenv("GCTOP_TEST_JDK"))
        snprintf(path, sizeof path, "%s/bin/java", getenv("GCTOP_TEST_JDK"));
    return path;
}

const char *jvm_classes(void)
{
    return built("tests/workloads/jvm");
}

int jvm_release(void)
{
    static int release;
    char command[4200], line[256] = "";
    if (release)
        return release;
    snprintf(command, sizeof command, "'%s' -version 2>&1", jvm_java());
    FILE *output = popen(command, "r");
    const char *quote = output && fgets(line, sizeof line, output) ? strchr(line, '"') : NULL;
    if (output)
        pclose(output);
    release = quote ? (int)strtol(quote + 1, NULL, 10) : 0;
    return release = release == 1 ? 8 : release;
}

int jvm_run_tests(const struct jvm_test *tests, size_t count)
{
    struct CMUnitTest chosen[64];
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (jvm_release() >= tests[i].from && (!tests[i].to || jvm_release() <= tests[i].to))
            chosen[used++] = tests[i].test;
    test_choose();
    return _cmocka_run_group_tests("jvm", chosen, used, NULL, NULL);
}

const char *jvm_command(const char *before, const char *flags)
{
    return textf("exec %s '%s' -cp '%s' -Xms64m -Xmx64m -XX:TieredStopAtLevel=1 %s Lab", before,
                 jvm_java(), jvm_classes(), flags);
}

struct child *jvm_start_as(const char *before, const char *flags)
{
    struct child *lab = START("sh", "-c", jvm_command(before, flags));
    child_expect(lab, "ready");
    return lab;
}

struct child *jvm_start(const char *flags)
{
    return jvm_start_as("", flags);
}

const char *jvm_do(struct child *lab, const char *word)
{
    child_send(lab, word);
    return child_expect(lab, textf("did %s ", word));
}

struct client *jvm_watch(struct child *lab)
{
    struct result attach = RUN(built("libexec/gctop/attach-jvm"), child_pid(lab));
    assert_string_equal(attach.err, "");
    assert_int_equal(attach.status, 0);
    struct client *client = client_connect(lab->pid);
    UNTIL(ROW(client_poll(client, "{}"), "threads", "name", "main"));
    return client;
}

const char *jvm_site(const char *method, const char *comment)
{
    const char *source = file_text("tests/workloads/jvm/Lab.java");
    const char *found = strstr(source, textf("// %s\n", comment));
    int line = 1;
    assert_non_null(found);
    for (; source < found; source++)
        line += *source == '\n';
    return textf("Lab.%s(Lab.java:%d)", method, line);
}

double jvm_gauge(json_t *snapshot, const char *name)
{
    return number_at(ROW(snapshot, "gauges", "name", name), "value");
}

void jvm_await_rest(struct client *client)
{
    double counted_ns = -1, earlier_ns;
    do {
        earlier_ns = counted_ns;
        counted_ns = number_at(client_poll(client, "{'passive':true}"), "about/locks/counted_ns");
    } while (counted_ns != earlier_ns);
}

const char *jvm_note(json_t *snapshot, const char *table)
{
    const char *note = json_string_value(at(snapshot, textf("about/%s/note", table)));
    return note ? note : "";
}

const char *jvm_tool(const char *name)
{
    return getenv("GCTOP_TEST_JDK") ? textf("%s/bin/%s", getenv("GCTOP_TEST_JDK"), name) : name;
}

json_t *jvm_row_containing(json_t *snapshot, const char *table, const char *key, const char *text)
{
    json_t *row;
    size_t i;
    json_array_foreach (at(snapshot, table), i, row)
        if (json_is_string(json_object_get(row, key)) &&
            strstr(json_string_value(json_object_get(row, key)), text))
            return row;
    return NULL;
}
