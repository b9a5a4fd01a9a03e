/* attach-erlang [--cookie-file FILE] [--no-inject] PID: loads the agent into a distributed node. */
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/erlang/attach/remote.h"

#define BUNDLE "lib/gctop/erlang-agent.etf"
#define OPTION_PREFIX "GCTOP_ERLANG_"

/* An agent that is just leaving takes a moment to purge its code. */
enum { TRIES = 200, PAUSE_US = 100000, MAX_BUNDLE_BYTES = 1 << 20 };

/* The agent's code, as the list that code:atomic_load/1 takes, and the OTP that compiled it. */
struct bundle {
    char bytes[MAX_BUNDLE_BYTES], release[16];
    char path[PATH_MAX + sizeof BUNDLE];
    int code_at, size;
};

static void bundle_read(const struct node *node, struct bundle *bundle)
{
    char self[PATH_MAX] = "", *path = bundle->path;
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        node_fail(node, "cannot find gctop's own files: %s", strerror(errno));
    /* This program is PREFIX/libexec/gctop/attach-erlang. */
    snprintf(path, sizeof bundle->path, "%s/" BUNDLE, dirname(dirname(dirname(self))));
    FILE *file = fopen(path, "re");
    if (!file)
        node_fail(node, "cannot read the agent %s: %s", path, strerror(errno));
    bundle->size = fread(bundle->bytes, 1, sizeof bundle->bytes - 1, file);
    fclose(file);

    int *at = &bundle->code_at, version, type, size;
    if (ei_decode_version(bundle->bytes, at, &version) != 0 ||
        ei_decode_tuple_header(bundle->bytes, at, &size) != 0 ||
        ei_get_type(bundle->bytes, at, &type, &size) != 0 || size >= (int)sizeof bundle->release ||
        ei_decode_string(bundle->bytes, at, bundle->release) != 0)
        node_fail(node, "the agent %s is damaged; install gctop again", path);
}

/* Calls a function of no argument, or of one atom. */
static const char *ask(struct remote *remote, const char *module, const char *function,
                       const char *atom)
{
    ei_x_buff arguments;
    ei_x_new(&arguments);
    if (atom) {
        ei_x_encode_list_header(&arguments, 1);
        ei_x_encode_atom(&arguments, atom);
    }
    ei_x_encode_empty_list(&arguments);
    remote_call(remote, module, function, &arguments);
    return remote_text(remote);
}

static void encode_options(ei_x_buff *arguments, const struct bundle *bundle)
{
    char where[sizeof bundle->path + 32];
    snprintf(where, sizeof where, OPTION_PREFIX "BUNDLE=%s", bundle->path);
    ei_x_encode_list_header(arguments, 1);
    ei_x_encode_string(arguments, where);
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, OPTION_PREFIX, strlen(OPTION_PREFIX)) == 0) {
            ei_x_encode_list_header(arguments, 1);
            ei_x_encode_string(arguments, *entry);
        }
    }
    ei_x_encode_empty_list(arguments);
}

/* Calls a function with the agent's code as its argument, and perhaps with the options too. */
static const char *call_with_code(struct remote *remote, const char *module, const char *function,
                                  const struct bundle *bundle, bool with_options)
{
    ei_x_buff arguments;
    ei_x_new(&arguments);
    ei_x_encode_list_header(&arguments, 1 + with_options);
    ei_x_append_buf(&arguments, bundle->bytes + bundle->code_at, bundle->size - bundle->code_at);
    if (with_options)
        encode_options(&arguments, bundle);
    ei_x_encode_empty_list(&arguments);
    remote_call(remote, module, function, &arguments);
    return remote_text(remote);
}

static void check_node(struct remote *remote, const struct bundle *bundle)
{
    const struct node *node = remote->node;
    if (strtol(ask(remote, "os", "getpid", NULL), NULL, 10) != node->status.inner_pid)
        node_fail(node, "another node answered on its port");
    long release = strtol(ask(remote, "erlang", "system_info", "otp_release"), NULL, 10);
    if (release < strtol(bundle->release, NULL, 10))
        node_fail(node, "it runs OTP %ld, and this build of the agent needs OTP %s or later",
                  release, bundle->release);
}

static void inject(struct remote *remote, const struct bundle *bundle)
{
    for (int attempt = 0; attempt < TRIES; attempt++, usleep(PAUSE_US)) {
        if (strcmp(ask(remote, "erlang", "module_loaded", "gctop_agent"), "true") != 0 &&
            strcmp(call_with_code(remote, "code", "atomic_load", bundle, false), "ok") != 0) {
            /* Unless the last agent's code is still being purged, trying again will not help. */
            if (attempt > 0 && strcmp(ask(remote, "erlang", "whereis", "gctop_unloader"), "") != 0)
                node_fail(remote->node, "it could not load the agent; build gctop with its OTP");
            continue;
        }
        const char *answer = call_with_code(remote, "gctop_agent", "inject", bundle, true);
        if (strcmp(answer, "ok") == 0)
            return;
        if (*answer && strcmp(answer, "busy") != 0)
            node_fail(remote->node, "%s", answer);
    }
    node_fail(remote->node, "the agent was loaded but did not start");
}

static _Noreturn void usage(void)
{
    fputs("usage: attach-erlang [--cookie-file FILE] [--no-inject] PID\n", stderr);
    exit(2);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"cookie-file", required_argument, NULL, 'c'}, {"no-inject", no_argument, NULL, 'n'}, {0}};
    const char *cookie_file = NULL;
    bool may_inject = true;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'c')
            cookie_file = optarg;
        else if (option == 'n')
            may_inject = false;
        else
            usage();
    }
    char *end = NULL;
    long pid = optind == argc - 1 ? strtol(argv[optind], &end, 10) : 0;
    if (pid <= 0 || pid > INT_MAX || *end)
        usage();

    static struct node node;
    static struct bundle bundle;
    static struct ports ports;
    static struct remote remote;
    struct cookie cookie;
    node_open(&node, pid);
    if (!may_inject)
        node_fail(&node, "it can be read only by an agent inside it; leave out --no-inject");
    bundle_read(&node, &bundle);
    if (cookie_file)
        cookie_read(&node, cookie_file, &cookie);
    port_survey(&node, &ports);

    node_enter(&node);
    union address address = port_choose(&node, &ports);
    if (!cookie_file)
        cookie_find(&node, &cookie);
    remote_connect(&remote, &node, &address, &cookie);
    check_node(&remote, &bundle);
    inject(&remote, &bundle);
    remote_close(&remote);
    return 0;
}
