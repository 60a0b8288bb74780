/* A stranger's path to a shell outside any sandbox. */
#include "compiler/lint/exposure.h"

void lint_exposed_shell(struct lint *lint)
{
    VEC_EACH (path, &lint->reach.paths) {
        const char *why =
            exposure_is_strangers(lint, *path) ? exposure_host_shell(lint, *path) : NULL;
        if (why)
            exposure_report(lint, *path, "run commands on the host", "exec", why);
    }
}
