/* All that the screen's parts share. */
#ifndef SCREEN_STATE_H
#define SCREEN_STATE_H

#include "ui/screen/output.h"
#include "ui/screen/settings.h"
#include "ui/screen/terminal.h"
#include "ui/screen/watch.h"

enum pane {
    PANE_OVERVIEW,
    PANE_HEAPS,
    PANE_GC,
    PANE_LOCKS,
    PANE_THREADS,
    PANE_ADVICE,
    PANE_OUTPUT,
    PANE_COUNT
};

enum { MAX_SPOTS = 48 };

struct screen;

/* A question on the bottom line. */
struct prompt {
    char question[TEXT_BYTES], text[256];
    bool yes_or_no;
    /* `typed` is optional, and runs at each change. On Esc, `answered` gets NULL. */
    void (*typed)(struct screen *screen, const char *text);
    void (*answered)(struct screen *screen, const char *text); /* NULL while nothing is asked */
};

struct screen {
    uv_loop_t *loop;
    struct options *options;
    struct query *query;
    struct settings settings;
    int status;
    struct problem farewell; /* to print once the terminal is back */

    /* Where samples come from: a source, or else a recording. */
    struct source *source;
    struct player *player;
    struct feed *feed; /* the one being watched, or NULL */
    char picked[16];   /* its pid, if it was chosen from the machine's picker */
    struct query glance;
    struct output output;
    bool ended_unseen; /* the source was done before there was anything to show */

    /* What is on show. */
    bool picking;
    struct grid picker;
    json_t *targets;
    struct schema *plain_schema;
    struct watch watch;
    enum pane pane;
    enum table_id focus; /* by family */
    json_t *detail;      /* the identity of the row whose detail is open, or NULL */
    enum table_id detail_table;
    bool helping;
    int scroll; /* of a page: detail, help, advice, output */
    struct prompt prompt;
    char message[TEXT_BYTES]; /* until the next key */
    bool touched;             /* by a key or a click */

    /* As last drawn: the tables from top to bottom, and where a click acts as a key. */
    enum table_id shown_tables[TABLE_COUNT];
    size_t shown_table_count;
    struct spot {
        struct area area;
        int key;
    } spots[MAX_SPOTS];
    size_t spot_count;
    struct area body;
    bool outdated; /* by a key since */

    uv_timer_t draw_timer, picker_timer;
    bool closed;
};

/* Lays a frame out without sending it. */
void screen_compose(struct screen *screen);
/* Draws a frame now, or soon: at most once however often it is asked. */
void screen_draw(struct screen *screen);
void screen_draw_soon(struct screen *screen, unsigned delay_ms);
/* After a change to what is wanted from the target. */
void screen_requery(struct screen *screen);
void screen_say(struct screen *screen, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void screen_add_spot(struct screen *screen, struct area area, int key);
void screen_quit(struct screen *screen);
/* The grid that the keys act on, or NULL. */
struct grid *screen_grid(struct screen *screen);
/* Whether the body is a page that scrolls, rather than tables. */
bool screen_shows_page(const struct screen *screen);

#endif
