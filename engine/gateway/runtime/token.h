/* The API token of a gateway whose config has none. It is kept in the file "token" in the state
 * folder. In a cluster the first node's becomes that of all, through Redis (token.lua), and a node
 * has none until it has joined. */
#ifndef OCL_GATEWAY_RUNTIME_TOKEN_H
#define OCL_GATEWAY_RUNTIME_TOKEN_H

#include "engine/gateway/runtime/runtime.h"

/* Once the cluster is open, if there is one. */
struct token *token_new(struct runtime *runtime);
/* Once the cluster is stopped. Accepts NULL. */
void token_free(struct token *token);

/* Gives the token to a deployment that lacks one, which must be the gateway's from now on. */
MUST_USE bool token_supply(struct token *token, struct deployment *deployment, struct error *error);

/* Whether the config has none. */
bool token_is_generated(const struct token *token);

/* Offers the cluster the token in a state folder, if that has one. For a command: it runs the loop
 * until it is done. */
MUST_USE bool token_import(struct cluster *cluster, struct str folder, struct error *error);

#endif
