/* What a name keeps when it is cut. */
#include <locale.h>
#include <string.h>

#include "tests/support/seeded.h"
#include "tests/support/test.h"
#include "ui/format/name.h"

static void the_function_and_the_line_go_last(void **state UNUSED)
{
    // clang-format off
    static const struct {
        const char *name;
        int width;
        const char *cut;
    } cases[] = {
        {"org.shop.pool.ObjectPool.borrow(ObjectPool.java:71)", 38, "ObjectPool.borrow(ObjectPool.java:71)"},
        {"org.shop.pool.ObjectPool.borrow(ObjectPool.java:71)", 24, "ObjectPool.borrow:71"},
        {"org.shop.pool.ObjectPool.borrow(ObjectPool.java:71)", 12, "borrow:71"},
        {"shop::Store<int, std::vector<int> >::Put(int) (src/db/store.cc:71)", 24, "Store::Put (store.cc:71)"},
        {"/srv/lib/shop/store.rb:12:in 'Shop::Store#put'", 14, "Store#put:12"},
        {"shop_queue:handle_call/3 (shop_queue.erl:120)", 20, "handle_call/3:120"},
        {"pthread_cond_wait+0x1f (libc.so.6)", 24, "pthread_cond_wait+0x1f"},
        {"Store::Sweep long_file_name.cc:22 0x560ba3e8beb0", 20, "Store::Sweep:22"},
        {"start_thread libc.so.6+0x891f4", 20, "start_thread"},
        {"Mutex lib/shop/store.rb:12", 18, "Mutex store.rb:12"},
        {"mariadbd+0x7ce4e8", 14, "mariadbd+0x7c…"},
        {"a/long/path/to/file.c:12", 14, "to/file.c:12"},
        {"puma: cluster worker 3", 16, "puma: c…worker 3"},
        {"queue orders.eu.failed.retry", 20, "queue ord…iled.retry"},
        {"<0.123.0>", 9, "<0.123.0>"},
    };
    // clang-format on
    char out[TEXT_BYTES];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        name_fit(out, cases[i].name, cases[i].width);
        assert_string_equal(out, cases[i].cut);
    }
}

static void any_text_fits_its_width(void **state UNUSED)
{
    static const char *const pieces[] = {"(",   ")",     "<", ">",   "::", ".",
                                         ":12", ":in '", "/", "+0x", " (", "a.c"};
    seeded_start();
    for (int round = 0; round < 20000; round++) {
        char name[512] = "", part[24], out[TEXT_BYTES];
        for (long count = seeded_below(12); count > 0; count--) {
            seeded_text(part, sizeof part);
            snprintf(name + strlen(name), sizeof name - strlen(name), "%s%s",
                     seeded_below(3) ? "ab" : part,
                     pieces[seeded_below(sizeof pieces / sizeof *pieces)]);
        }
        int width = (int)seeded_below(40), cells = name_fit(out, name, width);
        assert_in_range(cells, 0, width);
        assert_int_equal(text_width(out), cells);
        assert_null(strchr(out, '\033'));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(the_function_and_the_line_go_last),
                                       TEST(any_text_fits_its_width)};
    setlocale(LC_CTYPE, "C.UTF-8");
    return RUN_TESTS(tests);
}
