/* OpenClaw's settings that the engine does not have, and those that switch a tool off. */
#ifndef OCL_PRELUDE_UNSUPPORTED_H
#define OCL_PRELUDE_UNSUPPORTED_H

#include "stdlib/prelude/tools.h"

/* What a path starts from. */
enum setting_place {
    AT_ROOT = 1 << 0,
    AT_DEFAULTS = 1 << 1, /* agents.defaults */
    AT_AGENT = 1 << 2,    /* whose own value hides the other two */
    AT_CHANNEL = 1 << 3,  /* and each of its accounts */
    AT_PROVIDER = 1 << 4,
    AT_MCP_SERVER = 1 << 5,
};

#define ANY_VALUE "!"

struct setting_effect {
    unsigned places;
    /* As compiler/config/paths.h writes them; but plain keys, if it withholds and is AT_AGENT. */
    const char *path;
    /* As a|b, or !a|b for all others. If NULL, any value counts but false, 0, "off", "none", an
     * empty one, and an object that its enabled or mode turns off. */
    const char *values;
    const char *lack; /* what the engine lacks; NULL if it does as the setting says */
    uint64_t withheld;
};

/* Ends in a row with no path. */
extern const struct setting_effect setting_effects[];

#endif
