/* The YAML between the "---" lines that open a SKILL.md. */
#ifndef OCL_TOOLS_SKILLS_FRONT_MATTER_H
#define OCL_TOOLS_SKILLS_FRONT_MATTER_H

#include "stdlib/base/error.h"
#include "stdlib/base/vec.h"

/* It must end within this much of the file. */
#define FRONT_MATTER_MAX_BYTES (8 * KIB)

struct front_matter {
    struct str name; /* may be empty */
    struct str description;
    bool hidden_from_model;

    /* From metadata.openclaw. */
    struct str key; /* under which the config knows the skill, if not its name */
    struct strs systems;
    bool always;
    struct strs programs;
    struct strs any_programs;
    struct strs variables;
    struct strs settings;
};

/* Takes the start of the file. All that it sets is kept in the arena. */
MUST_USE bool front_matter_read(struct str text, struct arena *arena, struct front_matter *matter,
                                struct error *error);

#endif
