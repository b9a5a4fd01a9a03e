/*
 * on_terminal SECONDS NEEDLE KEYS COMMAND...: runs a command on a 160x48 pty, and prints, one a
 * line, the ms until it first wrote NEEDLE; its CPU ms, and its bytes written, for each second of
 * the next SECONDS; its peak memory in MiB; and the slowest answer in ms to each of KEYS, pressed
 * in turn.
 */
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Reads until the time is up, or until the needle comes. Returns the bytes read. */
static size_t drain(int master, double for_ms, const char *needle)
{
    static char bytes[1 << 16];
    size_t total = 0;
    for (double left_ms, end_ms = clock_ms(CLOCK_MONOTONIC) + for_ms;
         (left_ms = end_ms - clock_ms(CLOCK_MONOTONIC)) > 0;) {
        if (poll(&(struct pollfd){master, POLLIN}, 1, (int)left_ms + 1) <= 0)
            continue;
        ssize_t got = read(master, bytes, sizeof bytes);
        if (got <= 0)
            exit(1);
        total += got;
        if (needle && memmem(bytes, got, needle, strlen(needle)))
            break;
    }
    return total;
}

static double peak_mib(pid_t pid)
{
    char text[128];
    double kib = 0;
    snprintf(text, sizeof text, "/proc/%d/status", pid);
    FILE *status = fopen(text, "re");
    while (status && fgets(text, sizeof text, status))
        if (strncmp(text, "VmHWM:", 6) == 0)
            kib = strtod(text + 6, NULL);
    if (status)
        fclose(status);
    return kib / 1024;
}

int main(int argc, char **argv)
{
    int master;
    clockid_t cpu;
    if (argc < 5)
        return 2;
    double seconds = strtod(argv[1], NULL), began_ms = clock_ms(CLOCK_MONOTONIC), slowest_ms = 0;
    pid_t pid = forkpty(&master, NULL, NULL, &(struct winsize){48, 160});
    if (pid == 0) {
        setenv("TERM", "xterm-256color", 1);
        execvp(argv[4], argv + 4);
        _exit(127);
    }
    drain(master, 10000, argv[2]);
    printf("%.2f\n", clock_ms(CLOCK_MONOTONIC) - began_ms);

    /* Past the start, and half-way between two refreshes. */
    drain(master, seconds > 0 ? 1500 : 100, NULL);
    clock_getcpuclockid(pid, &cpu);
    double cpu_ms = clock_ms(cpu), bytes = (double)drain(master, 1000 * seconds, NULL);
    printf("%.3f\n%.0f\n%.2f\n", (clock_ms(cpu) - cpu_ms) / seconds, bytes / seconds,
           peak_mib(pid));

    for (const char *key = argv[3]; *key; key++) {
        began_ms = clock_ms(CLOCK_MONOTONIC);
        if (write(master, key, 1) != 1)
            return 1;
        drain(master, 2000, "");
        double answer_ms = clock_ms(CLOCK_MONOTONIC) - began_ms;
        slowest_ms = answer_ms > slowest_ms ? answer_ms : slowest_ms;
        drain(master, 40, NULL);
    }
    printf("%.2f\n", slowest_ms);
    kill(pid, SIGKILL);
    return waitpid(pid, NULL, 0) != pid;
}
