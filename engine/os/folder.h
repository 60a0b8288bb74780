/* Reading the names in a folder, by descriptor, so that a link put in its place is not followed. */
#ifndef OCL_OS_FOLDER_H
#define OCL_OS_FOLDER_H

#include <dirent.h>

/* NULL on failure, with errno set. */
DIR *folder_open(int parent, const char *name);
/* Accepts a NULL folder, and keeps errno. For AUTO(). */
void folder_close(DIR **folder);

/* Passes over "." and "..". NULL at the end; otherwise valid until the next call. */
const char *folder_next_name(DIR *folder);

#endif
