/* Programs that a test starts. Each has its own process group, which is killed as the test ends. */
#ifndef TESTS_SUPPORT_CHILD_H
#define TESTS_SUPPORT_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    int input;
    const char *out_path, *err_path;
    size_t expected; /* how much of its output child_expect has passed */
    bool ended;
    int status; /* as a shell gives it: 128 + N for signal N */
};

struct result {
    int status;
    const char *out, *err;
};

#define ARGV(...) ((const char *[]){__VA_ARGS__, NULL})
#define START(...) child_start(ARGV(__VA_ARGS__))
#define RUN(...) child_finish(START(__VA_ARGS__))
#define GCTOP built("bin/gctop")

struct child *child_start(const char *const *argv);
/* The same for a function of the test, which must not use cmocka. It exits 0 after it. */
struct child *child_fork(void (*program)(void));
/* Takes charge of a process that the test forked as the leader of a new group. */
struct child *child_adopt(pid_t pid);
/* Writes a line to its standard input. */
void child_send(struct child *child, const char *line);
/* Waits for the next whole line of output that has this text, and returns what follows the text. */
const char *child_expect(struct child *child, const char *text);
bool child_ended(struct child *child);
/* Closes its input and waits, for up to five minutes, until it ends. */
struct result child_finish(struct child *child);
/* Its pid as an argument. */
const char *child_pid(const struct child *child);

#endif
