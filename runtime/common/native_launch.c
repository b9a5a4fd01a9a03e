#include "runtime/common/native_launch.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

bool launch_read(struct launch *launch)
{
    enum { NAME, SECRET, COMMAND, UID, ALONE, NUMBERS };
    char *text = secure_getenv(LAUNCH_VARIABLE);
    uint64_t numbers[NUMBERS];
    for (size_t i = 0; i < NUMBERS; i++) {
        if (!text || !*text)
            return false;
        numbers[i] = strtoull(text, &text, 16);
        text += *text == ',';
    }
    *launch = (struct launch){.name = numbers[NAME],
                              .secret = numbers[SECRET],
                              .command = (pid_t)numbers[COMMAND],
                              .uid = (uid_t)numbers[UID],
                              .alone = numbers[ALONE],
                              .patterns = text};
    return true;
}

void launch_format(const struct launch *launch, char value[static LAUNCH_VALUE_BYTES])
{
    snprintf(value, LAUNCH_VALUE_BYTES, "%" PRIx64 ",%" PRIx64 ",%x,%x,%d,%s", launch->name,
             launch->secret, launch->command, launch->uid, launch->alone, launch->patterns);
}

socklen_t launch_address(const struct launch *launch, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, LAUNCH_NAME_FORMAT,
                          launch->name);
    return offsetof(struct sockaddr_un, sun_path) + 1 + length;
}
