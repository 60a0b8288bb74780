/* The tools that a worker has, and which of them a turn may use. */
#ifndef OCL_TOOLS_TOOLBOX_H
#define OCL_TOOLS_TOOLBOX_H

#include "engine/tools/tool.h"

struct toolbox;

struct toolbox *toolbox_open(struct worker *worker);

/* Whether the engine has a built-in tool of this name. */
bool toolbox_provides(struct str name);

/* What this turn may use with this model, always in the same order. */
struct tool_specs toolbox_offer(const struct toolbox *toolbox, const struct turn_request *turn,
                                const struct model *model, struct arena *arena);

/* NULL unless the tool is among those. */
const struct tool *toolbox_find(const struct toolbox *toolbox, const struct turn_request *turn,
                                const struct model *model, struct str name);

#endif
