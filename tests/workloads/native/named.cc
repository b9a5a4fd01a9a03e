// One hot and one cold static lock, a shared one, and a class of locks on the heap.
#include <chrono>
#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

namespace db
{
std::mutex table_mu, config_mu;
std::shared_mutex index_mu;
int hot_line, bucket_line;
long rows;

inline void update_row()
{
    hot_line = __LINE__ + 1;
    std::lock_guard<std::mutex> guard(table_mu);
    rows++;
}

template <typename Value> struct Bucket {
    std::mutex mu;
    Value value;

    void put(Value given)
    {
        bucket_line = __LINE__ + 1;
        std::unique_lock<std::mutex> guard(mu);
        value = given;
    }
};
// Neither is destroyed in a way that pthreads can see, and the second takes the first's place.
struct Cursor {
    std::mutex mu;
    std::shared_mutex rows_mu;

    void advance()
    {
        std::lock_guard guard(mu);
        std::unique_lock writing(rows_mu);
    }
};

struct Journal {
    std::mutex mu;
    std::shared_mutex rows_mu;

    void append()
    {
        std::lock_guard guard(mu);
        std::shared_lock reading(rows_mu);
    }
};
} // namespace db

static void update_rows(int count)
{
    for (int i = 0; i < count; i++)
        db::update_row();
}

// Each round is one certain collision: the holder stays until the other thread is about to sleep.
static void collide(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        db::table_mu.lock();
        std::thread other(update_rows, 1);
        while (__atomic_load_n(&db::table_mu.native_handle()->__data.__lock, __ATOMIC_RELAXED) != 2)
            std::this_thread::yield();
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        db::table_mu.unlock();
        other.join();
    }
}

static void reuse_address()
{
    void *place = ::operator new(sizeof(db::Cursor));
    (new (place) db::Cursor)->advance();
    auto *journal = new (place) db::Journal;
    for (int i = 0; i < 5; i++)
        journal->append();
    ::operator delete(place);
}

int main()
{
    collide(10);
    std::thread first(update_rows, 50000), second(update_rows, 50000);
    first.join();
    second.join();
    for (int i = 0; i < 7; i++) {
        std::scoped_lock guard(db::config_mu);
        std::shared_lock reading(db::index_mu);
    }
    std::unique_lock writing(db::index_mu);
    std::vector<db::Bucket<int>> buckets(10000);
    for (auto &bucket : buckets)
        bucket.put(1);
    reuse_address();
    std::printf("lines %d %d\nready\n", db::hot_line, db::bucket_line);
    std::fflush(stdout);
    while (std::getchar() != EOF) {
    }
}
