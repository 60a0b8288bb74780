/* Which version 2 groups the engine takes over, tried on folders that stand in for them. */
#include "engine/keeper/cgroup.h"

#include "engine/os/kernel_file.h"
#include "engine/sandbox/guest_folder.h"
#include "stdlib/base/file.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/xattr.h>
#include <unistd.h>

struct fixture {
    struct arena arena;
    char root[sizeof "cgroup-XXXXXX"];
    const char *group;
};

static void put(struct fixture *fixture, const char *name, struct str content)
{
    struct error error;
    const char *path = arena_printf(&fixture->arena, "%s/%s", fixture->group, name).ptr;
    assert_true(
        folder_make(arena_copy(&fixture->arena, path_folder(str_from(path))).ptr, 0755, &error));
    assert_true(file_replace(path, content, 0644, &error));
}

static struct str get(struct fixture *fixture, const char *name)
{
    return kernel_file_read(&fixture->arena, "%s/%s", fixture->group, name);
}

static int make_group(void **state)
{
    struct fixture *fixture = *state = NEW(struct fixture);
    *fixture = (struct fixture){.root = "cgroup-XXXXXX"};
    assert_non_null(mkdtemp(fixture->root));
    fixture->group = arena_printf(&fixture->arena, "%s/unit", fixture->root).ptr;
    put(fixture, "cgroup.controllers", STR("memory pids\n"));
    put(fixture, "cgroup.subtree_control", STR(""));
    put(fixture, "cgroup.procs", arena_printf(&fixture->arena, "%d\n", getpid()));
    put(fixture, "ocl-engine/cgroup.procs", STR(""));
    return prctl(PR_SET_NAME, "ocl-engine");
}

static int remove_group(void **state)
{
    struct fixture *fixture = *state;
    assert_true(guest_folder_remove(fixture->root));
    arena_release(&fixture->arena);
    free(fixture);
    return 0;
}

static void delegate(const struct fixture *fixture)
{
    if (setxattr(fixture->group, "user.delegate", "1", 1, 0) != 0)
        skip();
}

static void expect_untouched(struct fixture *fixture)
{
    assert_str(cgroup_claim(&fixture->arena, fixture->root, STR("0::/unit\n")).path, "");
    assert_str(get(fixture, "cgroup.subtree_control"), "");
    assert_str(get(fixture, "ocl-engine/cgroup.procs"), "");
}

static void a_delegated_group_is_claimed_from_itself_or_its_leaf(void **state)
{
    struct fixture *fixture = *state;
    delegate(fixture);
    assert_str(cgroup_claim(&fixture->arena, fixture->root, STR("0::/unit\n")).path,
               fixture->group);
    assert_int_equal(kernel_field(get(fixture, "ocl-engine/cgroup.procs"), ""), getpid());
    assert_str(get(fixture, "cgroup.subtree_control"), "+memory +pids");
    assert_str(cgroup_claim(&fixture->arena, fixture->root, STR("0::/unit/ocl-engine\n")).path,
               fixture->group);
}

static void a_group_that_is_only_writable_is_left_to_its_manager(void **state)
{
    expect_untouched(*state);
}

static void a_group_with_other_programs_in_it_is_left(void **state)
{
    delegate(*state);
    assert_int_equal(prctl(PR_SET_NAME, "bash"), 0);
    expect_untouched(*state);
}

static void a_group_that_lacks_a_controller_is_left(void **state)
{
    delegate(*state);
    put(*state, "cgroup.controllers", STR("pids\n"));
    expect_untouched(*state);
}

#define WITH_GROUP(test) cmocka_unit_test_setup_teardown(test, make_group, remove_group)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_GROUP(a_delegated_group_is_claimed_from_itself_or_its_leaf),
        WITH_GROUP(a_group_that_is_only_writable_is_left_to_its_manager),
        WITH_GROUP(a_group_with_other_programs_in_it_is_left),
        WITH_GROUP(a_group_that_lacks_a_controller_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
