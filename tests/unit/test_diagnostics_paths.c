#include "base/files.h"
#include "diagnostics/target.h"
#include "os/root_path.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

// This folder holds `outside` and the folder `root`, which holds `file` and links.
static char home[] = "/tmp/jitledger-paths-XXXXXX";
static char root_path[64], outside[64];
static int root;

static int make_tree(void **state)
{
    (void)state;
    assert_non_null(mkdtemp(home));
    (void)snprintf(root_path, sizeof root_path, "%s/root", home);
    (void)snprintf(outside, sizeof outside, "%s/outside", home);
    assert_int_equal(mkdir(root_path, 0700) | close(creat(outside, 0600)), 0);
    root = open(root_path, O_PATH);
    return close(openat(root, "file", O_CREAT, 0600)) | mkfifoat(root, "fifo", 0600) |
           symlinkat("/file", root, "inward") | symlinkat(outside, root, "absolute") |
           symlinkat("..", root, "up");
}

static int remove_tree(void **state)
{
    (void)state;
    folder_remove(root_path);
    folder_remove(home);
    return close(root);
}

static bool opens(int descriptor)
{
    return descriptor >= 0 && close(descriptor) == 0;
}

static void paths_stay_within_the_root(void **state)
{
    (void)state;
    const struct target target = {.root = root, .uid = geteuid()};
    const char *const inside[] = {"/file", "//./file", "/"};
    const char *const beyond[] = {"/absolute", "/up/outside", "/../outside", outside};
    for (size_t i = 0; i < COUNT_OF(inside); i++) {
        assert_true(opens(target_open_path(&target, inside[i], O_RDONLY)));
        assert_true(opens(root_path_open_stepwise(root, inside[i], O_RDONLY)));
    }
    for (size_t i = 0; i < COUNT_OF(beyond); i++) {
        assert_false(opens(target_open_path(&target, beyond[i], O_RDONLY)));
        assert_false(opens(root_path_open_stepwise(root, beyond[i], O_RDONLY)));
    }
    assert_false(opens(root_path_open_stepwise(root, "/inward", O_RDONLY)));
    assert_true(opens(target_open_path(&target, "/fifo", O_RDONLY)));
}

static void root_has_only_the_rights_of_the_target(void **state)
{
    (void)state;
    const struct target target = {.root = root, .uid = 65534, .gid = 65534};
    uid_t own = geteuid();
    gid_t own_group = getegid();
    assert_true(target_impersonate(&target));
    assert_int_equal(opens(target_open_path(&target, "/file", O_RDONLY)), own != 0);
    assert_int_equal(geteuid(), own ? own : target.uid);
    target_stop_impersonating(&target);
    assert_int_equal(geteuid(), own);
    assert_int_equal(getegid(), own_group);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_stay_within_the_root),
        cmocka_unit_test(root_has_only_the_rights_of_the_target),
    };
    return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
