/* After `ocl-engine forget`, rids this node's indexes of every trace of the notes that the cluster
 * no longer has. The file "erasure" in the state folder says which one it has last dealt with.
 *
 * The gateway never opens a database that a worker can write. For each memory it hands a listing of
 * the cluster's notes to a new process, which has no secrets and is confined to that folder. */
#ifndef OCL_GATEWAY_SERVICES_MEMORY_PURGE_H
#define OCL_GATEWAY_SERVICES_MEMORY_PURGE_H

#include "engine/gateway/runtime/runtime.h"

/* That process is this program, with this and the folder as its arguments. */
#define PURGE_ARGUMENT "--internal-purge"

/* NULL on a single node. */
struct purge *purge_open(struct runtime *runtime);
/* Once the cluster is stopped. Accepts NULL. */
void purge_close(struct purge *purge);

_Noreturn void purge_main(const char *folder);

#endif
