/* This gateway as one node of a cluster: its name, its membership, and what the others see of it.
 */
#ifndef OCL_GATEWAY_RUNTIME_NODE_H
#define OCL_GATEWAY_RUNTIME_NODE_H

#include "engine/gateway/runtime/runtime.h"
#include "engine/state/cluster/cluster.h"

struct node;
struct token;

bool node_is_clustered(const struct deployment *deployment);

/* Fills in the URL and the prefix. */
MUST_USE bool node_find_cluster(const struct deployment *deployment, struct cluster_setup *setup,
                                struct error *error);

/* That of --node, or else the last one, or a new one. The state folder keeps it. */
MUST_USE bool node_name(const struct options *options, struct str state, struct arena *arena,
                        struct str *name, struct error *error);

/* How nodes name an artifact to each other. */
struct str node_artifact(const struct artifact *artifact, struct arena *arena);

/* Sets runtime->cluster. NULL on failure. */
struct node *node_open(struct runtime *runtime, struct error *error);

/* Fails if the artifact would take the gateway into, out of or to another cluster. */
MUST_USE bool node_may_reload(const struct runtime *runtime, const struct deployment *fresh,
                              struct error *error);

/* These accept NULL. */

/* Once all other parts are open, and before the loop runs: logs "ready" whenever it has joined.
 * Borrows the token and the address. */
void node_announce(struct node *node, const struct token *token, struct str address);
/* Tells the cluster of a new artifact, or that this node is stopping. */
void node_describe(struct node *node);
void node_close(struct node *node);

/* Writes the nodes as items of a JSON array, by the next runtime_sync(). */
void node_put_list(struct node *node, struct buf *json);

#endif
