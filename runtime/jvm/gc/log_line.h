/* One line of the JVM's unified log, as written with the decorators `timenanos,tags`. */
#ifndef JVM_LOG_LINE_H
#define JVM_LOG_LINE_H

#include <gctop.h>

enum tag {
    TAG_GC,
    TAG_START,
    TAG_PHASES,
    TAG_MARKING,
    TAG_HEAP,
    TAG_SAFEPOINT,
    TAG_MARKING_POLICY
};

enum { NO_ID = -1 };

/* [81250000ns][gc] GC(7) Pause Full (System.gc()) 49M->32M(64M) 10.161ms */
struct log_line {
    uint64_t at_ns;
    enum tag tag;
    int64_t id;
    char generation;                                 /* ZGC's 'Y' or 'O', or 0 */
    const char *text;                                /* "Pause Full (System.gc())" */
    uint64_t before_bytes, after_bytes, duration_ns; /* GCTOP_UNKNOWN where the line has none */
};

/* Cuts up the line, which has no newline. False if it is not of this form. */
bool log_line_parse(struct log_line *parsed, char *line);
/* Reads "12.5" as so many units, and moves past it. GCTOP_UNKNOWN if there is no number. */
uint64_t log_line_number(const char **text, uint64_t unit);
/* The same for a size, such as "49M". */
uint64_t log_line_size(const char **text);
/* Copies the text in the nth pair of outer parentheses, from 0. False if there is none. */
bool log_line_parenthesis(const char *text, int nth, char *remark, size_t size);
bool starts_with(const char *text, const char *prefix);

#endif
