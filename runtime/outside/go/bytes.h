/* Numbers out of bytes that the Go program controls. What lies outside them reads as 0. */
#ifndef OUTSIDE_GO_BYTES_H
#define OUTSIDE_GO_BYTES_H

#include <stdint.h>
#include <string.h>

struct bytes {
    const unsigned char *start;
    size_t size;
};

#define BYTES_OF(array) ((struct bytes){.start = (array), .size = sizeof(array)})

static inline struct bytes bytes_from(struct bytes bytes, uint64_t offset)
{
    return offset < bytes.size
               ? (struct bytes){.start = bytes.start + offset, .size = bytes.size - offset}
               : (struct bytes){.size = 0};
}

/* Little-endian, of up to eight bytes. */
static inline uint64_t bytes_number(struct bytes bytes, uint64_t offset, size_t width)
{
    uint64_t number = 0;
    if (offset < bytes.size && bytes.size - offset >= width)
        memcpy(&number, bytes.start + offset, width);
    return number;
}

static inline uint64_t bytes_u64(struct bytes bytes, uint64_t offset)
{
    return bytes_number(bytes, offset, sizeof(uint64_t));
}

static inline uint32_t bytes_u32(struct bytes bytes, uint64_t offset)
{
    return (uint32_t)bytes_number(bytes, offset, sizeof(uint32_t));
}

/* "" unless it ends within them. */
static inline const char *bytes_text(struct bytes bytes, uint64_t offset)
{
    bytes = bytes_from(bytes, offset);
    return bytes.size && memchr(bytes.start, '\0', bytes.size) ? (const char *)bytes.start : "";
}

#endif
