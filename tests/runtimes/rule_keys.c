/* Holds the keys that each runtime's rules read against what its real agent sends. */
#include <string.h>

#include "src/advice/rule_context.h"
#include "src/runtimes/runtimes.h"
#include "tests/support/steady.h"

/* The first key that must be there and is not, or NULL. */
static const char *missing_key(const struct rule_set *rules, json_t *sample)
{
    json_t *columns = at(sample, "target/columns");
    for (const struct rule_key *key = rules->keys; key < rules->keys + rules->key_count; key++) {
        const char *rate = strstr(key->key, "_per_s");
        const char *declared = rate ? textf("%.*s", (int)(rate - key->key), key->key) : key->key;
        const char *table =
            key->declared ? key->declared
            : key->table < TABLE_AGENT
                ? table_builtin(table_builtin(key->table)->family)->name
                : string_at(sample, textf("target/tables/%d/name", key->table - TABLE_AGENT));
        if (!key->optional &&
            !(key->table == TABLE_GAUGES
                  ? ROW(sample, "gauges", "name", key->key)
                  : row_with(columns, (const char *[]){"table", table, "key", declared, NULL})))
            return key->key;
    }
    return NULL;
}

static void its_agent_has_every_key(void **state)
{
    const struct steady *steady = *state;
    const struct rule_set *rules = runtimes_rules(steady->runtime);
    struct child *host = steady_start(steady, ARGV(GCTOP, "run", "--"));
    const char *missing = NULL;
    assert_in_range(rules->key_count, 1, MAX_RULE_KEYS);
    /* Some gauges come with the first collection, or the first sweep. */
    for (double deadline = test_now() + 30; test_now() < deadline;) {
        json_t *samples = parse_lines(RUN(GCTOP, BATCH, "-n", "5", "--deep", child_pid(host)).out);
        if (!(missing = missing_key(rules, at(samples, "-1"))))
            return;
    }
    fail_msg("the agent has no %s", missing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STEADY_TEST(its_agent_has_every_key, AGENT_ERLANG, "erlang"),
        STEADY_TEST(its_agent_has_every_key, AGENT_RUBY, "ruby"),
        STEADY_TEST(its_agent_has_every_key, AGENT_JVM, "jvm"),
    };
    return RUN_TESTS(tests);
}
