#include "tests/support/test.h"

#include <ftw.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct deferred {
    void (*release)(void *);
    void *thing;
    struct deferred *next;
};

static struct deferred *deferred;
static char folder[32];
static char **saved_environment;

void *test_defer(void (*release)(void *), void *thing)
{
    struct deferred *entry = malloc(sizeof *entry);
    *entry = (struct deferred){release, thing, deferred};
    deferred = entry;
    return thing;
}

static void release_json(void *value)
{
    json_decref(value);
}

json_t *test_keep(json_t *value)
{
    return test_defer(release_json, value);
}

static int remove_entry(const char *path, const struct stat *info UNUSED, int type UNUSED,
                        struct FTW *walk UNUSED)
{
    remove(path);
    return 0;
}

int test_setup(void **state UNUSED)
{
    size_t count = 0;
    while (environ[count])
        count++;
    saved_environment = test_defer(free, calloc(count + 1, sizeof(char *)));
    for (size_t i = 0; i < count; i++)
        saved_environment[i] = textf("%s", environ[i]);

    snprintf(folder, sizeof folder, "/tmp/gctest-XXXXXX");
    if (!mkdtemp(folder))
        return -1;
    setenv("GCTOP_DIR", folder, 1);
    setenv("XDG_CONFIG_HOME", folder, 1);
    setenv("TMPDIR", folder, 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    signal(SIGPIPE, SIG_IGN);
    return 0;
}

int test_teardown(void **state UNUSED)
{
    clearenv();
    for (char **entry = saved_environment; *entry; entry++) {
        char *value = *entry;
        const char *name = strsep(&value, "=");
        setenv(name, value ? value : "", 1);
    }
    while (deferred) {
        struct deferred *entry = deferred;
        deferred = entry->next;
        entry->release(entry->thing);
        free(entry);
    }
    return nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void test_choose(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (getenv("TEST"))
        cmocka_set_test_filter(getenv("TEST"));
}

double test_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void test_pause(double deadline, const char *what, const char *file, int line)
{
    if (test_now() > deadline) {
        print_error("gave up waiting for: %s\n", what);
        _fail(file, line);
    }
    usleep(20000);
}

void test_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    fprintf(stderr, "\"%s\" should %sbe in:\n%s\n", part, wanted ? "" : "not ", text ? text : "");
    _fail(file, line);
}

void test_near(double value, double expected, double share, const char *file, int line)
{
    if (fabs(value - expected) <= fabs(expected) * share)
        return;
    print_error("%g is not within %g%% of %g\n", value, share * 100, expected);
    _fail(file, line);
}

static char *vtextf(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    return test_defer(free, text);
}

char *textf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vtextf(format, arguments);
    va_end(arguments);
    return text;
}

char *scratch(const char *name)
{
    return textf("%s/%s", folder, name);
}

char *built(const char *name)
{
    const char *build = getenv("GCTOP_BUILD");
    return textf("%s/%s", build ? build : (char *)test_defer(free, realpath("build", NULL)), name);
}

char *file_text(const char *path)
{
    char *text = NULL, block[65536];
    size_t size = 0, got;
    FILE *copy = open_memstream(&text, &size), *file = fopen(path, "re");
    while (file && (got = fread(block, 1, sizeof block, file)))
        fwrite(block, 1, got, copy);
    if (file)
        fclose(file);
    fclose(copy);
    return test_defer(free, text);
}

void file_write(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static json_t *load(const char *text, size_t size)
{
    json_error_t error;
    json_t *value = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
    if (!value)
        fail_msg("not JSON (%s): %.*s", error.text, (int)size, text);
    return test_keep(value);
}

json_t *parse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vtextf(format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return load(text, strlen(text));
}

json_t *parse_lines(const char *text)
{
    json_t *lines = test_keep(json_array());
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        json_array_append(lines, load(text, end - text));
    return lines;
}

json_t *at(json_t *value, const char *path)
{
    while (value && *path) {
        size_t length = strcspn(path, "/");
        if (json_is_array(value)) {
            long index = strtol(path, NULL, 10);
            value =
                json_array_get(value, index < 0 ? json_array_size(value) + index : (size_t)index);
        } else {
            value = json_object_getn(value, path, length);
        }
        path += length + (path[length] == '/');
    }
    return value;
}

static void fail_at(json_t *value, const char *path, const char *type)
{
    char *text = test_defer(free, json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
    fprintf(stderr, "no %s at %s in %.4000s\n", type, path, text ? text : "nothing");
    fail();
}

double number_at(json_t *value, const char *path)
{
    if (!json_is_number(at(value, path)))
        fail_at(value, path, "number");
    return json_number_value(at(value, path));
}

const char *string_at(json_t *value, const char *path)
{
    if (!json_is_string(at(value, path)))
        fail_at(value, path, "string");
    return json_string_value(at(value, path));
}

json_t *row_with(json_t *rows, const char *const *keys_and_values)
{
    size_t index;
    json_t *row;
    json_array_foreach (rows, index, row) {
        const char *const *pair = keys_and_values;
        for (; *pair; pair += 2) {
            const char *value = json_string_value(json_object_get(row, pair[0]));
            if (!value || strcmp(value, pair[1]) != 0)
                break;
        }
        if (!*pair)
            return row;
    }
    return NULL;
}
