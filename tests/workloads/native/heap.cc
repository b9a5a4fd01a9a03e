// Each line of input is a command that allocates a known amount. It answers "done".
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define NOINLINE __attribute__((noinline))

struct Record {
    char text[200];
};

struct alignas(128) Page {
    char bytes[4096];
};

static void *volatile latest;
static std::vector<void *> kept;

NOINLINE static void *checked_alloc(size_t size)
{
    void *block = std::malloc(size);
    if (!block)
        std::abort();
    return latest = block;
}

// 400 MB each, all freed.
NOINLINE static void churn_small()
{
    for (int i = 0; i < 4000000; i++)
        std::free(checked_alloc(100));
}

NOINLINE static void churn_large()
{
    for (int i = 0; i < 1000; i++)
        std::free(latest = std::calloc(400, 1000));
}

NOINLINE static void churn_objects()
{
    for (int i = 0; i < 2000000; i++)
        delete static_cast<Record *>(latest = new Record);
}

NOINLINE static void churn_aligned()
{
    for (int i = 0; i < 400000000 / 8192; i++) {
        void *block = nullptr;
        if (posix_memalign(&block, 64, 4096) == 0)
            std::free(latest = block);
        delete static_cast<Page *>(latest = new Page);
    }
}

NOINLINE static void churn_resized()
{
    for (int i = 0; i < 100000; i++)
        std::free(latest = std::realloc(latest = std::malloc(1000), 3000));
}

// 400 MB, never touched.
NOINLINE static void keep_buffers()
{
    for (int i = 0; i < 4000; i++)
        kept.push_back(checked_alloc(100000));
}

static void churn()
{
    std::thread other(churn_objects);
    churn_small();
    churn_large();
    churn_aligned();
    churn_resized();
    other.join();
}

static void release()
{
    std::thread([] {
        for (void *block : kept)
            std::free(block);
    }).join();
    kept.clear();
}

static void fork_children()
{
    std::thread other(churn_objects);
    for (int i = 0; i < 20; i++) {
        int status = 1;
        if (fork() == 0) {
            for (void *block : kept)
                std::free(block);
            std::free(checked_alloc(1 << 20));
            _exit(0);
        }
        if (wait(&status) < 0 || status)
            std::abort();
    }
    other.join();
}

int main()
{
    static const struct {
        const char *line;
        void (*run)();
    } commands[] = {{"churn\n", churn},
                    {"keep\n", keep_buffers},
                    {"release\n", release},
                    {"fork\n", fork_children}};
    char line[32] = "";
    do {
        for (const auto &command : commands)
            if (std::strcmp(line, command.line) == 0)
                command.run();
        std::puts(*line ? "done" : "ready");
        std::fflush(stdout);
    } while (std::fgets(line, sizeof line, stdin));
}
