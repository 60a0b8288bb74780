/* The API token of a gateway whose config has none. It is kept in the file "token" in the state
 * folder. In a cluster the first node's becomes that of all, through a table, and a node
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

/* That in a state folder's file; empty if there is none. */
MUST_USE bool token_read(struct str folder, struct arena *arena, struct str *value,
                         struct error *error);

#endif
