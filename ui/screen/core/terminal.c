#include "ui/screen/core/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

/* Long enough for the rest of an arrow key's sequence, short enough for Esc to feel instant. */
enum { ESCAPE_DELAY_MS = 15, KEYS_A_BURST = 256 };

static const int watched_signals[] = {SIGWINCH, SIGTSTP, SIGCONT, SIGINT, SIGTERM, SIGHUP};
static const int fatal_signals[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT,
                                    SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

static struct {
    const struct terminal_events *events; /* NULL unless it is open */
    void *context;
    SCREEN *curses;
    uv_poll_t input;
    uv_signal_t signals[LENGTH(watched_signals)];
    /* For a crash, when curses can no longer be called. */
    struct termios shell_modes;
    char reset[256];
} terminal;

bool terminal_check(struct problem *problem)
{
    const char *name = getenv("TERM");
    int error;
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return problem_set(problem, "no terminal to draw on: use -b to print samples, or ssh -t");
    bool known = setupterm(NULL, STDOUT_FILENO, &error) == OK, capable = known && cursor_address;
    if (known)
        del_curterm(cur_term);
    return capable || problem_set(problem, "cannot draw on TERM=%s: set TERM=xterm, or use -b",
                                  name ? name : "");
}

static void reset_by_hand(void)
{
    if (!terminal.events)
        return;
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.shell_modes);
    if (write(STDOUT_FILENO, terminal.reset, strlen(terminal.reset)) < 0)
        return;
}

static void on_fatal_signal(int number)
{
    reset_by_hand();
    raise(number);
}

static void prepare_for_crash(void)
{
    const char *steps[] = {has_mouse() ? "\033[?1006;1000l" : NULL, exit_attribute_mode,
                           keypad_local, exit_ca_mode, cursor_normal};
    for (size_t i = 0; i < LENGTH(steps); i++) {
        /* What follows a $ is a delay, which only tputs understands. */
        size_t length = steps[i] ? strcspn(steps[i], "$") : 0;
        if (length && strlen(terminal.reset) + length < sizeof terminal.reset)
            strncat(terminal.reset, steps[i], length);
    }
    struct sigaction action = {.sa_handler = on_fatal_signal,
                               .sa_flags = SA_RESETHAND | SA_NODEFER};
    for (size_t i = 0; i < LENGTH(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, NULL);
    atexit(reset_by_hand);
}

/* Some terminals hide the cursor again as they leave the alternate screen. */
static void give_back(void)
{
    endwin();
    putp(cursor_normal);
    fflush(stdout);
}

static void take_back(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
    terminal.events->redraw(terminal.context);
}

void terminal_suspend(void)
{
    struct sigaction ours;
    give_back();
    /* The whole job, as the terminal would stop it, so that this also works under make or sudo. */
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    kill(0, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)handle;
    if (number == SIGTSTP) {
        give_back();
        raise(SIGSTOP);
    } else if (number == SIGWINCH || number == SIGCONT) {
        /* A shell that had the terminal meanwhile has left it in its own modes. */
        if (number == SIGCONT && !isendwin())
            give_back();
        take_back();
    } else {
        terminal.events->quit(terminal.context);
    }
}

/* Events that arrive together come as one key, and are then handed out the latest first. */
static void take_mouse(void)
{
    MEVENT events[16];
    size_t count = 0;
    while (count < LENGTH(events) && getmouse(&events[count]) == OK)
        count++;
    while (count-- && terminal.events) {
        mmask_t pressed = events[count].bstate;
        if (pressed & (BUTTON1_PRESSED | BUTTON1_CLICKED | BUTTON4_PRESSED | BUTTON5_PRESSED))
            terminal.events->mouse(terminal.context,
                                   pressed & BUTTON4_PRESSED   ? MOUSE_WHEEL_UP
                                   : pressed & BUTTON5_PRESSED ? MOUSE_WHEEL_DOWN
                                                               : MOUSE_CLICK,
                                   events[count].x, events[count].y);
    }
}

static void on_input(uv_poll_t *handle, int status, int events)
{
    (void)handle;
    if (status < 0 || events & UV_DISCONNECT || !isatty(STDIN_FILENO)) {
        terminal.events->quit(terminal.context);
        return;
    }
    wint_t code;
    int kind;
    for (int keys = 0; terminal.events && keys < KEYS_A_BURST && (kind = get_wch(&code)) != ERR;
         keys++) {
        if (kind == KEY_CODE_YES && code == KEY_MOUSE)
            take_mouse();
        else
            terminal.events->key(
                terminal.context,
                (struct press){.code = (int)code, .is_function = kind == KEY_CODE_YES});
    }
    if (terminal.events)
        terminal.events->redraw(terminal.context);
}

static void watch_input(uv_loop_t *loop)
{
    /* libuv makes the descriptor non-blocking, which our output and the shell would share. */
    int flags = fcntl(STDIN_FILENO, F_GETFL);
    uv_poll_init(loop, &terminal.input, STDIN_FILENO);
    fcntl(STDIN_FILENO, F_SETFL, flags);
    uv_poll_start(&terminal.input, UV_READABLE | UV_DISCONNECT, on_input);
}

/* Terminals send these whatever their terminfo entry says. */
static void define_common_keys(void)
{
    static const struct {
        const char *sequence;
        int code;
    } keys[] = {{"\033[A", KEY_UP},     {"\033[B", KEY_DOWN}, {"\033[C", KEY_RIGHT},
                {"\033[D", KEY_LEFT},   {"\033[H", KEY_HOME}, {"\033[F", KEY_END},
                {"\033[1~", KEY_HOME},  {"\033[4~", KEY_END}, {"\033[5~", KEY_PPAGE},
                {"\033[6~", KEY_NPAGE}, {"\033[Z", KEY_BTAB}};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (!key_defined(keys[i].sequence))
            define_key(keys[i].sequence, keys[i].code);
}

void terminal_open(uv_loop_t *loop, bool mouse, const struct terminal_events *events, void *context)
{
    /* Ours come first, so that curses installs no handlers of its own. */
    for (size_t i = 0; i < LENGTH(watched_signals); i++) {
        uv_signal_init(loop, &terminal.signals[i]);
        uv_signal_start(&terminal.signals[i], on_signal, watched_signals[i]);
    }
    tcgetattr(STDIN_FILENO, &terminal.shell_modes);
    /* LINES and COLUMNS in the environment are often stale. */
    use_env(FALSE);
    use_tioctl(TRUE);
    terminal.curses = must(newterm(NULL, stdout, stdin));
    /* Until it has once been suspended, ncurses 6 makes a write for each move of the cursor. */
    endwin();
    doupdate();
    terminal.events = events;
    terminal.context = context;
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    typeahead(-1);
    curs_set(0);
    set_escdelay(ESCAPE_DELAY_MS);
    define_common_keys();
    mouseinterval(0);
    if (mouse)
        mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    prepare_for_crash();
    watch_input(loop);
}

void terminal_close(void)
{
    if (!terminal.events)
        return;
    terminal.events = NULL;
    give_back();
    delscreen(terminal.curses);
    uv_close((uv_handle_t *)&terminal.input, NULL);
    for (size_t i = 0; i < LENGTH(watched_signals); i++)
        uv_close((uv_handle_t *)&terminal.signals[i], NULL);
}
