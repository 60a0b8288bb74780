/* The tools that a worker has, and which of them a turn may use. */
#ifndef OCL_WORKER_TOOLBOX_TOOLBOX_H
#define OCL_WORKER_TOOLBOX_TOOLBOX_H

#include "engine/tools/tool.h"
#include "engine/tools/tool_name.h"

#include <sys/queue.h>

struct toolbox;

struct toolbox *toolbox_open(struct tool_host *host);

/* Whether a name in the manifest's lists of tools is neither built in, a skill nor a server's. */
bool toolbox_lacks(const struct manifest *manifest, struct str name);

/* Set up by filling in wake. */
struct toolbox_wait {
    void (*wake)(struct toolbox_wait *wait);
    struct timer timer; /* initialised only while it waits */
    struct grant *grant;
    LIST_ENTRY(toolbox_wait) link;
};

/* Has the turn's sources bring their tools up to date. If one has yet to give its first list, and
 * has not had long for it, returns false and calls wake when it is time to ask again. */
MUST_USE bool toolbox_ready(struct toolbox *toolbox, const struct turn_request *turn,
                            struct toolbox_wait *wait);
/* Gives up waiting. False if it was not. */
bool toolbox_wait_cancel(struct toolbox_wait *wait);

/* What this turn may use with this model, always in the same order. Valid until the loop runs. */
struct tool_specs toolbox_offer(struct toolbox *toolbox, const struct turn_request *turn,
                                const struct model *model, struct arena *arena);

/* If the turn can read SKILL.md folders, appends their list as the inside of a JSON string. */
void toolbox_write_skills(struct toolbox *toolbox, const struct turn_request *turn,
                          const struct model *model, struct buf *out);

/* Counts a key that was renewed among the worker's credentials. Copies it. */
void toolbox_hide(struct toolbox *toolbox, struct str secret);

#endif
