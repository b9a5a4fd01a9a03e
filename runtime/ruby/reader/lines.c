/*
 * A method has a table of lines, and a bit for each word of its code that is set where the next
 * entry begins. So the entry is found by counting bits, for which Ruby keeps running totals: one
 * for each of the first 54 words, and after them one for each block of 512 and each 64 within a
 * block.
 */
#include "runtime/ruby/reader/lines.h"

enum { BODY_LENGTH = 4, BODY_CODE = 8, LINES_COUNT_AFTER = 16, ENTRY_BYTES = 12 };
enum { DIRECT_WORDS = 54, TOTALS_A_WORD = 9, BLOCK_BITS = 512 };

struct block {
    uint32_t before;
    uint64_t partial_totals; /* nine bits each, from the second word on */
    uint64_t bits[BLOCK_BITS / 64];
};

static uint64_t count_bits(const struct ruby_vm *vm, uint64_t index, uint64_t position)
{
    if (position < DIRECT_WORDS)
        return ruby_word(vm, index + position / TOTALS_A_WORD * 8) >> position % TOTALS_A_WORD * 7 &
               127;
    struct block block;
    uint64_t blocks = index + (uint64_t)DIRECT_WORDS / TOTALS_A_WORD * 8;
    position -= DIRECT_WORDS;
    if (!ruby_read(vm, blocks + position / BLOCK_BITS * sizeof block, &block, sizeof block))
        return 0;
    uint64_t word = position % BLOCK_BITS / 64;
    return block.before + (word ? block.partial_totals >> (word - 1) * 9 & 511 : 0) +
           __builtin_popcountll(block.bits[word] << (63 - position % 64));
}

int ruby_line(const struct ruby_vm *vm, const char *body, uint64_t pc)
{
    const struct code_layout *at = &vm->layout->code;
    uint64_t position = (pc - word_at(body, BODY_CODE)) / 8;
    uint64_t count = half_word_at(body, at->body_lines + LINES_COUNT_AFTER);
    /* A frame of compiled code may not have saved its place. */
    if (position > half_word_at(body, BODY_LENGTH))
        position = 0;
    /* The frame points past the instruction that is running. */
    uint64_t entry =
        count == 1 ? 1
                   : count_bits(vm, word_at(body, at->body_line_index), position - (position > 0));
    int32_t line;
    return entry && entry <= count &&
                   ruby_read(vm, word_at(body, at->body_lines) + (entry - 1) * ENTRY_BYTES, &line,
                             sizeof line)
               ? line
               : 0;
}
