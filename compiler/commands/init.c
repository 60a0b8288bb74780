/* occ init [FILE] */
#include "compiler/commands/command.h"

#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

EMBED(init_config, "compiler/commands/init.json5");

/* O_EXCL also refuses a symbolic link that leads nowhere. */
static enum exit_status create(const char *path)
{
    AUTO(fd_close) int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST)
        return command_fail("%s exists already, and was left as it is", path);
    if (fd < 0)
        return command_fail("cannot create %s: %s", path, strerror(errno));

    struct error error;
    if (!fd_write_all(fd, str_from(init_config), &error) ||
        !(close(fd_take(&fd)) == 0 || error_errno(&error, "cannot close it"))) {
        unlink(path);
        return command_fail("%s: %s", path, error.message);
    }
    printf("Wrote %s. Its first lines say how to run it.\n", path);
    return EXIT_FINE;
}

static enum exit_status run(const struct invocation *invocation)
{
    const char *path = invocation->file_count ? invocation->files[0] : "openclaw.json";
    if (strcmp(path, "-") != 0)
        return create(path);
    command_print(str_from(init_config));
    return EXIT_FINE;
}

const struct command command_init = {
    .name = "init",
    .usage = "init [FILE]",
    .summary = "Write a small config to start from, as openclaw.json by default",
    .most_files = 1,
    .run = run,
};
