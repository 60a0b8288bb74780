/* Paths on the host, some of which a model can write to. "Exact" functions take a canonical path,
 * follow no symbolic link in it, and set errno on failure: ELOOP if they meet one. */
#ifndef OCL_OS_PATHS_H
#define OCL_OS_PATHS_H

#include "stdlib/base/vec.h"

#include <sys/types.h>

enum { PATH_MAX_LINKS = 40 };

struct str path_join(struct arena *arena, struct str folder, struct str rest);
struct str path_name(struct str path);

/* What follows the folder in a path that is within it, without a slash in front. */
struct str path_below(struct str path, struct str folder);
/* Within it, and not the folder itself. */
bool path_inside(struct str path, struct str folder);

void paths_sort(struct strs *paths);

/* Says where the link at this path leads, or is empty if there is none to follow. */
typedef struct str link_reader(const void *context, struct str path, struct arena *arena);

/* Takes ".", ".." and links out of an absolute path, which need not exist. Empty if the links never
 * end. */
struct str path_walk(struct arena *arena, struct str path, link_reader *read_link,
                     const void *context);

/* Walks a path of the host, but leaves unresolved any link inside one of the distrusted folders,
 * which are sorted, so that opening the result exactly fails. */
struct str path_canonical(struct arena *arena, struct str path, const struct strs *distrusted);

int path_open_exact(const char *path, int flags, mode_t mode);
/* Makes the folder and its missing parents, and opens it with O_PATH. */
int folder_make_exact(struct str path);
/* Makes a folder or an empty file, and its missing parents, unless it is there. */
bool path_make_exact(struct str path, bool as_folder);

/* The first program of this name in a list of absolute folders such as PATH holds, or empty. */
struct str path_find_program(struct arena *arena, struct str search_path, struct str name);

/* A name for a file or a container that stands for this text and for no other. */
struct str digest_name(struct arena *arena, struct str text);

#endif
