/* A stranger's path to a shell outside any sandbox. */
#include "compiler/lint/exposure.h"
#include "stdlib/prelude/tools.h"

static void check_path(struct lint *lint, const struct reach_path *path)
{
    const char *why = exposure_host_shell(lint, path);
    if (why)
        exposure_report(lint, path, "run commands on the host", reach_tool_with(path, NEEDS_SHELL),
                        why);
}

void lint_exposed_shell(struct lint *lint)
{
    exposure_each_strangers_path(lint, check_path);
}
