#include "engine/os/folder.h"

#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>

DIR *folder_open(int parent, const char *name)
{
    AUTO(fd_close) int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (folder)
        fd_take(&fd);
    return folder;
}

void folder_close(DIR **folder)
{
    int cause = errno;
    if (*folder)
        closedir(*folder);
    errno = cause;
}

const char *folder_next_name(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    }
    return NULL;
}
