#include "runtime/outside/go/globals.h"

#include <stdlib.h>

enum { MAX_REFERENCES = 192, MAX_FUNCTION_BYTES = 1 << 16 };

/* The addresses that one hint's function would give the global. */
struct ballot {
    bool is_cast;
    size_t count;
    uint64_t candidates[MAX_REFERENCES];
};

struct election {
    const struct go_function_table *table;
    struct bytes code;
    uint64_t data_start, data_end;
    struct ballot ballots[GO_GLOBAL_COUNT][GO_MAX_HINTS];
};

/* Any four bytes after a RIP-relative ModRM byte that lead into the data: no decoding is needed. */
static void list_references(const struct election *election, const struct go_function *function,
                            uint32_t offset, struct ballot *ballot)
{
    struct bytes code = bytes_from(election->code, function->start - election->table->text);
    uint64_t size = function->end - function->start;
    size = size < code.size ? size : code.size;
    ballot->is_cast = true;
    for (size_t at = 1; at + 4 <= size && at < MAX_FUNCTION_BYTES; at++) {
        uint64_t target = function->start + at + 4 + (int32_t)bytes_u32(code, at);
        if ((code.start[at - 1] & 0xc7) == 0x05 && target >= election->data_start &&
            target < election->data_end && ballot->count < MAX_REFERENCES)
            ballot->candidates[ballot->count++] = target - offset;
    }
}

static void cast_ballots(struct election *election, const struct go_function *function)
{
    for (size_t global = 0; global < GO_GLOBAL_COUNT; global++) {
        const struct go_hint *hints = election->table->layout->hints[global];
        for (size_t i = 0; i < GO_MAX_HINTS && hints[i].function; i++)
            if (!election->ballots[global][i].is_cast && !strcmp(hints[i].function, function->name))
                list_references(election, function, hints[i].offset, &election->ballots[global][i]);
    }
}

/* A vote for each function that has the address, and one more if it is where the hint had it. */
static int count_votes(const struct ballot *ballots, const struct go_hint *hints, uint64_t address,
                       int *voters)
{
    int votes = *voters = 0;
    for (size_t i = 0; i < GO_MAX_HINTS; i++) {
        bool found = false;
        for (size_t j = 0; j < ballots[i].count; j++) {
            found |= ballots[i].candidates[j] == address;
            votes += ballots[i].candidates[j] == address && j == hints[i].index;
        }
        *voters += found;
    }
    return votes + *voters;
}

/* 0 unless one address leads, and three quarters of the functions have it. */
static uint64_t elect(const struct ballot *ballots, const struct go_hint *hints)
{
    uint64_t winner = 0;
    int most = 0, its_voters = 0, cast = 0;
    bool tied = false;
    for (size_t i = 0; i < GO_MAX_HINTS; i++) {
        cast += ballots[i].is_cast;
        for (size_t j = 0; j < ballots[i].count; j++) {
            int voters, votes = count_votes(ballots, hints, ballots[i].candidates[j], &voters);
            tied |= votes == most && ballots[i].candidates[j] != winner;
            if (votes > most) {
                winner = ballots[i].candidates[j];
                most = votes;
                its_voters = voters;
                tied = false;
            }
        }
    }
    return !tied && 4 * its_voters >= 3 * cast ? winner : 0;
}

bool go_globals_find(const struct go_function_table *table, struct bytes code, uint64_t data_start,
                     uint64_t data_end, uint64_t globals[static GO_GLOBAL_COUNT])
{
    struct election *election = calloc(1, sizeof *election);
    if (!election)
        return false;
    election->table = table;
    election->code = code;
    election->data_start = data_start;
    election->data_end = data_end;
    for (size_t i = 0; i < table->count; i++) {
        struct go_function function = go_function_numbered(table, i);
        if (strncmp(function.name, "runtime.", strlen("runtime.")) == 0)
            cast_ballots(election, &function);
    }
    bool found = true;
    for (size_t global = 0; global < GO_GLOBAL_COUNT; global++) {
        globals[global] = elect(election->ballots[global], table->layout->hints[global]);
        found &= globals[global] != 0;
    }
    free(election);
    return found;
}
