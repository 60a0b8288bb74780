/* The files of one turn, for file tools: the same as its commands see, under the same names.
 *
 *     /workspace            the turn's folder: the agent's workspace if the turn is trusted; a
 *                           folder for the conversation if it is a guest's; a scratch folder if
 *                           workspaceAccess is "none". Read-only if workspaceAccess is "ro".
 *     /workspace/knowledge  for a guest, the workspace's own, read-only
 *     /skills/N             manifest.skill_search.folders[N], read-only; for a guest only its
 *                           Markdown files, and only through file tools
 *     /shared               if the sandbox is shared
 *     and the targets of the sandbox's mounts.
 *
 * A relative path starts where commands do. ".." and symbolic links are followed within those names
 * and lead nowhere else. What is hidden (other agents' folders, the state, the config, secrets) is
 * refused. Errors are for the model to read: they name the path as it was given, and keep errno in
 * error->system (ENOENT for a missing file, EACCES for what is out of reach). */
#ifndef OCL_SANDBOX_WORKSPACE_H
#define OCL_SANDBOX_WORKSPACE_H

#include "engine/sandbox/launch.h"

struct workspace;

/* Kept in the arena, and holds no descriptor. Makes the turn's folder if need be. NULL on failure.
 */
struct workspace *workspace_open(const struct launch *launch, const struct turn_request *turn,
                                 struct arena *arena, struct error *error);

/* Opens a regular file for reading. The caller closes it; -1 on failure. */
int workspace_read(const struct workspace *workspace, struct str path, struct error *error);

/* Creates or replaces a regular file, and makes its missing folders. A reader sees the old content
 * or the new, and a file that is replaced keeps its permissions. */
MUST_USE bool workspace_write(const struct workspace *workspace, struct str path,
                              struct str content, struct error *error);

/* Whether the path may be written or removed. Changes nothing. */
MUST_USE bool workspace_may_write(const struct workspace *workspace, struct str path,
                                  struct error *error);

/* Removes a file, or a symbolic link itself. */
MUST_USE bool workspace_remove(const struct workspace *workspace, struct str path,
                               struct error *error);

/* Renames a file, or a symbolic link itself, and makes the missing folders of to, which must not
 * exist. */
MUST_USE bool workspace_move(const struct workspace *workspace, struct str from, struct str to,
                             struct error *error);

enum entry_kind { ENTRY_FILE, ENTRY_FOLDER, ENTRY_LINK, ENTRY_OTHER };

struct folder_entry {
    struct str name;
    enum entry_kind kind;
};

struct folder_entries {
    VEC_FIELDS(struct folder_entry);
};

/* A folder's entries, sorted by name, without ".", ".." and what is hidden. They are kept in the
 * workspace's arena. An empty path is the folder where commands start. */
MUST_USE bool workspace_list(const struct workspace *workspace, struct str path,
                             struct folder_entries *entries, struct error *error);

/* The name by which this turn's file tools and commands both reach skill_search.folders[index]. */
struct str workspace_skill_folder(const struct launch *launch, const struct turn_request *turn,
                                  uint32_t index, struct arena *arena);

/* Opens that folder, to look for SKILL.md files with open_beneath(). -1 if it is not there. */
int workspace_open_skill_folder(const struct launch *launch, uint32_t index);

/* Whether a command would find this program. Under Docker only the image knows, so it is true. */
bool workspace_has_program(const struct launch *launch, struct str name);

#endif
