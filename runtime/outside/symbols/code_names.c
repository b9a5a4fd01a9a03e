#include "runtime/outside/symbols/code_names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const system_libraries[] = {
    "libc.so",  "libc-2.",  "libpthread",  "ld-linux",    "ld-musl",  "libstdc++.", "libc++.",
    "libgcc_s", "libasan.", "libjemalloc", "libtcmalloc", "libgctop", NULL};

/* Standard libraries that are compiled into the program, and well-known wrappers of locks. */
static const char *const library_functions[] = {
    "std::",         "__gnu_cxx::", "__gthread_",  "__glibcxx_", "__interceptor_", "core::",
    "alloc::",       "lock_api::",  "parking_lot", "absl::",     "boost::",        "pthread_",
    "__pthread_",    "___pthread_", "__lll_",      "__futex_",   "psi_mutex_",     "psi_rwlock_",
    "psi_cond_",     "uv_mutex_",   "uv_cond_",    "g_mutex_",   "g_cond_",        "PGSemaphore",
    "inline_mysql_", NULL};

/* How a program that is linked statically has the C library's blocking calls. */
static const char libc_functions[] =
    " accept accept4 clock_nanosleep clone clone3 connect epoll_pwait epoll_wait fdatasync fgets"
    " fsync nanosleep pause poll ppoll pread64 pwrite64 read recv recvfrom recvmsg select sem_wait"
    " send sendto sleep start_thread syscall usleep waitpid write ";

static bool is_static_libc(const struct frame *frame)
{
    char word[32];
    int length = snprintf(word, sizeof word, " %s ", frame->function);
    return !*frame->file && length < (int)sizeof word &&
           (strstr(libc_functions, word) || !strncmp(word, " __lll_", 7) ||
            !strncmp(word, " __libc_", 8) || !strncmp(word, " _IO_", 5));
}

static bool starts_with_any(const char *text, const char *const *starts)
{
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

bool code_is_system_library(const struct code_module *module)
{
    return module && starts_with_any(module->name, system_libraries);
}

void code_name_address(const struct code_module *module, uint64_t address, char *text, size_t size)
{
    if (module)
        snprintf(text, size, "%.100s+0x%" PRIx64, module->name, address - module->bias);
    else
        snprintf(text, size, "0x%" PRIx64, address);
}

static bool lies_in_standard_source(const struct frame *frame)
{
    const char *includes = strstr(frame->file, "/include/");
    return (includes && strstr(includes, "/c++/")) || strncmp(frame->file, "/rustc/", 7) == 0;
}

static void name_frame(const struct code_module *module, uint64_t address,
                       const struct frame *frame, bool inlined, struct named_frame *named)
{
    char *text = named->text;
    size_t size = sizeof named->text;
    bool standard = lies_in_standard_source(frame);
    named->author = code_is_system_library(module) || is_static_libc(frame) ? CODE_LIBRARY
                    : starts_with_any(frame->function, library_functions) || (inlined && standard)
                        ? CODE_HEADER
                        : CODE_USER;
    named->has_function = *frame->function;
    named->has_line = *frame->file;
    int length = named->has_function ? snprintf(text, size, "%.120s ", frame->function) : 0;
    /* Where inlining is not described, the program's function has a line of the library's. */
    if (named->has_line && !(named->author == CODE_USER && standard))
        snprintf(text + length, size - length, "%.100s:%d", basename(frame->file), frame->line);
    else
        code_name_address(module, address, text + length, size - length);
}

/* A system library's lines help nobody, and its debug information is slow to load. */
static size_t find_frames(const struct code_module *module, uint64_t address, struct frame *frames)
{
    struct symbol symbol;
    if (module && !code_is_system_library(module))
        return symbols_frames(module->symbols, address - module->bias, frames);
    *frames = (struct frame){.line = 0};
    if (module && symbols_find(module->symbols, address - module->bias, &symbol))
        memcpy(frames->function, symbol.name, sizeof frames->function);
    return 1;
}

size_t code_name_frames(code_module_finder *find, void *context, const uint64_t *returns,
                        size_t count, struct named_frame frames[static MAX_NAMED_FRAMES])
{
    size_t named = 0;
    for (size_t call = 0; call < count && named < MAX_NAMED_FRAMES; call++) {
        struct frame found[MAX_INLINED];
        /* The byte before a return address is part of the call, and so on its line. */
        uint64_t address = returns[call] - 1;
        const struct code_module *module = find(context, address);
        size_t depth = find_frames(module, address, found);
        for (size_t i = 0; i < depth && named < MAX_NAMED_FRAMES; i++) {
            name_frame(module, address, &found[i], i + 1 < depth, &frames[named]);
            frames[named++].call = call;
        }
    }
    return named;
}

size_t code_site(const struct named_frame *frames, size_t count)
{
    size_t unnamed = count, compiled_in = 0;
    for (size_t i = 0; i < count; i++) {
        /* _start is the program's in name only. */
        if (frames[i].author == CODE_USER && frames[i].has_function &&
            strncmp(frames[i].text, "_start ", 7) != 0)
            return i;
        if (frames[i].author == CODE_USER && unnamed == count)
            unnamed = i;
        if (frames[i].author == CODE_HEADER)
            compiled_in = i;
    }
    return unnamed < count ? unnamed : compiled_in;
}
