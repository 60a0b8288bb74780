/* The manifest's script skills, as tools. */
#ifndef OCL_TOOLS_SKILLS_SCRIPT_H
#define OCL_TOOLS_SKILLS_SCRIPT_H

#include "engine/tools/tool.h"

/* The tool for manifest.skills[index]. It lasts as long as the worker. */
const struct tool *script_tool_new(struct tool_host *host, uint32_t index);

#endif
