#include "tests/support/term.h"

#include <fcntl.h>
#include <locale.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <wchar.h>

#include "tests/support/test.h"

static int on_property(VTermProp property, VTermValue *value, void *context)
{
    struct term *term = context;
    if (property == VTERM_PROP_ALTSCREEN)
        term->alternate = value->boolean;
    else if (property == VTERM_PROP_CURSORVISIBLE)
        term->cursor_hidden = !value->boolean;
    return 1;
}

static void term_release(void *thing)
{
    struct term *term = thing;
    term_hang_up(term);
    vterm_free(term->vterm);
    free(term->bytes);
    free(term);
}

static void become(const struct term *term, bool controlling, const char *const *argv)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = 1; number < 32; number++)
        signal(number, SIG_DFL);
    if (controlling)
        ioctl(term->slave, TIOCSCTTY, 0);
    for (int fd = 0; fd <= 2; fd++)
        dup2(term->slave, fd);
    setenv("TERM", getenv("TEST_TERM") ? getenv("TEST_TERM") : "xterm-256color", 1);
    execvp(argv[0], (char *const *)argv);
    _exit(127);
}

struct term *term_start(int width, int height, bool controlling, const char *const *argv)
{
    static const VTermScreenCallbacks callbacks = {.settermprop = on_property};
    struct term *term = calloc(1, sizeof *term);
    *term = (struct term){.width = width, .height = height, .vterm = vterm_new(height, width)};
    setlocale(LC_CTYPE, "C.UTF-8");
    vterm_set_utf8(term->vterm, 1);
    term->screen = vterm_obtain_screen(term->vterm);
    vterm_screen_enable_altscreen(term->screen, 1);
    vterm_screen_set_callbacks(term->screen, &callbacks, term);
    vterm_screen_reset(term->screen, 1);
    assert_int_equal(
        openpty(&term->master, &term->slave, NULL, NULL, &(struct winsize){height, width}), 0);
    fcntl(term->master, F_SETFD, FD_CLOEXEC);
    fcntl(term->slave, F_SETFD, FD_CLOEXEC);
    fcntl(term->master, F_SETFL, O_NONBLOCK);
    test_defer(term_release, term);
    pid_t pid = fork();
    if (pid == 0)
        become(term, controlling, argv);
    term->child = child_adopt(pid);
    return term;
}

void term_type(struct term *term, const char *keys)
{
    assert_int_equal(write(term->master, keys, strlen(keys)), strlen(keys));
}

void term_click(struct term *term, int button, int x, int y)
{
    term_type(term, textf("\033[<%d;%d;%dM", button, x + 1, y + 1));
    if (button == 0)
        term_type(term, textf("\033[<0;%d;%dm", x + 1, y + 1));
}

void term_resize(struct term *term, int width, int height)
{
    term_text(term);
    /* libvterm can write out of bounds once it has shrunk, so we only look at less of it. */
    int rows, columns;
    vterm_get_size(term->vterm, &rows, &columns);
    vterm_set_size(term->vterm, height > rows ? height : rows, width > columns ? width : columns);
    term->width = width;
    term->height = height;
    ioctl(term->master, TIOCSWINSZ, &(struct winsize){height, width});
}

void term_hang_up(struct term *term)
{
    if (term->master < 0)
        return;
    close(term->master);
    close(term->slave);
    term->master = term->slave = -1;
}

static void absorb(struct term *term)
{
    char block[16384];
    for (ssize_t got; (got = read(term->master, block, sizeof block)) > 0;) {
        term->bytes = realloc(term->bytes, term->byte_count + got + 1);
        *(char *)mempcpy(term->bytes + term->byte_count, block, got) = '\0';
        term->byte_count += got;
    }
    /* libvterm garbles a character that is split between two writes. */
    size_t end = term->byte_count;
    while (end > term->shown_count && term->bytes[end - 1] & 0x80)
        end--;
    if (end > term->shown_count)
        vterm_input_write(term->vterm, term->bytes + term->shown_count, end - term->shown_count);
    /* And it heeds only the first mode of a list, where the mouse's is the second. */
    for (const char *at = term->bytes; at && (at = strstr(at, "1000")); at++)
        if (at > term->bytes && strchr("?;", at[-1]) && (at[4] == 'h' || at[4] == 'l'))
            term->mouse = at[4] == 'h';
    term->shown_count = end;
}

VTermScreenCell term_cell(struct term *term, int x, int y)
{
    VTermScreenCell cell = {0};
    vterm_screen_get_cell(term->screen, (VTermPos){y, x}, &cell);
    return cell;
}

static const char *line_at(struct term *term, int y)
{
    char line[8192], *end = line;
    for (int x = 0; x < term->width; x++) {
        VTermScreenCell cell = term_cell(term, x, y);
        if (!cell.chars[0])
            *end++ = ' ';
        for (int i = 0; i < 4 && cell.chars[i] && cell.chars[0] != (uint32_t)-1; i++)
            end += wcrtomb(end, (wchar_t)cell.chars[i], &(mbstate_t){0});
    }
    while (end > line && end[-1] == ' ')
        end--;
    return textf("%.*s", (int)(end - line), line);
}

const char *term_text(struct term *term)
{
    const char *text = "";
    absorb(term);
    for (int y = 0; y < term->height; y++)
        text = textf("%s%s\n", text, line_at(term, y));
    return text;
}

void term_await(struct term *term, const char *text, bool present, const char *file, int line)
{
    double deadline = test_now() + 20;
    while ((strstr(term_text(term), text) != NULL) != present && test_now() < deadline)
        usleep(10000);
    if (test_now() >= deadline)
        test_contains(term_text(term), text, present, file, line);
}

int term_y(struct term *term, const char *text)
{
    absorb(term);
    for (int y = 0; y < term->height; y++)
        if (strstr(line_at(term, y), text))
            return y;
    return -1;
}

const char *term_line(struct term *term, const char *text)
{
    int y = term_y(term, text);
    return y < 0 ? "" : line_at(term, y);
}

int term_x(struct term *term, const char *text)
{
    const char *line = term_line(term, text), *found = strstr(line, text);
    wchar_t before[1024];
    if (!found)
        return -1;
    size_t count = mbstowcs(before, textf("%.*s", (int)(found - line), line), 1024);
    return wcswidth(before, count);
}

const char *term_selection(struct term *term)
{
    absorb(term);
    for (int y = 0; y < term->height; y++)
        if (term_cell(term, 0, y).attrs.reverse &&
            term_cell(term, term->width / 2, y).attrs.reverse)
            return line_at(term, y);
    return "";
}

bool term_is_restored(struct term *term)
{
    struct termios modes;
    absorb(term);
    tcgetattr(term->slave, &modes);
    return !term->alternate && !term->mouse && !term->cursor_hidden && modes.c_lflag & ECHO &&
           modes.c_lflag & ICANON && !(fcntl(term->slave, F_GETFL) & O_NONBLOCK);
}

int term_finish(struct term *term)
{
    UNTIL((absorb(term), child_ended(term->child)));
    if (!term_is_restored(term))
        fail_msg("status %d left: alternate screen %d, mouse %d, cursor hidden %d",
                 term->child->status, term->alternate, term->mouse, term->cursor_hidden);
    return term->child->status;
}
