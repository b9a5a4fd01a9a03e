/* runtime/common, held against what the kernel's own calls say of the same process. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/common/maps.h"
#include "runtime/common/privileges.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

static void *sleep_for_good(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void take_an_awkward_name(void)
{
    prctl(PR_SET_NAME, "a) Z 7 (b");
    sleep_for_good(NULL);
}

static void a_name_cannot_pass_for_other_fields(void **state UNUSED)
{
    struct procfs_stat stat;
    struct procfs_status status;
    pid_t pid = child_fork(take_an_awkward_name)->pid;
    UNTIL(procfs_stat(pid, pid, &stat) && !strcmp(stat.name, "a) Z 7 (b") && stat.state == 'S');
    assert_int_equal(stat.parent, getpid());
    assert_false(stat.is_kernel_thread || stat.is_exiting);
    assert_true(procfs_status(pid, &status));
    assert_int_equal(status.parent, getpid());
    assert_int_equal(status.live_thread, pid);
    assert_int_equal(status.effective_uid, geteuid());
    assert_true(status.rss_bytes > 0);
}

static void leave_a_thread_behind(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, sleep_for_good, NULL);
    pthread_exit(NULL);
}

static bool count_mapping(void *context, const struct mapping *mapping UNUSED)
{
    return ++*(int *)context;
}

static void a_process_outlives_its_main_thread(void **state UNUSED)
{
    struct procfs_stat stat;
    struct procfs_status status;
    char title[64];
    int mappings = 0;
    pid_t pid = child_fork(leave_a_thread_behind)->pid;
    UNTIL(procfs_stat(pid, pid, &stat) && stat.state == 'Z');
    assert_true(procfs_status(pid, &status));
    assert_int_equal(status.inner_pid, pid);
    assert_int_not_equal(status.live_thread, pid);
    assert_true(status.rss_bytes > 0);
    assert_non_null(procfs_title(pid, title, sizeof title));
    assert_true(maps_each(pid, count_mapping, &mappings) && mappings > 5);

    kill(pid, SIGKILL);
    UNTIL(!procfs_status(pid, &status));
}

static bool find_by_start(void *context, const struct mapping *mapping)
{
    struct mapping *wanted = context;
    if (mapping->start != wanted->start)
        return true;
    *wanted = *mapping;
    wanted->path = textf("%s", mapping->path);
    return false;
}

static void a_mapping_has_its_file_and_rights(void **state UNUSED)
{
    struct stat info;
    const char *path = scratch("two words");
    size_t page = sysconf(_SC_PAGESIZE);
    int fd = open(path, O_CREAT | O_RDWR, 0600);
    void *mapped = mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, fd, (off_t)page);
    assert_int_equal(fstat(fd, &info) | unlink(path) | close(fd), 0);
    struct mapping found = {.start = (uintptr_t)mapped};
    assert_true(maps_each(getpid(), find_by_start, &found));
    munmap(mapped, 2 * page);
    assert_string_equal(found.path, path);
    assert_int_equal(found.end - found.start, 2 * page);
    assert_int_equal(found.offset, page);
    assert_int_equal(found.inode, info.st_ino);
    assert_true(found.deleted && found.shared && found.readable && !found.writable);
    assert_false(maps_parse_line(textf("Anonymous:  4 kB"), &found));
}

static struct procfs_status wanted_rights;

static void drop_and_wait(void)
{
    if (privileges_drop(&wanted_rights) == 0 && prctl(PR_SET_NAME, "dropped") == 0)
        sleep_for_good(NULL);
}

static struct procfs_status after_dropping_to(struct procfs_status process)
{
    char name[PROCFS_NAME_BYTES];
    wanted_rights = process;
    pid_t pid = child_fork(drop_and_wait)->pid;
    UNTIL(!strcmp(procfs_thread_name(pid, pid, name), "dropped"));
    assert_true(procfs_status(pid, &process));
    return process;
}

static void root_keeps_no_right_that_the_process_lacks(void **state UNUSED)
{
    sandbox_require();
    struct procfs_status set_user_id = after_dropping_to((struct procfs_status){
        .real_uid = USER_UID, .real_gid = USER_UID, .groups = {77, 78}, .group_count = 2});
    assert_int_equal(set_user_id.effective_uid, USER_UID);
    assert_int_equal(set_user_id.group_count, 2);
    assert_int_equal(set_user_id.groups[1], 78);

    struct procfs_status stepped_down = after_dropping_to((struct procfs_status){
        .effective_uid = USER_UID, .effective_gid = USER_UID, .permitted_capabilities = ~0ull});
    assert_int_equal(stepped_down.real_uid, USER_UID);
    assert_int_equal(stepped_down.permitted_capabilities, 0);

    struct procfs_status confined =
        after_dropping_to((struct procfs_status){.permitted_capabilities = 1});
    assert_int_equal(confined.effective_uid, 0);
    assert_int_equal(confined.permitted_capabilities, 1);
}

int main(void)
{
    sandbox_enter();
    const struct CMUnitTest tests[] = {
        TEST(a_name_cannot_pass_for_other_fields), TEST(a_process_outlives_its_main_thread),
        TEST(a_mapping_has_its_file_and_rights), TEST(root_keeps_no_right_that_the_process_lacks)};
    return RUN_TESTS(tests);
}
