/* The values of an artifact's secrets. Only the gateway holds it. A variable comes from the
 * environment, else from .env beside the artifact, else from the config's env.vars. */
#ifndef OCL_GATEWAY_RUNTIME_VAULT_H
#define OCL_GATEWAY_RUNTIME_VAULT_H

#include "engine/os/roots.h"
#include "stdlib/artifact/artifact.h"

struct vault;

/* A secret that cannot be resolved is no failure; a secrets file that is missing, or that belongs
 * to another artifact, is. Borrows the artifact, and copies the environment. NULL on failure. */
struct vault *vault_open(const struct artifact *artifact, const char *artifact_path,
                         const struct roots *roots, char *const *environment, struct error *error);
/* Accepts NULL. */
void vault_close(struct vault *vault);

/* A vault with copies of only what it takes to resolve this file's or program's secret, so that a
 * thread can do that while the first vault is used, or closed. */
struct vault *vault_excerpt(const struct vault *vault, const struct secret_ref *ref);
/* Blocks until the file is read or the program has ended. */
void vault_resolve(struct vault *vault, const struct secret_ref *ref, const struct roots *roots);

/* Copies both. A value that was handed out before stays valid. */
void vault_put(struct vault *vault, struct str name, struct str value);

/* NUL-terminated, and without surrounding white space. Empty if it could not be resolved. */
struct str vault_get(const struct vault *vault, struct str name);
/* Why it could not; empty if it could. */
struct str vault_problem(const struct vault *vault, struct str name);

struct str vault_url(const struct vault *vault, const struct guarded_url *url);
struct str vault_variable(const struct vault *vault, struct str name);

#endif
