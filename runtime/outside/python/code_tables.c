#include "runtime/outside/python/code_tables.h"

/* Both tables have six bits of a number in each byte. */
enum { ENTRY_START = 0x80, MORE = 0x40, DIGIT = 0x3f, DIGIT_BITS = 6, MAX_DIGITS = 5 };
/* The forms of a location that change the line. */
enum { ONE_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14 };

static int64_t read_signed_lowest_first(struct python_table *table)
{
    int64_t number = 0;
    for (int i = 0; table->at < table->end && i < MAX_DIGITS; i++) {
        number |= (int64_t)(*table->at & DIGIT) << i * DIGIT_BITS;
        if (!(*table->at++ & MORE))
            break;
    }
    return number & 1 ? -(number >> 1) : number >> 1;
}

static uint64_t read_highest_first(struct python_table *table)
{
    uint64_t number = 0;
    for (int i = 0; table->at < table->end && i < MAX_DIGITS; i++) {
        number = number << DIGIT_BITS | (*table->at & DIGIT);
        if (!(*table->at++ & MORE))
            break;
    }
    return number;
}

int64_t python_line_offset(struct python_table table, uint64_t instruction)
{
    int64_t line = 0;
    for (uint64_t covered = 0; table.at < table.end && covered <= instruction;) {
        unsigned form = *table.at >> 3 & 15;
        covered += (*table.at++ & 7) + 1;
        if (form == NO_COLUMNS || form == LONG_FORM)
            line += read_signed_lowest_first(&table);
        else if (form >= ONE_LINE && form < NO_COLUMNS)
            line += form - ONE_LINE;
        while (table.at < table.end && !(*table.at & ENTRY_START))
            table.at++;
    }
    return line;
}

uint64_t python_handler_depth(struct python_table table, uint64_t instruction)
{
    while (table.at < table.end) {
        uint64_t start = read_highest_first(&table), length = read_highest_first(&table);
        read_highest_first(&table); /* the handler */
        uint64_t depth = read_highest_first(&table) >> 1;
        if (instruction - start < length)
            return depth;
    }
    return 0;
}
