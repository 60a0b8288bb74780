#include "engine/sessions/blob_folder.h"

#include "engine/os/folder.h"
#include "engine/sessions/session_file.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING ".blobs"
#define UNFINISHED "unfinished"
#define BLOB_MAX_BYTES (512 * MIB)

static struct str folder_name(struct arena *arena, struct str session)
{
    return ARENA_CONCAT(arena, session_file_stem(arena, session), STR(ENDING));
}

/* An earlier line may name the same blob, so it is replaced only by a whole one. */
static bool write_blob(int folder, const struct blob *blob)
{
    struct error ignored;
    AUTO(fd_close)
    int fd = openat(folder, UNFINISHED, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    return fd >= 0 && fd_write_all(fd, blob->bytes, &ignored) && fdatasync(fd) == 0 &&
           renameat(folder, UNFINISHED, folder, blob->sha256.ptr) == 0;
}

bool blob_folder_add(int sessions, struct str session, const struct blobs *blobs,
                     struct error *error)
{
    if (!blobs->count)
        return true;
    AUTO(arena_release) struct arena arena = {0};
    const char *name = folder_name(&arena, session).ptr;
    AUTO(folder_close)
    DIR *folder =
        mkdirat(sessions, name, 0700) == 0 || errno == EEXIST ? folder_open(sessions, name) : NULL;
    if (!folder)
        return error_errno(error, "cannot make %s", name);
    VEC_EACH (blob, blobs) {
        if (!write_blob(dirfd(folder), blob)) {
            error_from_errno(error, "cannot write %s/%s", name, blob->sha256.ptr);
            unlinkat(dirfd(folder), UNFINISHED, 0);
            return false;
        }
    }
    return (fsync(dirfd(folder)) == 0 && fsync(sessions) == 0) ||
           error_errno(error, "cannot sync %s", name);
}

bool blob_folder_read(int sessions, struct str session, struct str sha256, struct arena *arena,
                      struct str *bytes, struct error *error)
{
    const char *path = ARENA_CONCAT(arena, folder_name(arena, session), STR("/"), sha256).ptr;
    AUTO(fd_close) int fd = openat(sessions, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || error_errno(error, "cannot open %s", path);
    AUTO(buf_release) struct buf content = {0};
    if (!fd_read_all(fd, BLOB_MAX_BYTES, &content, error))
        return error_wrap(error, "cannot read %s", path);
    *bytes = arena_copy(arena, buf_str(&content));
    return true;
}

static bool remove_folder(int sessions, const char *name, struct error *error)
{
    AUTO(folder_close) DIR *folder = folder_open(sessions, name);
    bool ok = folder;
    for (const char *blob; ok && (blob = folder_next_name(folder));)
        ok = unlinkat(dirfd(folder), blob, 0) == 0 || errno == ENOENT;
    return (ok && unlinkat(sessions, name, AT_REMOVEDIR) == 0) || errno == ENOENT ||
           error_errno(error, "cannot remove %s", name);
}

bool blob_folder_remove(int sessions, struct str session, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    return remove_folder(sessions, folder_name(&arena, session).ptr, error);
}

/* A crash in a session's first append leaves a file with no header, which no listing shows. */
static bool lacks_session(int sessions, struct str stem, bool one_off)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str name = session_file_name_of_stem(&arena, stem, one_off);
    AUTO(fd_close) int fd = openat(sessions, name.ptr, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT;
    struct session_file file = {.fd = fd, .name = name};
    struct error ignored;
    return session_file_read_header(&file, &arena, &ignored) && !file.start;
}

static bool is_stray(int sessions, struct str name)
{
    if (!str_ends_with(name, STR(ENDING)))
        return false;
    struct str stem = str_first(name, name.len - strlen(ENDING));
    return lacks_session(sessions, stem, false) && lacks_session(sessions, stem, true);
}

bool blob_folder_remove_strays(struct str sessions_path, struct error *error)
{
    AUTO(folder_close) DIR *sessions = opendir(sessions_path.ptr);
    if (!sessions)
        return errno == ENOENT || error_errno(error, "cannot list %s", sessions_path.ptr);
    int fd = dirfd(sessions);
    for (const char *name; (name = folder_next_name(sessions));) {
        if (is_stray(fd, str_from(name)) && !remove_folder(fd, name, error))
            return false;
    }
    return fsync(fd) == 0 || error_errno(error, "cannot sync %s", sessions_path.ptr);
}
