// Holds a mutex and a shared mutex of gctop.hpp, with a thread waiting for each, until its input
// ends.
#include <gctop.hpp>

#include <cstdio>
#include <mutex>
#include <thread>

namespace
{

void append(gctop::mutex *journal)
{
    std::lock_guard<gctop::mutex> guard(*journal);
}

void search(gctop::shared_mutex *index)
{
    gctop::shared_guard guard(*index);
}

void rotate(std::thread *threads, gctop::mutex *journal, gctop::shared_mutex *index)
{
    gctop::lock_guard<gctop::mutex> journal_guard(*journal);
    gctop::lock_guard<gctop::shared_mutex> index_guard(*index);
    threads[0] = std::thread(append, journal);
    threads[1] = std::thread(search, index);
    while (std::getchar() != EOF) {
    }
}

} // namespace

int main() // NOLINT(bugprone-exception-escape): a failure should end the test.
{
    gctop::mutex journal("journal", "main");
    gctop::shared_mutex index("index");
    std::thread threads[2];
    gctop_serve("test", "1", nullptr);
    rotate(threads, &journal, &index);
    for (std::thread &thread : threads)
        thread.join();
    return std::unique_lock<gctop::mutex>(journal, std::try_to_lock) ? 0 : 1;
}
