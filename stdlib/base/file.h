/* Whole files, folders and descriptors. */
#ifndef OCL_BASE_FILE_H
#define OCL_BASE_FILE_H

#include "stdlib/base/arena.h"
#include "stdlib/base/buf.h"
#include "stdlib/base/error.h"

#include <sys/types.h>

/* Closes *fd unless it is negative, and sets it to -1. Keeps errno. For AUTO(). */
void fd_close(int *fd);

/* Hands a descriptor on, out of reach of its AUTO(fd_close). */
static inline int fd_take(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}

/* Append all that there is to out. More than limit bytes is an error with system == EFBIG. */
MUST_USE bool fd_read_all(int fd, size_t limit, struct buf *out, struct error *error);
MUST_USE bool file_read(const char *path, size_t limit, struct buf *out, struct error *error);

MUST_USE bool fd_write_all(int fd, struct str bytes, struct error *error);

/* An anonymous file that holds these bytes, positioned at its start. -1 on failure. */
int fd_from_bytes(struct str bytes, struct error *error);

/* A file written beside its destination, so that several can be made ready before any is replaced.
 * The zero value holds nothing. */
struct staged_file {
    struct buf destination;
    struct buf temporary;
};

/* Writes and syncs the content. The file gets exactly this mode. If path is a symbolic link, its
 * target is what will be replaced; anything else that is not a regular file is refused. */
MUST_USE bool file_stage(struct staged_file *file, const char *path, struct str content,
                         mode_t mode, struct error *error);
MUST_USE bool file_commit(struct staged_file *file, struct error *error);
/* Removes the content unless it was committed. For AUTO(). */
void file_unstage(struct staged_file *file);

/* Stages and commits: a reader sees the old content or the new, also after a crash. */
MUST_USE bool file_replace(const char *path, struct str content, mode_t mode, struct error *error);

/* Makes a folder and its missing parents. One that exists is left as it is. */
MUST_USE bool folder_make(const char *path, mode_t mode, struct error *error);

/* All but the last component: "." if there is none, "/" for the root. */
struct str path_folder(struct str path);

/* Whether path is folder or lies inside it. Both must be normalised. */
bool path_within(struct str path, struct str folder);

#endif
