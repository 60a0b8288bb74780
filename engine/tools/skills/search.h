/* Finds the SKILL.md files in an agent's skill folders, and applies their gates. */
#ifndef OCL_TOOLS_SKILLS_SEARCH_H
#define OCL_TOOLS_SKILLS_SEARCH_H

#include "engine/tools/host.h"

struct found_skill {
    uint32_t folder; /* its index in the manifest */
    struct str path; /* of its SKILL.md, within that folder */
    struct str name;
    struct str description;
    struct str problem; /* why it is left out, or empty */
};

struct found_skills {
    VEC_FIELDS(struct found_skill);
};

/* In the order of the folders, and then of their names. A skill that the config leaves out, that
 * is not meant for a model, or whose name is taken, is not among them. */
struct found_skills skill_search_run(const struct tool_host *host, struct arena *arena);

#endif
