#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void fd_close(int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

static bool too_large(size_t limit, struct error *error)
{
    if (limit % MIB == 0)
        error_format(error, EFBIG, "larger than the limit of %zu MiB", limit / MIB);
    else
        error_format(error, EFBIG, "larger than the limit of %zu bytes", limit);
    return false;
}

bool fd_read_all(int fd, size_t limit, struct buf *out, struct error *error)
{
    struct stat status;
    size_t expected = fstat(fd, &status) == 0 && status.st_size > 0 ? (size_t)status.st_size : 0;
    if (expected > limit)
        return too_large(limit, error);
    for (size_t total = 0; total <= limit;) {
        /* One byte past the expected end finds the end without growing the buffer. */
        size_t wanted = expected && total <= expected ? expected - total + 1 : 16 * KIB;
        ssize_t got = read(fd, buf_reserve(out, wanted), wanted);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR) {
            error_format(error, errno, "%s", strerror(errno));
            return false;
        }
        if (got > 0) {
            buf_advance(out, (size_t)got);
            total += (size_t)got;
        }
    }
    return too_large(limit, error);
}

bool file_read(const char *path, size_t limit, struct buf *out, struct error *error)
{
    AUTO(fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(error, "cannot read %s", path);
    return fd_read_all(fd, limit, out, error) || error_wrap(error, "cannot read %s", path);
}

bool fd_write_all(int fd, struct str bytes, struct error *error)
{
    while (bytes.len) {
        ssize_t written = write(fd, bytes.ptr, bytes.len);
        if (written < 0 && errno != EINTR) {
            error_format(error, errno, "%s", strerror(errno));
            return false;
        }
        bytes = str_skip(bytes, written > 0 ? (size_t)written : 0);
    }
    return true;
}

int fd_from_bytes(struct str bytes, struct error *error)
{
    AUTO(fd_close) int fd = memfd_create("bytes", MFD_CLOEXEC);
    if (fd < 0)
        error_from_errno(error, "cannot make an anonymous file");
    if (fd < 0 || !fd_write_all(fd, bytes, error))
        return -1;
    lseek(fd, 0, SEEK_SET);
    return fd_take(&fd);
}

bool file_stage(struct staged_file *file, const char *path, struct str content, mode_t mode,
                struct error *error)
{
    char resolved[PATH_MAX];
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "cannot write %s: not a regular file", path);
    buf_add(&file->destination, str_from(realpath(path, resolved) ? resolved : path));
    buf_printf(&file->temporary, "%s.XXXXXX", file->destination.data);

    AUTO(fd_close) int fd = mkostemp(file->temporary.data, O_CLOEXEC);
    if (fd < 0) {
        error_from_errno(error, "cannot write %s", path);
        buf_release(&file->temporary);
        return false;
    }
    if (!fd_write_all(fd, content, error))
        return error_wrap(error, "cannot write %s", path);
    if (fchmod(fd, mode) != 0 || fsync(fd) != 0 || close(fd_take(&fd)) != 0)
        return error_errno(error, "cannot write %s", path);
    return true;
}

bool file_commit(struct staged_file *file, struct error *error)
{
    if (rename(file->temporary.data, file->destination.data) != 0)
        return error_errno(error, "cannot replace %s", file->destination.data);
    buf_release(&file->temporary);

    AUTO(str_free) struct str folder = str_clone(path_folder(buf_str(&file->destination)));
    AUTO(fd_close) int fd = open(folder.ptr, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A folder that may be written but not read cannot be synced; the rename stands. */
    return fd < 0 || fsync(fd) == 0 || error_errno(error, "cannot sync %s", folder.ptr);
}

void file_unstage(struct staged_file *file)
{
    if (file->temporary.len)
        unlink(file->temporary.data);
    buf_release(&file->temporary);
    buf_release(&file->destination);
}

bool file_replace(const char *path, struct str content, mode_t mode, struct error *error)
{
    AUTO(file_unstage) struct staged_file file = {0};
    return file_stage(&file, path, content, mode, error) && file_commit(&file, error);
}

bool folder_make(const char *path, mode_t mode, struct error *error)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT)
        return error_errno(error, "cannot create %s", path);
    AUTO(str_free) struct str parent = str_clone(path_folder(str_from(path)));
    if (!str_is(parent, path) && !folder_make(parent.ptr, mode, error))
        return false;
    return mkdir(path, mode) == 0 || errno == EEXIST ||
           error_errno(error, "cannot create %s", path);
}

struct str path_folder(struct str path)
{
    const char *slash = memrchr(str_ptr(path), '/', path.len);
    if (!slash)
        return STR(".");
    return str_first(path, size_max((size_t)(slash - path.ptr), 1));
}

bool path_within(struct str path, struct str folder)
{
    return str_consume(&path, folder) &&
           (path.len == 0 || path.ptr[0] == '/' || str_is(folder, "/"));
}
