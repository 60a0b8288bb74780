/* What the commands that work on stored data have in common. They open the stores themselves, so
 * they work whether or not the engine runs. */
#ifndef OCL_CLI_ADMIN_ADMIN_H
#define OCL_CLI_ADMIN_ADMIN_H

#include "engine/cli/command/command.h"
#include "engine/gateway/runtime/deployment.h"
#include "engine/sessions/placement.h"
#include "engine/state/cluster/await.h"
#include "engine/state/tables/table.h"

struct admin {
    struct arena arena;
    const struct options *options;
    struct roots roots;
    struct str root; /* the state folder, canonical */
    struct deployment *deployment;
    struct event_base *loop;
    struct cluster *cluster; /* NULL for a single node */
    struct tables *tables;   /* see admin_cluster_tables() */
    struct str node;         /* this one's name there */
    struct buf report;       /* members of a JSON object, which is printed on success */
    struct error error;
};

/* Loads the artifact, runs the work, and returns an exit status. */
int admin_run(const struct options *options, bool (*work)(struct admin *admin));

static inline struct str admin_operand(const struct admin *admin, size_t index)
{
    return str_from(admin->options->operands[index]);
}

/* Runs an operation of the cluster. The reply lasts as long as the command. NULL on failure. */
const redisReply *admin_call(struct admin *admin, const char *operation, const struct strs *args);

/* Brings the cluster to the present format first. NULL on failure. */
struct tables *admin_cluster_tables(struct admin *admin);

/* Sets the report to one sentence. Returns true. */
bool admin_say(struct admin *admin, const char *format, ...) PRINTF_LIKE(2);

/* Adds a sentence to the report that lists the names, if there are any. */
void admin_list(struct admin *admin, const char *key, const char *opening,
                const struct strs *names);

/* Adds "AGENT (on NODE)" to the list if the agent is pinned to another node. */
MUST_USE bool admin_note_if_distant(struct admin *admin, struct str agent, struct strs *list);

/* Where the config wants an agent's history. */
struct placement admin_wanted(struct admin *admin, uint32_t agent);
/* The same, for the agent that the first operand names. Fails if another node has its store. */
MUST_USE bool admin_named(struct admin *admin, struct placement *wanted);

/* Waits until the agent has no worker, and keeps it so until the descriptor is closed: its messages
 * wait, and no history that a worker has cached goes stale. -1 on failure. That holds for this
 * node; the others of a cluster learn of a change from the store. */
int admin_hold(struct admin *admin, const struct placement *placement);
bool admin_engine_runs(struct admin *admin);

#endif
