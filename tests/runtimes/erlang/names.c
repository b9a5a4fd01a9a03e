/* Who a process is, how a filter reaches it, and how processes add up. */
#include <string.h>

#include "src/runtimes/runtime.h"
#include "tests/runtimes/erlang/node.h"

extern const struct runtime erlang_runtime;

static json_t *await_match(struct client *client, const char *filter, int count)
{
    const char *poll = textf("{'select':[{'table':'heaps','limit':5,'filter':'%s'}]}", filter);
    json_t *snapshot;
    UNTIL(json_number_value(
              at(snapshot = client_poll(client, "%s", poll), "about/heaps/matched")) == count &&
          at(snapshot, "heaps/0/name"));
    return snapshot;
}

static void a_filter_reaches_every_kind_of_name_on_a_large_node(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    node_eval(node, "Named = fun(K, V) -> fun() -> put(K, V), lab:idle() end end, lab:crowd(2500), "
                    "global:register_name({cart, 17}, spawn(lab, idle, [])), "
                    "proc_lib:spawn(Named('$process_label', {session, <<\"ann\">>})), "
                    "proc_lib:spawn(Named(process_name, {rabbit_amqqueue_process, {resource, "
                    "<<\"eu\">>, queue, <<\"mail\">>}})), "
                    "[proc_lib:spawn(lab, init, [x]) || _ <- lists:seq(1, 7)], ok");
    struct client *client = client_connect(node->pid);
    assert_string_equal(string_at(await_match(client, "CART,17", 1), "heaps/0/name"),
                        "{cart,17} (global)");
    assert_string_equal(string_at(await_match(client, "{session", 1), "heaps/0/name"),
                        "{session,<<\"ann\">>}");
    assert_string_equal(string_at(await_match(client, "queue mail", 1), "heaps/0/name"),
                        "queue mail in eu");
    assert_string_equal(string_at(await_match(client, "lab:init", 7), "heaps/4/name"),
                        "lab:init/1");
    assert_int_equal(json_array_size(at(await_match(client, "lab:idle", 2501), "heaps")), 5);

    json_t *nothing = client_poll(client, "{'select':[{'table':'heaps','filter':'no such'}]}");
    assert_int_equal(number_at(nothing, "about/heaps/matched"), 0);
    const char *note = string_at(nothing, "about/heaps/note");
    assert_true(strstr(note, "Searched pids, names") || strstr(note, "Names read for"));
}

static double sum_of(struct child *node, const char *item)
{
    return node_number(node,
                       textf("lists:sum([element(2, process_info(P, %s)) || P <- Workers])", item));
}

static void groups_equal_the_sums_of_their_members(void **state UNUSED)
{
    const char *poll =
        "{'select':[{'table':'heaps','group':'name'},{'table':'heaps','group':'parent'},"
        "{'table':'heaps','group':'application'}]}";
    struct child *node = NODE_RUN(NULL);
    node_eval(
        node,
        "register(boss, self()), lab:crowd(3000), "
        "Workers = [proc_lib:spawn(lab, init, [lists:seq(1, 20000)]) || _ <- lists:seq(1, 40)], "
        "[begin lab:sync(P), P ! unread end || P <- Workers], ok");
    struct client *client = client_connect(node->pid);
    json_t *snapshot, *group;
    UNTIL(json_number_value(at(group = ROW(snapshot = client_poll(client, "%s", poll),
                                           "heaps_by_name", "id", "lab:init/1"),
                               "members")) == 40 &&
          !ROW(snapshot, "heaps_by_name", "id", "(not named yet)"));
    assert_string_equal(string_at(snapshot, "heaps_by_name/0/id"), "lab:init/1");
    assert_int_equal(number_at(group, "heap_bytes"), 8 * sum_of(node, "total_heap_size"));
    assert_int_equal(number_at(group, "beam.mailbox"), 40);
    assert_near(number_at(group, "beam.reductions"), sum_of(node, "reductions"), 0.5);
    assert_string_equal(string_at(group, "beam.parent"), "boss");
    assert_int_equal(number_at(ROW(snapshot, "heaps_by_parent", "id", "boss"), "members"),
                     node_number(node, "length([P || P <- processes() -- [whereis(gctop_root)], "
                                       "process_info(P, parent) =:= {parent, self()}])"));
    assert_int_equal(
        number_at(ROW(snapshot, "heaps_by_application", "id", "kernel"), "members"),
        node_number(
            node,
            "length([P || P <- processes(), application:get_application(P) =:= {ok, kernel}])"));

    /* A group's reductions stay when its members go. */
    double reductions = number_at(group, "beam.reductions");
    node_eval(node, "[exit(P, kill) || P <- tl(Workers)], ok");
    UNTIL(
        number_at(group = ROW(client_poll(client, "%s", poll), "heaps_by_name", "id", "lab:init/1"),
                  "members") == 1);
    assert_true(number_at(group, "beam.reductions") >= reductions);

    struct result batch =
        RUN(GCTOP, "-b", "-n", "1", "--pane", "heaps", "--group", "heaps.name", child_pid(node));
    assert_contains(batch.out, "lab:idle/0");
}

