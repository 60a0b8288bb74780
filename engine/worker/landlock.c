#include "engine/worker/landlock.h"

#include "stdlib/base/file.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than Debian 12's headers, each with the ABI version that brought it. */
enum {
    ACCESS_REFER = 1 << 13,                 /* 2 */
    ACCESS_TRUNCATE = 1 << 14,              /* 3 */
    ACCESS_IOCTL_DEV = 1 << 15,             /* 5 */
    ACCESS_NET_BIND_TCP = 1 << 0,           /* 4 */
    SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 3, /* 6 */
};

struct ruleset_attributes {
    uint64_t files;
    uint64_t network;
    uint64_t scopes;
};

static const uint64_t read_rights = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
static const uint64_t write_rights = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                                     LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                                     LANDLOCK_ACCESS_FS_MAKE_REG | ACCESS_REFER | ACCESS_TRUNCATE;
static const uint64_t rights_of_a_file =
    LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE;

bool landlock_begin(struct landlock *rules, struct error *error)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    struct ruleset_attributes attributes = {
        .files = (ACCESS_REFER - 1) | (abi >= 2 ? ACCESS_REFER : 0U) |
                 (abi >= 3 ? ACCESS_TRUNCATE : 0U) | (abi >= 5 ? ACCESS_IOCTL_DEV : 0U),
        .network = abi >= 4 ? ACCESS_NET_BIND_TCP : 0,
        .scopes = abi >= 6 ? SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS : 0,
    };
    rules->handled = attributes.files;
    rules->fd = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    return rules->fd >= 0 ||
           error_errno(error,
                       "Landlock, which keeps agents out of each other's files, needs Linux "
                       "5.13 or later with \"landlock\" in lsm= (or pass --without-landlock)");
}

bool landlock_allow(struct landlock *rules, const char *path, enum landlock_access access,
                    struct error *error)
{
    AUTO(fd_close) int fd = open(path, O_PATH | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_errno(error, "cannot open %s", path);
    uint64_t rights =
        (read_rights | (access == LANDLOCK_WRITABLE ? write_rights : 0)) & rules->handled;
    struct landlock_path_beneath_attr rule = {
        .allowed_access = S_ISDIR(status.st_mode) ? rights : rights & rights_of_a_file,
        .parent_fd = fd,
    };
    return syscall(SYS_landlock_add_rule, rules->fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0 ||
           error_errno(error, "cannot allow %s", path);
}

void landlock_allow_if_present(struct landlock *rules, const char *path)
{
    struct error absent;
    UNUSED bool allowed = path && landlock_allow(rules, path, LANDLOCK_READ_ONLY, &absent);
}

bool landlock_enforce(struct landlock *rules, struct error *error)
{
    return syscall(SYS_landlock_restrict_self, rules->fd, 0) == 0 ||
           error_errno(error, "cannot enforce Landlock");
}

void landlock_release(struct landlock *rules)
{
    fd_close(&rules->fd);
}
