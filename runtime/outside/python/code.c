#include "runtime/outside/python/code.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/outside/python/code_tables.h"

enum { MAX_CHARACTERS = 400, MAX_TABLE_BYTES = 64 << 10, TEXT_HEADER_BYTES = 48 };

static size_t encode_utf8(uint32_t character, char *into)
{
    static const unsigned char first_bits[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    into[0] = (char)(first_bits[more] | (character & 0x1fffff) >> 6 * more);
    for (size_t i = 1; i <= more; i++)
        into[i] = (char)(0x80 | (character >> 6 * (more - i) & 0x3f));
    return more + 1;
}

/* A long one keeps its end. False if it is no string. */
static bool read_text(struct python *python, uint64_t address,
                      char text[static 4 * MAX_CHARACTERS + 1])
{
    const struct python_layout *layout = python->layout;
    unsigned char header[TEXT_HEADER_BYTES], characters[4 * MAX_CHARACTERS];
    if (!remote_read(python->remote, address, header, layout->text.state + sizeof(uint32_t)) ||
        python_word(header, layout->object.type) != python->text_type)
        return false;
    uint32_t state = python_int(header, layout->text.state);
    uint64_t width = state / layout->text.kind_unit & 7;
    uint64_t length = python_word(header, layout->text.length);
    uint64_t kept = length < MAX_CHARACTERS ? length : MAX_CHARACTERS;
    address += state & layout->text.ascii_bit ? layout->text.ascii_data : layout->text.wide_data;
    if (!(state & layout->text.compact_bit) || !width || width > 4 ||
        !remote_read(python->remote, address + (length - kept) * width, characters, kept * width))
        return false;
    for (size_t i = 0; i < kept; i++) {
        uint32_t character = 0;
        memcpy(&character, characters + i * width, width);
        text += encode_utf8(character, text);
    }
    *text = '\0';
    return true;
}

static struct python_table read_table(struct python *python, uint64_t address,
                                      unsigned char room[static MAX_TABLE_BYTES])
{
    uint64_t length = remote_word(python->remote, address + python->layout->bytes.length);
    if (length > MAX_TABLE_BYTES)
        length = MAX_TABLE_BYTES;
    if (!remote_read(python->remote, address + python->layout->bytes.data, room, length))
        length = 0;
    return (struct python_table){.at = room, .end = room + length};
}

/* A library's file is shown as it is imported, and the user's without its folders. */
static const char *shorten_path(const char *path, enum python_author *author)
{
    const char *package = strstr(path, "-packages/"), *standard = strstr(path, "/lib/python3.");
    if (!standard)
        standard = strstr(path, "/lib64/python3.");
    if (standard)
        standard = strchr(strchr(standard + 1, '/') + 1, '/');
    *author = package                                         ? PYTHON_PACKAGE
              : standard || strncmp(path, "<frozen ", 8) == 0 ? PYTHON_STANDARD
                                                              : PYTHON_USER;
    if (package || standard)
        return package ? package + strlen("-packages/") : standard + 1;
    const char *name = basename(path);
    if (name > path && strcmp(name, "__init__.py") == 0)
        for (name--; name > path && name[-1] != '/';)
            name--;
    return name;
}

static bool enters_with(struct python *python, uint64_t instruction)
{
    const struct python_layout *layout = python->layout;
    unsigned char opcode;
    return remote_read(python->remote, instruction - 2 * (uint64_t)layout->code.enters_with_by_call,
                       &opcode, 1) &&
           opcode == layout->code.enters_with;
}

static bool describe(struct python_places *places, const unsigned char *header, uint64_t index,
                     struct python_place *place)
{
    struct python *python = places->python;
    const struct python_layout *layout = python->layout;
    char name[4 * MAX_CHARACTERS + 1], path[4 * MAX_CHARACTERS + 1];
    unsigned char room[MAX_TABLE_BYTES];
    if (!read_text(python, python_word(header, layout->code.name), name) ||
        !read_text(python, python_word(header, layout->code.file), path))
        return false;
    int64_t line = python_int(header, layout->code.first_line) +
                   python_line_offset(
                       read_table(python, python_word(header, layout->code.lines), room), index);
    const char *file = shorten_path(path, &place->author);
    snprintf(place->text, sizeof place->text, "%.120s (%.100s:%" PRId64 ")", name, file, line);
    place->frame = stack_store_frame(places->stacks, place->text, place->author != PYTHON_USER);
    place->variables = python_int(header, layout->code.variables);
    place->stack_size = python_int(header, layout->code.stack_size);
    place->block_slots = (uint32_t)python_handler_depth(
        read_table(python, python_word(header, layout->code.handlers), room), index);
    return true;
}

const struct python_place *python_place(struct python_places *places, uint64_t code,
                                        const unsigned char header[static CODE_HEADER_BYTES],
                                        uint64_t instruction)
{
    const struct python_layout *layout = places->python->layout;
    if (python_word(header, layout->object.type) != places->python->code_type)
        return NULL;
    /* Another code object can take the address of one that was freed. */
    uint64_t key =
        hash_combine(hash_combine(code, instruction), python_word(header, layout->code.name));
    key = hash_combine(hash_combine(key, python_word(header, layout->code.lines)),
                       python_int(header, layout->code.first_line)) |
          1;
    struct python_place *place = &places->cache[key % CACHED_PLACES];
    if (place->key == key)
        return place;
    /* In a frame that has not begun, it points just before the first instruction. */
    uint64_t first = code + layout->code.instructions;
    place->key = 0;
    if (!describe(places, header, instruction > first ? (instruction - first) / 2 : 0, place))
        return NULL;
    place->enters_with = enters_with(places->python, instruction);
    place->key = key;
    return place;
}
