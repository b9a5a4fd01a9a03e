#include "src/runtimes/native/obstacle.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

struct program {
    ElfW(Ehdr) header;
    char loader[256]; /* "" if it is statically linked */
    bool has_libgctop;
};

static bool read_program(const char *path, struct program *program)
{
    *program = (struct program){0};
    ElfW(Ehdr) *header = &program->header;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_elf = pread(fd, header, sizeof *header, 0) == sizeof *header &&
                  memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
    ElfW(Phdr) segment;
    for (size_t i = 0; is_elf && i < header->e_phnum &&
                       pread(fd, &segment, sizeof segment, header->e_phoff + i * sizeof segment) ==
                           sizeof segment;
         i++) {
        char contents[1024] = "";
        size_t size = segment.p_filesz < sizeof contents ? segment.p_filesz : sizeof contents - 1;
        if ((segment.p_type != PT_INTERP && segment.p_type != PT_NOTE) ||
            pread(fd, contents, size, segment.p_offset) < 0)
            continue;
        if (segment.p_type == PT_INTERP)
            snprintf(program->loader, sizeof program->loader, "%s", contents);
        else
            program->has_libgctop |= memmem(contents, size, "gctop", sizeof "gctop") != NULL;
    }
    if (fd >= 0)
        close(fd);
    return is_elf;
}

static bool gains_privileges(const char *path)
{
    struct stat info;
    struct statvfs filesystem;
    if (stat(path, &info) != 0 || statvfs(path, &filesystem) != 0 || filesystem.f_flag & ST_NOSUID)
        return false;
    return (info.st_mode & S_ISUID && info.st_uid != getuid()) ||
           (info.st_mode & S_ISGID && info.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

const char *native_obstacle(const char *executable, bool *harmful)
{
    struct program theirs, ours;
    bool is_elf = read_program(executable, &theirs) && read_program("/proc/self/exe", &ours);
    if (theirs.has_libgctop)
        return NULL;
    if (gains_privileges(executable))
        return "it is setuid, setgid or has capabilities, so the dynamic linker loads no agent "
               "into it; run it as the user that it would become";
    if (!is_elf)
        return NULL;
    if (theirs.header.e_machine != ours.header.e_machine ||
        theirs.header.e_ident[EI_CLASS] != ours.header.e_ident[EI_CLASS] ||
        strstr(theirs.loader, "ld-musl")) {
        *harmful = true;
        return "it is built for another processor or C library than the agent";
    }
    /* The dynamic linker has no loader either, and can be run as a command. */
    if (!*theirs.loader && strcmp(basename(executable), basename(ours.loader)) != 0)
        return "it is statically linked, so no agent can be loaded into it; link it dynamically, "
               "or with libgctop";
    return NULL;
}
