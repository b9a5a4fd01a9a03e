#include "ui/cli/ending_signals.h"

#include <unistd.h>

#include "src/base/problem.h"

static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};

static struct {
    uv_async_t wake_up;
    void (*received)(void *context, int number);
    struct sigaction before[LENGTH(numbers)];
    volatile sig_atomic_t latest;
} signals;

static void on_alarm(int number)
{
    (void)number;
    alarm(1);
}

static void on_signal(int number)
{
    int saved_errno = errno;
    signals.latest = number;
    alarm(1);
    // NOLINTNEXTLINE(bugprone-signal-handler): libuv documents it as safe here.
    uv_async_send(&signals.wake_up);
    errno = saved_errno;
}

static void on_wake_up(uv_async_t *handle)
{
    /* After Ctrl-C a report may well wait for a pager. */
    if (signals.latest == SIGINT)
        alarm(0);
    signals.received(handle->data, signals.latest);
}

void ending_signals_start(uv_loop_t *loop, void (*received)(void *context, int number),
                          void *context)
{
    uv_async_init(loop, &signals.wake_up, on_wake_up);
    signals.wake_up.data = context;
    signals.received = received;
    /* With no SA_RESTART, so that it interrupts. */
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        sigaction(numbers[i], NULL, &signals.before[i]);
        /* Under nohup, a hang-up is to be ignored. */
        if (numbers[i] != SIGHUP || signals.before[i].sa_handler != SIG_IGN)
            sigaction(numbers[i],
                      &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

void ending_signals_stop(void)
{
    for (size_t i = 0; i < LENGTH(numbers); i++)
        sigaction(numbers[i], &signals.before[i], NULL);
    uv_close((uv_handle_t *)&signals.wake_up, NULL);
}
