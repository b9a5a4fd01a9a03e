#include "runtime/outside/symbols/call_frames.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* DWARF's numbers for the registers. */
enum { RBX = 3, RBP = 6, RSP = 7, R12 = 12, R15 = 15 };
enum { CACHE_BITS = 11, MAX_PROLOGUE_BYTES = 96, MAX_FRAME_BYTES = 1 << 20 };

struct cached_rule {
    uint64_t address;
    struct frame_rule rule;
};

/* The few expressions that compilers emit: a register or the CFA, plus an offset. */
static struct frame_place parse_place(const Dwarf_Op *ops, size_t count)
{
    bool from_cfa = count && ops->atom == DW_OP_call_frame_cfa;
    ops += from_cfa;
    count -= from_cfa;
    if (from_cfa && (!count || (count == 1 && ops->atom == DW_OP_plus_uconst)))
        return (struct frame_place){.base = FRAME_FROM_CFA,
                                    .offset = count ? (int32_t)ops->number : 0};
    if (count != 1)
        return (struct frame_place){.base = FRAME_LOST};
    bool extended = ops->atom == DW_OP_bregx;
    Dwarf_Word number = extended ? ops->number : (Dwarf_Word)ops->atom - DW_OP_breg0;
    return (struct frame_place){.base = number == RSP   ? FRAME_FROM_SP
                                        : number == RBP ? FRAME_FROM_BP
                                                        : FRAME_LOST,
                                .offset = (int32_t)(extended ? ops->number2 : ops->number)};
}

static struct frame_place saved_at(Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return (struct frame_place){.base = FRAME_LOST};
    return ops ? parse_place(ops, count) : (struct frame_place){.base = FRAME_UNCHANGED};
}

/* From the sorted table of .eh_frame_hdr, which stripped files keep. 0 if it has none. */
static uint64_t find_function(const struct segments *segments, uint64_t address)
{
    static const unsigned char encoding[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                             DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { HEADER_BYTES = 12, ENTRY_BYTES = 8 };
    size_t size;
    uint32_t count;
    const unsigned char *index = segments_bytes(segments, segments->frame_index, &size);
    if (size < HEADER_BYTES || memcmp(index, encoding, sizeof encoding) != 0)
        return 0;
    memcpy(&count, index + HEADER_BYTES - sizeof count, sizeof count);
    uint64_t found = 0;
    for (size_t low = 0, high = count <= (size - HEADER_BYTES) / ENTRY_BYTES ? count : 0;
         low < high;) {
        size_t middle = low + (high - low) / 2;
        int32_t start;
        memcpy(&start, index + HEADER_BYTES + middle * ENTRY_BYTES, sizeof start);
        if (segments->frame_index + start > address) {
            high = middle;
        } else {
            found = segments->frame_index + start;
            low = middle + 1;
        }
    }
    return found;
}

/* What the prologue pushes after the frame pointer. */
static int32_t pushed_bytes(Dwarf_Frame *frame)
{
    int32_t bytes = saved_at(frame, RBX).base == FRAME_FROM_CFA ? 8 : 0;
    for (int number = R12; number <= R15; number++)
        bytes += saved_at(frame, number).base == FRAME_FROM_CFA ? 8 : 0;
    return bytes;
}

/* What the prologue's `sub $N, %rsp` reserves, or -1. */
static int32_t reserved_bytes(const unsigned char *code, size_t size)
{
    static const unsigned char set_bp[] = {0x48, 0x89, 0xe5}, sub_byte[] = {0x48, 0x83, 0xec},
                               sub_word[] = {0x48, 0x81, 0xec},
                               add_128[] = {0x48, 0x83, 0xc4, 0x80};
    const unsigned char *at = code ? memmem(code, size, set_bp, sizeof set_bp) : NULL;
    if (!at)
        return -1;
    for (uint32_t bytes; at + sizeof sub_byte < code + size; at++) {
        if (!memcmp(at, sub_byte, sizeof sub_byte))
            return at[sizeof sub_byte];
        if (!memcmp(at, add_128, sizeof add_128))
            return 128;
        if (!memcmp(at, sub_word, sizeof sub_word) &&
            at + sizeof sub_word + sizeof bytes <= code + size) {
            memcpy(&bytes, at + sizeof sub_word, sizeof bytes);
            return bytes <= MAX_FRAME_BYTES ? (int32_t)bytes : -1;
        }
    }
    return 0;
}

static void measure_frame(Dwarf_Frame *frame, const struct segments *segments, uint64_t address,
                          struct frame_rule *rule)
{
    size_t size;
    rule->function = find_function(segments, address);
    const unsigned char *code = segments_bytes(segments, rule->function, &size);
    size = size < address - rule->function ? size : address - rule->function;
    int32_t reserved = reserved_bytes(code, size < MAX_PROLOGUE_BYTES ? size : MAX_PROLOGUE_BYTES);
    rule->frame_bytes = reserved < 0 || !rule->function ? -1 : reserved + pushed_bytes(frame);
}

static struct frame_rule read_rule(Dwfl_Module *module, const struct segments *segments,
                                   uint64_t address)
{
    struct frame_rule rule = {.frame_bytes = -1};
    Dwarf_Addr bias;
    Dwarf_Frame *frame;
    Dwarf_Op *ops;
    size_t count;
    Dwarf_CFI *cfi = dwfl_module_eh_cfi(module, &bias);
    if (!cfi || dwarf_cfi_addrframe(cfi, address - bias, &frame) != 0)
        return rule;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &rule.is_signal_frame);
    if (dwarf_frame_cfa(frame, &ops, &count) == 0 && count) {
        rule.cfa_is_indirect = ops[count - 1].atom == DW_OP_deref;
        rule.cfa = parse_place(ops, count - rule.cfa_is_indirect);
    }
    rule.return_address = saved_at(frame, return_register);
    rule.frame_pointer = saved_at(frame, RBP);
    if (rule.cfa.base == FRAME_FROM_BP && !rule.cfa_is_indirect)
        measure_frame(frame, segments, address, &rule);
    free(frame);
    return rule;
}

bool call_frames_rule(struct call_frames *frames, Dwfl_Module *module,
                      const struct segments *segments, uint64_t address, struct frame_rule *rule)
{
    if (!frames->cache && !(frames->cache = calloc(1 << CACHE_BITS, sizeof *frames->cache)))
        return false;
    struct cached_rule *cached =
        &frames->cache[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CACHE_BITS)];
    if (cached->address != address)
        *cached =
            (struct cached_rule){.address = address, .rule = read_rule(module, segments, address)};
    *rule = cached->rule;
    return rule->cfa.base == FRAME_FROM_SP || rule->cfa.base == FRAME_FROM_BP;
}
