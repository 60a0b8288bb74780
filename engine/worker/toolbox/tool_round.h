/* Runs the tool calls of one assistant message. They start in order, and each waits for those
 * before it unless their effects allow them to overlap. Each gets a result, whatever happens, and
 * leaves an audit line that holds none of its arguments. */
#ifndef OCL_WORKER_TOOLBOX_TOOL_ROUND_H
#define OCL_WORKER_TOOLBOX_TOOL_ROUND_H

#include "engine/tools/tool.h"

struct tool_round;

/* Called from the loop with one result for each call, in order. The round is then gone. */
typedef void tool_round_done(void *context, const struct messages *results);

/* Borrows everything until done. The results are kept in the arena. */
struct tool_round *tool_round_start(struct tool_host *host, const struct turn_request *turn,
                                    const struct model *model, const struct parts *calls,
                                    struct arena *arena, tool_round_done *done, void *context);

enum tool_round_cut { ROUND_EXPIRED, ROUND_STOPPED };

/* Cancels the calls that still run, and starts no more. */
void tool_round_cut(struct tool_round *round, enum tool_round_cut cut);

#endif
