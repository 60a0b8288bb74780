/* A stranger's path to a shell outside any sandbox. */
#include "compiler/lint/exposure.h"

static void check_path(struct lint *lint, const struct reach_path *path)
{
    const char *why = exposure_host_shell(lint, path);
    if (why)
        exposure_report(lint, path, "run commands on the host", "exec", why);
}

void lint_exposed_shell(struct lint *lint)
{
    exposure_each_strangers_path(lint, check_path);
}
