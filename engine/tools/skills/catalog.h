/* The SKILL.md folders that an agent can use. The prompt only lists them; a model reads the one
 * that it needs. */
#ifndef OCL_TOOLS_SKILLS_CATALOG_H
#define OCL_TOOLS_SKILLS_CATALOG_H

#include "engine/tools/host.h"

struct skill_catalog;

/* It lasts as long as the worker. */
struct skill_catalog *skill_catalog_new(struct tool_host *host);

/* Appends the list, if there is a skill, as the inside of a JSON string. The folders are searched
 * again if a second has passed. */
void skill_catalog_write(struct skill_catalog *catalog, const struct turn_request *turn,
                         struct buf *out);

#endif
