/* The agents' folders and mounts, for the rules about isolation. Paths are compared as they are
 * written, once normalised: a check reads no disk, and so follows no link. */
#ifndef OCL_LINT_FOLDERS_H
#define OCL_LINT_FOLDERS_H

#include "compiler/lint/lint.h"

struct folder {
    struct str path;
    const struct agent *agent;
    bool is_state;          /* otherwise it is a workspace */
    const struct ast *node; /* the setting that it comes from, or its agent; may be NULL */
};

struct folder folder_of(const struct lint *lint, const struct agent *agent, bool is_state);

/* Fills an empty map from each path to the first struct folder that has it. */
void folders_index(struct lint *lint, struct map *by_path);

/* Cuts a path to the folder around it. False at the top, and for a path that no system takes. */
bool folder_go_up(struct str *path);

/* Whether a path is a folder or lies inside it. */
bool folder_holds(struct str folder, struct str path);

struct bind {
    const struct ast *node;
    struct str source;
    struct str target;
};

struct binds {
    VEC_FIELDS(struct bind);
};

/* The items of docker.binds that an agent's sandbox gets, of those whose value is known. */
struct binds folders_binds(struct lint *lint, const struct agent *agent);

/* The docker setting in force for an agent: under scope "shared", never its own. */
struct ast *folders_docker_setting(const struct lint *lint, const struct agent *agent,
                                   const char *key);

#endif
