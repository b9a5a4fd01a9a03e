/*
 * The screen's state. Keys and samples change it; ui/screen/screen.c then brings the layout, the
 * query and the terminal up to date.
 */
#ifndef UI_SCREEN_CORE_STATE_H
#define UI_SCREEN_CORE_STATE_H

#include "ui/screen/core/output.h"
#include "ui/screen/core/pane.h"
#include "ui/screen/core/settings.h"
#include "ui/screen/core/watch.h"

/* A question on the bottom line. */
struct prompt {
    char question[TEXT_BYTES], text[256];
    bool yes_or_no;
    /* `typed` is optional, and runs at each change. On Esc, `answered` gets NULL. */
    void (*typed)(struct screen *screen, const char *text);
    void (*answered)(struct screen *screen, const char *text); /* NULL while nothing is asked */
};

/* Where everything is on the terminal. The layout sets it, for drawing and for the keys. */
struct view {
    const struct pane *pane; /* or the help, the picker or a detail, which cover it */
    struct area header, tabs, body, advice, deadlock, trouble, message, key_bar;
    struct plan plan;
    int page_scroll;
    /* The tables of the pane, from top to bottom. They stay while something covers it. */
    enum table_id tables[MAX_TABLES]; /* by family */
    size_t table_count;
};

struct screen {
    uv_loop_t *loop;
    struct options *options;
    struct settings settings;
    const struct pane *const *panes; /* the overview first; NULL ends them */

    /* Where samples come from. */
    struct query *query, picker_query;
    bool query_changed; /* so that the target is to be polled at once */
    struct source *source;

    struct feed *feed;   /* the one being watched, or NULL */
    char picked_pid[16]; /* if it was chosen from the machine's picker */
    bool target_stopped; /* by a signal or a debugger, while the feed is stalled */
    struct watch watch;
    bool began_as_list;       /* of the machine's runtimes, or of those with one name */
    bool in_member;           /* of a tree, which the user has opened */
    struct watch *tree_watch; /* meanwhile, a live tree's own; or NULL */
    struct output output;
    struct saving *saving; /* while the history is being written to a file */

    /* What the user has chosen to see. */
    bool picking;
    struct grid picker;
    struct rows targets;
    bool targets_listed;
    const struct pane *pane;
    enum table_id focus;                 /* by family */
    const struct row *detail;            /* the identity of the row whose detail is open, or NULL */
    const struct pane *overlay;          /* the help or a menu, which covers all that; or NULL */
    int scroll, item;                    /* of a page */
    bool item_moved;                     /* so that the page is to scroll to it */
    struct pattern patterns[MAX_TABLES]; /* the filters, by family */
    char search[256];
    struct prompt prompt;
    char message[TEXT_BYTES]; /* until the next key */
    bool user_acted;

    struct view view;
    bool view_outdated; /* by a key */
    uv_timer_t update_timer, picker_timer;
    uv_timer_cb update;
    uint64_t opened_ns;

    /* The user has quit, and a command that gctop started has been told to end. */
    struct {
        bool requested, asked;
        uint64_t since_ms;
        uv_timer_t timer;
    } ending;
    bool quitting;
    int status;
    struct problem exit_message; /* to print once the terminal is restored */
    bool ended_unseen;           /* the source was done before there was anything to show */
};

/* Has the screen brought up to date: once, however often it is asked. */
void screen_update_soon(struct screen *screen, unsigned delay_ms);
void screen_say(struct screen *screen, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void screen_quit(struct screen *screen);

/* Switches to a pane, with the focus on its main table. */
void screen_open_pane(struct screen *screen, const struct pane *pane);
/* Opens the pane of that name over the screen; or with NULL, closes it. */
void screen_set_overlay(struct screen *screen, const char *name);
void screen_open_detail(struct screen *screen, const struct row *row);
void screen_close_detail(struct screen *screen);
/* The pane that is a table's home. */
const struct pane *screen_pane_of(const struct screen *screen, enum table_id table);
/* The table that shows for a family: its chosen grouping. There must be a sample. */
const struct table *screen_table(const struct screen *screen, enum table_id family);
bool screen_has_tab(const struct screen *screen, const struct pane *pane);
/* The grid that has the focus, even under an overlay; or NULL. */
const struct grid *screen_focused_grid(const struct screen *screen);
/* The same while it shows, for the keys to act on. */
struct grid *screen_grid(struct screen *screen);
/* The page with items that shows, or NULL. */
const struct pane *screen_list(const struct screen *screen);
/* Whether the body is a page that scrolls, rather than tables. */
bool screen_shows_page(const struct screen *screen);

#endif