static void a_detail_places_the_process_and_counts_each_binary_once(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    const char *id = node_eval(node, "B = binary:copy(<<1>>, 1000000), P = lab:named(holder, fun() "
                                     "-> link(whereis(kernel_sup)), "
                                     "ets:new(copier, [named_table]), ets:insert(copier, {k, B}), "
                                     "[ets:lookup(copier, k) || _ <- lists:seq(1, 100)] end)");
    struct client *client = client_connect(node->pid);
    const char *poll = "{'detail':{'table':'heaps','id':'%s'},'select':[]}";
    json_t *fields;
    UNTIL((fields = at(client_poll(client, poll, id), "detail/fields")));
    assert_contains(string_at(fields, "binaries"), "1000000 bytes in 1,");
    assert_contains(string_at(fields, "links"), "kernel_sup <");

    id = node_eval(node, "whereis(global_name_server)");
    UNTIL((fields = at(client_poll(client, poll, id), "detail/fields")));
    assert_string_equal(string_at(fields, "application"), "kernel");
    assert_contains(string_at(fields, "supervisor"), "kernel_sup <");
}

/* The sweep skips the idle while the VM's counts show that none of them has run. */
static void a_change_among_the_idle_is_in_the_next_ranking(void **state UNUSED)
{
    const char *poll = "{'select':[{'table':'heaps','limit':1,'sort':'%s'}]}";
    struct child *node = NODE_RUN(NULL);
    node_eval(
        node,
        "lab:crowd(8000), [lab:named(N, fun() -> ok end) || N <- [mailed, sent]], lab:crowd(8000), "
        "Big = lab:named(sender, fun() -> lists:seq(1, 400000) end), ok");
    struct client *client = client_connect(node->pid);
    for (int round = 0; round < 6; round++)
        poll_fresh(client, "heaps", textf(poll, "heap_bytes"));
    node_eval(node, "[mailed ! N || N <- lists:seq(1, 3000)], lab:sync(mailed)");
    json_t *snapshot = poll_fresh(client, "heaps", textf(poll, "beam.mailbox"));
    assert_string_equal(string_at(snapshot, "heaps/0/name"), "mailed");
    node_eval(node, "sent ! lists:seq(1, 2000000), lab:sync(sent), garbage_collect()");
    snapshot = poll_fresh(client, "heaps", textf(poll, "beam.mailbox"));
    assert_true(number_at(snapshot, "about/heaps/sums/heap_bytes") >
                16 * 2000000 + 16000 * 233 * 8);
}

static void a_node_is_found_by_its_name(void **state UNUSED)
{
    epmd_start();
    const char *name = textf("lab%s", free_port());
    struct child *node = node_start(NULL, ARGV("-name", textf("%s@127.0.0.1", name), "-start_epmd",
                                               "false", "-kernel", "inet_dist_use_interface",
                                               "{127,0,0,1}", "-setcookie", COOKIE));
    char found[MAX_NAME_BYTES];
    assert_true(erlang_runtime.identify(node->pid, found));
    assert_string_equal(found, textf("%s@127.0.0.1", name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_filter_reaches_every_kind_of_name_on_a_large_node),
        TEST(groups_equal_the_sums_of_their_members),
        TEST(a_detail_places_the_process_and_counts_each_binary_once),
        TEST(a_change_among_the_idle_is_in_the_next_ranking),
        TEST(a_node_is_found_by_its_name),
    };
    return RUN_TESTS(tests);
}
