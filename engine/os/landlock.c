#include "engine/os/landlock.h"

#include "stdlib/base/file.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than Debian 12's headers, each with the ABI version that brought it. */
enum {
    ACCESS_REFER = 1 << 13,          /* 2 */
    ACCESS_TRUNCATE = 1 << 14,       /* 3 */
    ACCESS_IOCTL_DEV = 1 << 15,      /* 5 */
    ACCESS_NET_BIND_TCP = 1 << 0,    /* 4 */
    SCOPE_ABSTRACT_SOCKETS = 1 << 0, /* 6 */
    SCOPE_SIGNALS = 1 << 1,          /* 6 */
};

struct ruleset_attributes {
    uint64_t files;
    uint64_t network;
    uint64_t scopes;
};

static const uint64_t read_rights = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
static const uint64_t write_rights = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                                     LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                                     LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SYM |
                                     ACCESS_REFER | ACCESS_TRUNCATE;
static const uint64_t rights_of_a_file =
    LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE;

bool landlock_begin(struct landlock *rules, struct error *error)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    struct ruleset_attributes attributes = {
        .files = (ACCESS_REFER - 1) | (abi >= 2 ? ACCESS_REFER : 0U) |
                 (abi >= 3 ? ACCESS_TRUNCATE : 0U) | (abi >= 5 ? ACCESS_IOCTL_DEV : 0U),
        .network = abi >= 4 ? ACCESS_NET_BIND_TCP : 0,
        .scopes = abi >= 6 ? SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS : 0,
    };
    rules->handled = attributes.files;
    rules->fd = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    return rules->fd >= 0 ||
           error_errno(error,
                       "Landlock, which keeps agents out of each other's files, needs Linux "
                       "5.13 or later with \"landlock\" in lsm= (or pass --without-landlock)");
}

bool landlock_allow(struct landlock *rules, int fd, enum landlock_access access)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    uint64_t rights =
        (read_rights | (access == LANDLOCK_WRITABLE ? write_rights : 0)) & rules->handled;
    struct landlock_path_beneath_attr rule = {
        .allowed_access = S_ISDIR(status.st_mode) ? rights : rights & rights_of_a_file,
        .parent_fd = fd,
    };
    return syscall(SYS_landlock_add_rule, rules->fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

void landlock_allow_if_present(struct landlock *rules, const char *path)
{
    AUTO(fd_close) int fd = path ? open(path, O_PATH | O_CLOEXEC) : -1;
    UNUSED bool allowed = fd >= 0 && landlock_allow(rules, fd, LANDLOCK_READ_ONLY);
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

void landlock_close_abstract_sockets(void)
{
    struct ruleset_attributes attributes = {.scopes = SCOPE_ABSTRACT_SOCKETS};
    AUTO(fd_close)
    int fd = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    if (fd >= 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        syscall(SYS_landlock_restrict_self, fd, 0);
}
