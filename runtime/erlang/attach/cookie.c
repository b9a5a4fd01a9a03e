#include "runtime/erlang/attach/cookie.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool take(struct cookie *cookie, const char *text, size_t length, const char *source)
{
    if (length == 0 || length >= sizeof cookie->text)
        return false;
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ')
            return false;
    memcpy(cookie->text, text, length);
    cookie->text[length] = '\0';
    cookie->source = source;
    return true;
}

/* One line, whatever an editor or `echo` put around it. Closes the file. */
static bool take_file(struct cookie *cookie, int fd, const char *source)
{
    char text[1024];
    size_t size = 0;
    for (ssize_t got; (got = read(fd, text + size, sizeof text - 1 - size)) > 0;)
        size += got;
    close(fd);
    text[size] = '\0';
    size_t start = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    start += strspn(text + start, " \t\r\n");
    while (size > start && strchr(" \t\r\n", text[size - 1]))
        size--;
    return take(cookie, text + start, size - start, source);
}

void cookie_read(const struct node *node, const char *path, struct cookie *cookie)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        node_fail(node, "cannot read the cookie file %s: %s", path, strerror(errno));
    if (!take_file(cookie, fd, "--cookie-file"))
        node_fail(node, "%s must hold the cookie alone: one line of 1 to 255 characters", path);
}

static bool try_text(struct cookie *cookie, const char *text, const char *source)
{
    return text && take(cookie, text, strlen(text), source);
}

/* In the node's own file system. A pipe or a device in the file's place must not hold us up. */
static bool try_file(const struct node *node, struct cookie *cookie, const char *folder,
                     const char *name, const char *source)
{
    char path[PATH_MAX];
    struct stat info;
    if (!folder || snprintf(path, sizeof path, "./%s/%s", folder, name) >= (int)sizeof path ||
        fstatat(node->root, path, &info, 0) != 0 || !S_ISREG(info.st_mode))
        return false;
    int fd = openat(node->root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return fd >= 0 && take_file(cookie, fd, source);
}

/* RabbitMQ replaces the cookie as it boots. Another node may merely have inherited the variable. */
static const char *rabbitmq_cookie(const struct node *node)
{
    return node_flag_key(node, "-s", "rabbit") ? node_variable(node, "RABBITMQ_ERLANG_COOKIE")
                                               : NULL;
}

/*
 * In the order of OTP's auth module. A release passes RELEASE_COOKIE or releases/COOKIE on as
 * -setcookie, so neither counts without that flag.
 */
void cookie_find(const struct node *node, struct cookie *cookie)
{
    const char *home = node_flag(node, "-home");
    const char *config = node_variable(node, "XDG_CONFIG_HOME");
    const char *in_config = "its erlang/.erlang.cookie";
    if (!try_text(cookie, rabbitmq_cookie(node), "its RABBITMQ_ERLANG_COOKIE") &&
        !try_text(cookie, node_sole_flag(node, "-setcookie"), "its -setcookie") &&
        !try_text(cookie, node_has_flag(node, "-nocookie") ? "nocookie" : NULL, "its -nocookie") &&
        !try_file(node, cookie, home, ".erlang.cookie", "its ~/.erlang.cookie") &&
        !(config ? try_file(node, cookie, config, "erlang/.erlang.cookie", in_config)
                 : try_file(node, cookie, home, ".config/erlang/.erlang.cookie", in_config)))
        node_fail(node, "found no cookie in its arguments or home folder; "
                        "give it with --cookie-file FILE");
}
