/* Interned stacks: their identity, their site and their bounds. */
#include "runtime/probe/profiles/stack_store.h"

#include <pthread.h>

#include "tests/support/test.h"

static const char *const library[] = {"std::", "*/gems/", NULL};
static struct stack_store store = {.library = library};

#define FRAMES(...) (const char *[]){__VA_ARGS__}, LENGTH(((const char *[]){__VA_ARGS__}))

static const char *site_of(const char *const *frames, size_t depth, const char *site)
{
    return stack_store_site(&store, stack_store_intern_texts(&store, frames, depth, site));
}

static void the_site_is_the_first_frame_of_the_users_own(void **state UNUSED)
{
    assert_string_equal(site_of(FRAMES("std::lock", "take (/x/gems/p.rb:1)", "Put", "main"), NULL),
                        "Put");
    assert_string_equal(site_of(FRAMES("std::wait", "std::thread"), NULL), "std::wait");
    assert_string_equal(site_of(FRAMES("a.b.Lab.run", "main"), "Lab.run"), "Lab.run");
    assert_null(site_of(NULL, 0, NULL));
    uint32_t frames[] = {stack_store_frame(&store, "read", true),
                         stack_store_frame(&store, "Load", false)};
    assert_string_equal(stack_store_site(&store, stack_store_intern(&store, frames, 2, NO_FRAME)),
                        "Load");
    stack_store_free(&store);
}

static uint32_t numbered_stack(unsigned number, size_t depth)
{
    uint32_t frames[100];
    char text[32];
    for (size_t i = 0; i < depth; i++) {
        snprintf(text, sizeof text, "f%zu.%u", i,
                 i == 1 || i == depth - 1   ? number % 150
                 : i == 2 || i == depth - 2 ? number / 150
                                            : 0);
        frames[i] = stack_store_frame(&store, text, false);
    }
    return stack_store_intern(&store, frames, depth, NO_FRAME);
}

static void *intern_many(void *stacks)
{
    for (unsigned i = 0; i < 1000; i++)
        ((uint32_t *)stacks)[i] = numbered_stack(i, 20);
    return NULL;
}

static void threads_agree_on_the_numbers_and_stores_on_the_hashes(void **state UNUSED)
{
    static uint32_t mine[1000], theirs[1000];
    const char *frames[MAX_STACK_DEPTH];
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, intern_many, theirs), 0);
    intern_many(mine);
    pthread_join(thread, NULL);
    assert_memory_equal(mine, theirs, sizeof mine);
    assert_int_equal(stack_store_texts(&store, mine[151], frames), 20);
    assert_string_equal(frames[1], "f1.1");
    uint64_t hash = stack_store_hash(&store, mine[999]);
    assert_true(hash != stack_store_hash(&store, mine[998]));
    stack_store_free(&store);
    assert_int_equal(stack_store_hash(&store, numbered_stack(999, 20)), hash);
    assert_int_equal(stack_store_texts(&store, numbered_stack(0, 100), frames), MAX_STACK_DEPTH);
    stack_store_free(&store);
}

static void a_filling_store_cuts_stacks_then_drops_them_and_says_so(void **state UNUSED)
{
    const char *frames[MAX_STACK_DEPTH];
    unsigned number = 0;
    uint32_t first = numbered_stack(number++, 64), stack = first;
    while (!count_get(&store.shortened))
        stack = numbered_stack(number++, 64);
    assert_int_equal(stack_store_texts(&store, stack, frames), 4);
    assert_string_equal(stack_store_site(&store, stack), "f0.0");
    while (!count_get(&store.dropped))
        stack = numbered_stack(number++, 8);
    assert_int_equal(stack, NO_STACK);
    assert_int_equal(numbered_stack(0, 64), first);
    struct about about = {0};
    stack_store_describe(&store, &about);
    assert_int_equal(about.dropped, 1);
    assert_contains(about.note, "too many different stacks");
    stack_store_free(&store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_site_is_the_first_frame_of_the_users_own),
        TEST(threads_agree_on_the_numbers_and_stores_on_the_hashes),
        TEST(a_filling_store_cuts_stacks_then_drops_them_and_says_so),
    };
    return RUN_TESTS(tests);
}
