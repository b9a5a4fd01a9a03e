/*
 * The program that the example runtime runs: a shop with two bugs. Its cart cache never forgets a
 * cart, and during a sale each clerk calls the payment service while holding one shelf's lock.
 *
 * usage: example [--processes COUNT] [--calm]
 * A sale starts every half minute, unless --calm is given, and on SIGUSR1.
 */
#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/example/process.h"

enum {
    CART_CACHE,
    ORDER_ROUTER,
    THUMBNAILER,
    FIRST_CLERK,
    FIRST_CUSTOMER = FIRST_CLERK + SCHEDULERS
};
enum { TICK_MS = 10, VISITS_A_TICK = 8, SHELVES = 16, SALE_SHELF = 7, PAYMENT_US = 1000 };
enum { WARM_UP_TICKS = 15, FIRST_SALE_TICK = 600, SALE_TICKS = 1200, TICKS_BETWEEN_SALES = 3000 };
/* Even a leak must end somewhere, in a demo that may be left running. */
enum { CACHE_LIMIT_BYTES = 128 << 20 };

static struct process *processes;
static gctop_mutex shelf_locks[SHELVES];
static uint64_t sold[SHELVES], price;
static gctop_row *shelf_rows[SHELVES];
static int sold_column;
static gctop_rwlock price_lock;
static atomic_bool on_sale;

#define make_list(self, root, length) make_list_at(self, root, length, GCTOP_HERE)

static void make_list_at(struct process *self, list *root, uint64_t length, const char *site)
{
    for (uint64_t i = 0; i < length; i++)
        heap_push(&self->heap, root, i, 0, site);
}

static void customer(struct process *self, uint64_t visit)
{
    gctop_rwlock_rdlock(&price_lock);
    make_list(self, &self->heap.scratch, 20 + (self->id + price) % 200);
    gctop_rwlock_unlock(&price_lock);
    make_list(self, &self->heap.state, 1 + self->id % 9);
    process_send(&processes[ORDER_ROUTER], visit);
    if (visit % 5 == 0) {
        self->heap.state = self->heap.scratch = 0;
        heap_hibernate(&self->heap);
    }
}

static void order_router(struct process *self, uint64_t order)
{
    if (order % 500 == 0)
        self->heap.state = 0;
    make_list(self, &self->heap.state, 8);
    make_list(self, &self->heap.scratch, 400);
    process_send(&processes[FIRST_CLERK + order % SCHEDULERS], order);
    process_send(&processes[CART_CACHE], order);
    if (order % 4 == 0)
        process_send(&processes[THUMBNAILER], order);
}

static void clerk(struct process *self, uint64_t order)
{
    bool sale = on_sale;
    size_t shelf = sale ? SALE_SHELF : order % SHELVES;
    gctop_mutex_lock(&shelf_locks[shelf]);
    make_list(self, &self->heap.scratch, 100 + sold[shelf]++ % 100);
    gctop_row_set(shelf_rows[shelf], sold_column, sold[shelf]);
    if (sale)
        usleep(PAYMENT_US);
    gctop_mutex_unlock(&shelf_locks[shelf]);
    if (order % 100 == 0) {
        gctop_rwlock_wrlock(&price_lock);
        price++;
        gctop_rwlock_unlock(&price_lock);
    }
}

static void cart_cache(struct process *self, uint64_t order)
{
    if (heap_bytes(&self->heap) > CACHE_LIMIT_BYTES) {
        self->heap.state = 0;
        heap_hibernate(&self->heap);
    }
    make_list(self, &self->heap.state, 10 + order % 10);
    make_list(self, &self->heap.scratch, 300);
}

static void thumbnailer(struct process *self, uint64_t order)
{
    if (order % 400 == 0)
        self->heap.state = 0;
    make_list(self, &self->heap.state, 2);
    heap_push(&self->heap, &self->heap.scratch, order, 96 << 10, GCTOP_HERE);
}

static void make_shelves(void)
{
    static const struct gctop_field items_sold = {
        .key = "example.sold", .label = "SOLD", .help = "Items sold from it", .counter = true};
    gctop_table *table = gctop_table_add("example_shelves", "Shelves", "heaps");
    sold_column = gctop_table_column(table, &items_sold);
    for (size_t i = 0; i < SHELVES; i++) {
        char id[16];
        snprintf(id, sizeof id, "shelf %zu", i);
        gctop_mutex_init(&shelf_locks[i], "inventory", id, NULL);
        shelf_rows[i] = gctop_row_add(table, id, i == SALE_SHELF ? "bargains" : "regular");
    }
}

static void open_shop(unsigned count)
{
    heap_explain();
    process_declare();
    gctop_rwlock_init(&price_lock, "price_table", "prices", NULL);
    make_shelves();
    if (!(processes = calloc(count, sizeof *processes)))
        err(1, "making %u processes", count);
    process_init(&processes[CART_CACHE], CART_CACHE, "cart_cache", cart_cache);
    process_init(&processes[ORDER_ROUTER], ORDER_ROUTER, "order_router", order_router);
    process_init(&processes[THUMBNAILER], THUMBNAILER, "thumbnailer", thumbnailer);
    for (unsigned id = FIRST_CLERK; id < count; id++)
        process_init(&processes[id], id, id < FIRST_CUSTOMER ? "clerk" : "customer",
                     id < FIRST_CUSTOMER ? clerk : customer);
}

static void serve(unsigned count)
{
    if (gctop_serve("example", "1.0", "shop") != 0)
        warnx("cannot make a socket for gctop");
    printf("shop open with %u processes\n", count);
}

static void set_sale(bool on)
{
    if (atomic_exchange(&on_sale, on) != on)
        puts(on ? "sale on" : "sale over");
}

static void trade(unsigned count, bool calm, const sigset_t *signals)
{
    uint64_t visit = 0, sale_ends = 0;
    for (uint64_t tick = 0;; tick++) {
        int signal = sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = TICK_MS * 1000000});
        if (signal == SIGINT || signal == SIGTERM)
            return;
        if (signal == SIGUSR1 || (!calm && tick % TICKS_BETWEEN_SALES == FIRST_SALE_TICK))
            sale_ends = tick + SALE_TICKS;
        set_sale(tick < sale_ends);
        /* A real runtime would serve at once. This gives the demo's first screen some figures. */
        if (tick == WARM_UP_TICKS)
            serve(count);
        for (int i = 0; i < VISITS_A_TICK; i++, visit++)
            process_send(&processes[FIRST_CUSTOMER + visit % (count - FIRST_CUSTOMER)], visit);
    }
}

static void close_shop(unsigned count)
{
    const struct process *largest = processes;
    for (const struct process *process = processes; process < processes + count; process++)
        if (heap_bytes(&process->heap) > heap_bytes(&largest->heap))
            largest = process;
    printf("shop closed; largest heap: %u %zu\n", largest->id, heap_bytes(&largest->heap));
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {.name = "processes", .has_arg = required_argument, .val = 'p'},
        {.name = "calm", .val = 'c'},
        {0}};
    long count = 1000;
    bool calm = false;
    for (int code; (code = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        count = code == 'p' ? strtol(optarg, NULL, 10) : count;
        calm |= code == 'c';
        if (code == '?' || count <= FIRST_CUSTOMER || count > 2000000)
            errx(2, "usage: example [--processes %d..2000000] [--calm]", FIRST_CUSTOMER + 1);
    }
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);

    open_shop(count);
    process_start_schedulers();
    trade(count, calm, &signals);
    process_stop_schedulers();
    close_shop(count);
    return 0;
}
