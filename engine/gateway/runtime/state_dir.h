/* The engine's state folder: its lock and the gateway's database. */
#ifndef OCL_GATEWAY_RUNTIME_STATE_DIR_H
#define OCL_GATEWAY_RUNTIME_STATE_DIR_H

#include "engine/gateway/runtime/options.h"
#include "engine/os/roots.h"
#include "engine/state/sqlite/database.h"

/* Neither touches anything. */
MUST_USE bool state_dir_find(const struct options *options, struct arena *arena, struct str *folder,
                             struct error *error);
MUST_USE bool state_dir_find_roots(const struct options *options, struct arena *arena,
                                   struct roots *roots, struct error *error);

/* The control socket, named through a descriptor of the folder, since a socket's path must be
 * short. */
struct str state_dir_socket_path(struct arena *arena, int folder_fd);

/* Makes the folder if need be. The descriptor keeps other engines out until it is closed; -1 on
 * failure. */
int state_dir_lock(struct str folder, struct error *error);

#define GATEWAY_DATABASE "gateway.sqlite"

/* Only a single node has one, until it is imported into a cluster. */
bool state_dir_has_database(struct str folder);
/* For a node of a cluster: fails if it has, and says what to do. */
MUST_USE bool state_dir_check_imported(struct str folder, struct error *error);

struct database *state_dir_open_database(struct event_base *loop, struct str folder,
                                         struct error *error);
/* Whether opening it would change its format. */
bool state_dir_database_is_old(struct event_base *loop, struct str folder);

#endif
