#include "engine/gateway/runtime/state_dir.h"

#include "engine/gateway/runtime/schema.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static const char *const schema_steps[] = {
    INBOX_SCHEMA OUTBOX_SCHEMA PAIRING_SCHEMA ACCOUNT_SCHEMA LEDGER_SCHEMA CRON_SCHEMA,
    OUTBOX_DELIVERIES_STEP,
    INBOX_HALTS_STEP,
    MOVE_INTO_TABLES,
};

static struct str find_home(struct arena *arena)
{
    struct str home = str_from(getenv("HOME"));
    const struct passwd *user = str_starts_with(home, STR("/")) ? NULL : getpwuid(getuid());
    return arena_copy(arena, user ? str_from(user->pw_dir) : str_or(home, STR("/")));
}

static bool make_absolute(struct arena *arena, struct str path, struct str *absolute,
                          struct error *error)
{
    char here[PATH_MAX] = "";
    bool relative = !str_starts_with(path, STR("/"));
    if (relative && !getcwd(here, sizeof here))
        return error_errno(error, "cannot find the current folder");
    bool is_here = str_is(path, ".");
    *absolute = arena_printf(arena, "%s%s%.*s", here, relative && !is_here ? "/" : "",
                             is_here ? 0 : (int)path.len, str_ptr(path));
    return true;
}

bool state_dir_find(const struct options *options, struct arena *arena, struct str *folder,
                    struct error *error)
{
    struct str base = str_from(getenv("XDG_STATE_HOME"));
    if (!str_starts_with(base, STR("/")))
        base = arena_printf(arena, "%s/.local/state", find_home(arena).ptr);
    struct str state = options->state_dir ? str_from(options->state_dir)
                                          : arena_printf(arena, "%s/ocl-engine", base.ptr);
    return make_absolute(arena, state, folder, error);
}

bool state_dir_find_roots(const struct options *options, struct arena *arena, struct roots *roots,
                          struct error *error)
{
    roots->home = find_home(arena);
    return state_dir_find(options, arena, &roots->state, error) &&
           make_absolute(arena, path_folder(str_from(options->artifact)), &roots->artifact, error);
}

struct str state_dir_socket_path(struct arena *arena, int folder_fd)
{
    return arena_printf(arena, "/proc/self/fd/%d/control.sock", folder_fd);
}

int state_dir_lock(struct str folder, struct error *error)
{
    if (!folder_make(folder.ptr, 0700, error))
        return -1;
    AUTO(fd_close) int fd = open(folder.ptr, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        return fd_take(&fd);
    if (errno == EWOULDBLOCK)
        error_format(error, errno, "another engine is using %s", folder.ptr);
    else
        error_from_errno(error, "cannot lock %s", folder.ptr);
    return -1;
}

bool state_dir_has_database(struct str folder)
{
    AUTO(buf_release) struct buf path = {0};
    buf_printf(&path, "%s/" GATEWAY_DATABASE, folder.ptr);
    return access(path.data, F_OK) == 0 || errno != ENOENT;
}

bool state_dir_check_imported(struct str folder, struct error *error)
{
    return !state_dir_has_database(folder) ||
           error_set(error,
                     "%s has the state of a single node; run 'ocl-engine cluster import "
                     "GATEWAY.BIN' to bring it into the cluster",
                     folder.ptr);
}

static struct database *open_database(struct event_base *loop, struct str folder,
                                      const struct database_schema *schema, struct error *error)
{
    AUTO(buf_release) struct buf path = {0};
    buf_printf(&path, "%s/" GATEWAY_DATABASE, folder.ptr);
    return database_open(loop, path.data, schema, error);
}

struct database *state_dir_open_database(struct event_base *loop, struct str folder,
                                         struct error *error)
{
    static const struct database_schema schema = {schema_steps,
                                                  .step_count = COUNT_OF(schema_steps)};
    return open_database(loop, folder, &schema, error);
}

bool state_dir_database_is_old(struct event_base *loop, struct str folder)
{
    static const struct database_schema as_it_is = {schema_steps, COUNT_OF(schema_steps), 1};
    struct error ignored;
    struct database *database = open_database(loop, folder, &as_it_is, &ignored);
    bool is_old = database && !database_is_current(database);
    database_close(database);
    return is_old;
}
