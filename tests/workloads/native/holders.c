/* Scenes in which one function makes other threads wait. The amount is how often. */
#include "tests/workloads/native/common.h"

#define NOINLINE __attribute__((noinline))

enum { VICTIMS = 3, HOLD_US = 120000 };

struct shelf {
    pthread_mutex_t mutex;
    long items;
};

static struct shelf *books, *tools;
static pthread_rwlock_t catalog = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t restocked = PTHREAD_COND_INITIALIZER;
static pthread_t victims[VICTIMS];
static atomic_int arrived;
static _Atomic uint64_t victims_began_ns, caused_ns;

/* Only its two callers show it to be a wrapper. */
NOINLINE static struct shelf *set_up(void)
{
    struct shelf *shelf = calloc(1, sizeof *shelf);
    if (!shelf || pthread_mutex_init(&shelf->mutex, NULL) != 0)
        abort();
    return shelf;
}

NOINLINE static void open_library(void)
{
    books = set_up();
}

NOINLINE static void open_workshop(void)
{
    tools = set_up();
}

NOINLINE static void shelf_lock(struct shelf *shelf)
{
    if (pthread_mutex_lock(&shelf->mutex) != 0)
        abort();
}

NOINLINE static void shelf_unlock(struct shelf *shelf)
{
    if (pthread_mutex_unlock(&shelf->mutex) != 0)
        abort();
}

static void arrive(void)
{
    victims_began_ns += now_ns();
    arrived++;
}

NOINLINE static void *borrow_book(void *unused)
{
    arrive();
    shelf_lock(books);
    books->items++;
    shelf_unlock(books);
    return unused;
}

NOINLINE static void *add_to_catalog(void *unused)
{
    arrive();
    pthread_rwlock_wrlock(&catalog);
    pthread_rwlock_unlock(&catalog);
    return unused;
}

static void gather_victims(void *(*victim)(void *))
{
    arrived = 0;
    victims_began_ns = 0;
    for (int i = 0; i < VICTIMS; i++)
        victims[i] = spawn(victim, NULL);
    while (arrived < VICTIMS)
        usleep(100);
}

/* By the program's own clock: what the victims have waited by the end of a hold. */
static void time_hold(void)
{
    caused_ns += VICTIMS * now_ns() - victims_began_ns;
}

/* It ends in a jump to the wrapper, and so is on no stack at the release. */
NOINLINE static void take_inventory(void)
{
    shelf_lock(books);
    gather_victims(borrow_book);
    await_waiter(&books->mutex);
    usleep(HOLD_US);
    time_hold();
    shelf_unlock(books);
}

/* It is called through a pointer too, so only the place of its lock can name it. */
NOINLINE static void sort_by_title(void)
{
    pthread_mutex_lock(&books->mutex);
    gather_victims(borrow_book);
    await_waiter(&books->mutex);
    for (uint64_t end_ns = now_ns() + HOLD_US * UINT64_C(1000); now_ns() < end_ns;) {
    }
    time_hold();
    pthread_mutex_unlock(&books->mutex);
}

NOINLINE static void restock(void)
{
    shelf_lock(books);
    gather_victims(borrow_book);
    await_waiter(&books->mutex);
    usleep(HOLD_US);
    time_hold();
    pthread_cond_timedwait(&restocked, &books->mutex, &(struct timespec){.tv_sec = 1});
    shelf_unlock(books);
}

NOINLINE static void print_catalog(void)
{
    pthread_rwlock_rdlock(&catalog);
    gather_victims(add_to_catalog);
    usleep(HOLD_US);
    time_hold();
    pthread_rwlock_unlock(&catalog);
}

NOINLINE static void await_delivery(void)
{
    shelf_lock(books);
    gather_victims(borrow_book);
    SAY("holding");
    await_line();
    shelf_unlock(books);
}

NOINLINE static void count_forever(void)
{
    shelf_lock(books);
    gather_victims(borrow_book);
    SAY("holding");
    for (;;)
        __atomic_fetch_add(&tools->items, 1, __ATOMIC_RELAXED);
}

static void finish_round(void)
{
    for (int i = 0; i < VICTIMS; i++)
        pthread_join(victims[i], NULL);
}

static void (*volatile chosen)(void);

static void repeat(void)
{
    for (long round = 0; round < amount; round++) {
        if (chosen)
            chosen();
        else
            take_inventory();
        finish_round();
    }
    SAY("caused %llu", (unsigned long long)caused_ns);
}

#define SCENE(name, function)                                                                      \
    static void name(void)                                                                         \
    {                                                                                              \
        chosen = function;                                                                         \
        repeat();                                                                                  \
    }

SCENE(busy, sort_by_title)
SCENE(condition, restock)
SCENE(reader, print_catalog)

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {{"wrapped", repeat},
                                          {"busy", busy},
                                          {"condition", condition},
                                          {"reader", reader},
                                          {"endless", await_delivery},
                                          {"spinning", count_forever},
                                          {NULL}};
    open_library();
    open_workshop();
    cycle(&tools->mutex, 1);
    return play(scenes, argc, argv);
}
