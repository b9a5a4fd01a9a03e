#include "runtime/outside/symbols/demangle.h"
#include "tests/support/test.h"

static void names_are_short_and_keep_their_scopes(void **state UNUSED)
{
    static const char *const cases[][2] = {
        {"plain_c.part.0", "plain_c.part.0"},
        {"put<std::pair<int, int> >", "put"},
        {"_ZN2db8table_muE", "db::table_mu"},
        {"_ZNK2db6BucketIiE3getEi", "db::Bucket::get"},
        {"_ZN12_GLOBAL__N_14workEv.cold", "work"},
        {"_Z4findIiESt4pairIT_jES1_", "find"},
        {"_ZZ4mainENKUlvE_clEv", "main::{lambda#1}::operator()"},
        {"_ZZN2db4openEvE4once", "db::open::once"},
        {"_ZN3LoglsEi", "Log::operator<<"},
        {"_ZN3LoglsIiEERS_T_", "Log::operator<<"},
        {"_ZN4PoolnwEm", "Pool::operator new"},
        {"_ZN4Pool4nameB5cxx11Ev", "Pool::name"},
        {"sem_wait@@GLIBC_2.34", "sem_wait"},
        {"_ZN6ledger6append17hebb924d07b9a94adE", "ledger::append"},
        {"_ZN48_$LT$db..Pool$LT$T$GT$$u20$as$u20$core..Drop$GT$4drop17h0123456789abcdefE",
         "db::Pool::drop"},
        {"_RNvMNtNtNtNtCsjrHSEGnQ3l9_3std3sys4sync5mutex5futexNtB2_5Mutex14lock_contended",
         "std::sys::sync::mutex::futex::Mutex::lock_contended"},
        {"_RINvCs1_2db3putmE", "db::put"},
        {"_Znonsense", "_Znonsense"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char name[64];
        demangle(cases[i][0], name, sizeof name);
        assert_string_equal(name, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(names_are_short_and_keep_their_scopes),
    };
    return RUN_TESTS(tests);
}
