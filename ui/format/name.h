/* Cutting a name to a width, so that what tells it from others stays. */
#ifndef UI_FORMAT_NAME_H
#define UI_FORMAT_NAME_H

#include "ui/format/text.h"

/*
 * As text_fit. A frame or a class loses its folders, parameters, package and offset first, and its
 * function and line last. Any other text loses its middle.
 */
int name_fit(char out[static TEXT_BYTES], const char *name, int width);

#endif
