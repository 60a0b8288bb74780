/* The names that every provider takes for a tool. */
#ifndef OCL_TOOLS_TOOL_NAME_H
#define OCL_TOOLS_TOOL_NAME_H

#include "stdlib/base/arena.h"

enum { TOOL_NAME_MAX = 64 };

/* Cut to length, with "-" for all but letters, digits and "_". */
struct str tool_name_plain(struct arena *arena, struct str name);

/* The same, with "_" before a name that starts with neither a letter nor "_". */
struct str tool_name_portable(struct arena *arena, struct str name);

/* OpenAI refuses a request with more. */
enum { TOOLS_MAX_OFFERED = 128 };

#endif
