#include "runtime/native/launch.h"

#include <stdlib.h>

bool launch_read(struct launch *launch)
{
    char *text = secure_getenv(LAUNCH_VARIABLE);
    uint64_t numbers[5];
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        if (!text || !*text)
            return false;
        numbers[i] = strtoull(text, &text, 16);
        text += *text == ',';
    }
    *launch = (struct launch){numbers[0],        numbers[1], (pid_t)numbers[2],
                              (uid_t)numbers[3], numbers[4], text};
    return true;
}
