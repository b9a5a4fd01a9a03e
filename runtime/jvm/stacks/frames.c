#include "runtime/jvm/stacks/frames.h"

#include <stdio.h>
#include <string.h>

enum { ORIGIN_SHIFT = 16, NUMBER_MASK = (1 << ORIGIN_SHIFT) - 1 };
_Static_assert((int)MAX_STORED_FRAMES <= NUMBER_MASK, "a frame's number fits");

static struct stack_store store;

const struct stack_store *frames_store(void)
{
    return &store;
}

frame_t frames_add(const char *class_name, const char *method, const char *file, int line)
{
    char text[MAX_TEXT_BYTES], number[16] = "";
    if (names_is_hidden(class_name))
        return HIDDEN_FRAME;
    if (*file && line > 0)
        snprintf(number, sizeof number, ":%d", line);
    snprintf(text, sizeof text, "%s.%s(%s%s)", class_name, method, *file ? file : "Unknown Source",
             number);
    enum origin origin = names_origin(class_name);
    return stack_store_frame(&store, text, origin != FROM_USER) | origin << ORIGIN_SHIFT;
}

enum origin frames_origin(frame_t frame)
{
    return frame == HIDDEN_FRAME ? FROM_WAITING_CODE : frame >> ORIGIN_SHIFT;
}

const char *frames_site(frame_t frame)
{
    const char *text =
        frame == HIDDEN_FRAME ? NULL : stack_store_frame_text(&store, frame & NUMBER_MASK);
    const char *method = text ? memrchr(text, '.', strcspn(text, "(")) : NULL;
    const char *type = method ? memrchr(text, '.', method - text) : NULL;
    return type ? type + 1 : text;
}

size_t frames_find_site(const frame_t *frames, size_t depth)
{
    size_t site = 0;
    for (size_t i = 1; i < depth; i++)
        if (frames_origin(frames[i]) > frames_origin(frames[site]))
            site = i;
    return site;
}

uint32_t frames_intern(const frame_t *frames, size_t depth)
{
    uint32_t numbers[MAX_STACK_DEPTH];
    size_t shown = 0;
    for (size_t i = 0; i < depth; i++)
        if (frames[i] != HIDDEN_FRAME)
            numbers[shown++] = frames[i] & NUMBER_MASK;
    if (!shown)
        return NO_STACK;
    frame_t site = frames[frames_find_site(frames, depth)];
    return stack_store_intern(
        &store, numbers, shown,
        stack_store_frame(&store, frames_site(site), frames_origin(site) != FROM_USER));
}

const char *frames_keep_name(const char *name)
{
    const char *kept = stack_store_frame_text(&store, stack_store_frame(&store, name, false));
    return kept ? kept : "(unknown)";
}
